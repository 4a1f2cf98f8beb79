"""The types of the answers. generate_answers.py writes this file from the schema."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from limn._records import Hex, Record

# `limn serve` greets with the digest of the schema that it was built with.
_PROTOCOL = "350116c0573e81c78f3c9f64b669aeae6adfa0d483a73185614d3760b2e29e69"


@dataclass(kw_only=True, slots=True, repr=False)
class Frame(Record):
    """A place in the source. What is not known is null, or 0."""

    function: str | None
    file: str | None
    line: int
    column: int
    inlined: bool


@dataclass(kw_only=True, slots=True, repr=False)
class ReportFrame(Frame):
    """A call on the stack of a tile that did not finish."""

    addr: Hex
    #: The calls of a deep stack that are left out here.
    omitted_after: int | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class ReportCase(Record):
    """Those of a group's tiles that have the very same reason and instruction."""

    reason: str
    addr: Hex
    rects: list[tuple[int, int, int, int]]


@dataclass(kw_only=True, slots=True, repr=False)
class ReportGroup(Record):
    """Tiles that did not finish, for the same reason and with the same stack."""

    state: Literal["finished", "faulted", "waiting", "running"]
    reason: str
    tile_count: int
    rects: list[tuple[int, int, int, int]]
    frames: list[ReportFrame]
    cases: list[ReportCase] = field(default_factory=list)
    #: The frames are those of a step before the one that the tiles stopped at.
    earlier: bool = False


@dataclass(kw_only=True, slots=True, repr=False)
class Wait(Record):
    """One tile's wait for another."""

    tile: tuple[int, int]
    to: Literal["send", "receive"]
    for_: tuple[int, int]


@dataclass(kw_only=True, slots=True, repr=False)
class Unmatched(Wait):
    """A word that was never received, or a receive that got none."""

    #: When the word arrived, or since when the tile has waited.
    time: int
    frames: list[ReportFrame]


@dataclass(kw_only=True, slots=True, repr=False)
class RaceStart(Record):
    """A task or a handler that a tile starts."""

    frames: list[ReportFrame]
    time: int


@dataclass(kw_only=True, slots=True, repr=False)
class Race(Record):
    """Where a run parts from the same run with the delays of another seed."""

    seed: int
    tile: tuple[int, int]
    #: How many tasks and handlers the tile has started in the same order in both.
    starts_before: int
    this_run: RaceStart | None
    other_run: RaceStart | None
    differing_tile: tuple[int, int]
    #: What differs on that tile in the end.
    differences: list[str]


@dataclass(kw_only=True, slots=True, repr=False)
class RunReport(Record):
    """How a run ended, as report.json has it."""

    ending: Literal[
        "finished", "failed", "deadlock", "time_limit", "instruction_limit", "interrupted", "race"
    ]
    summary: str
    groups: list[ReportGroup]
    waits: list[Wait]
    #: In a deadlock: the oldest send and the oldest receive, the older first.
    unmatched: list[Unmatched]
    warnings: list[str]
    #: The seed of the run's delays.
    jitter: int | None = None
    race: Race | None = None
    instructions: int
    #: By y, and then by x.
    instructions_by_tile: list[list[int]]
    #: The time that each tile has waited. An instruction takes one unit.
    waiting_by_tile: list[list[int]] = field(default_factory=list)
    #: What went wrong, as `limn run` shows it.
    text: str


@dataclass(kw_only=True, slots=True, repr=False)
class PlacedSymbol(Record):
    """A variable, and the tiles that have it."""

    name: str
    type: str
    shape: list[int]
    size: int
    addr: Hex
    is_constant: bool
    rects: list[tuple[int, int, int, int]]


@dataclass(kw_only=True, slots=True, repr=False)
class PrintHeading(Record):
    """What printed a record, and where."""

    kind: Literal["value", "format", "tensor", "non_finite", "assert"]
    core: int
    tile: tuple[int, int] | None = None
    lane: int
    file: str
    line: int
    prefix: str
    #: Its index among all records.
    print: int
    #: Its values, or its filled format, as the commands show them.
    text: str
    #: The element that was not finite, or that failed an assert.
    index: int | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class Bits(Record):
    value: Hex | None
    as_float: float | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class Access(Bits):
    """A load or a store."""

    op: Literal["load", "store"]
    addr: Hex | None
    #: It is null if the log does not tell it.
    size: int | None


@dataclass(kw_only=True, slots=True, repr=False)
class Message(Bits):
    """A word that is sent to, or received from, another tile."""

    peer: tuple[int, int]


@dataclass(kw_only=True, slots=True, repr=False)
class TraceStep(Record):
    """A step, as `limn trace show --json` has it."""

    tile: tuple[int, int]
    step: int
    time: int | None
    addr: Hex
    asm: str | None
    frames: list[Frame]
    reads: dict[str, Hex | None]
    float_reads: dict[str, float | list[float | None]] = field(default_factory=dict)
    lane_reads: dict[str, list[Hex | None]] = field(default_factory=dict)
    writes: dict[str, Hex | None]
    float_writes: dict[str, float | list[float | None]] = field(default_factory=dict)
    lane_writes: dict[str, list[Hex | None]] = field(default_factory=dict)
    memory: list[Access]
    sends: list[Message] = field(default_factory=list)
    receives: list[Message] = field(default_factory=list)
    task: int | None = None
    handler: int | None = None
    trap: bool = False
    fault: bool = False
    #: Why it traps.
    cause: str | None = None
    #: The address that it was refused.
    trap_address: Hex | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class Operand(Record):
    index: int
    is_result: bool
    name: str
    value: Hex | None
    text: str


@dataclass(kw_only=True, slots=True, repr=False)
class Step(TraceStep):
    """A step, with its texts for people."""

    task_name: str
    follows_gap: bool
    line_text: str
    operands: list[Operand]


@dataclass(kw_only=True, slots=True, repr=False)
class Local(Record):
    """A local variable. The commands give its `value`, and the requests its `text`; with `whole`
    they give both."""

    name: str
    type: str
    state: Literal["known", "unknown", "optimised_away"]
    value: Any = None
    text: str | None = None
    has_origin: bool = False
    register: str | None = None
    addr: Hex | None = None
    #: It has parts, or points to something.
    opens: bool = False
    #: The characters that it has or points to, in quotes.
    string: str | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class StackFrame(Frame):
    """A call on a tile's stack."""

    addr: Hex
    step: int
    interrupted: bool = False
    kernel: int | None = None
    instruction: int | None = None
    locals: list[Local] = field(default_factory=list)


@dataclass(kw_only=True, slots=True, repr=False)
class State(Step):
    """A tile just before one of its steps."""

    stack: list[StackFrame]
    registers: dict[str, Hex | None]
    float_registers: dict[str, float | list[float | None]] = field(default_factory=dict)
    lane_registers: dict[str, list[Hex | None]] = field(default_factory=dict)
    register_texts: dict[str, str]
    ending: str | None
    row: int
    has_locals: bool
    depth: int
    own_frame: int


@dataclass(kw_only=True, slots=True, repr=False)
class ProfileRow(Record):
    """How many instructions ran: `count` with what is inlined there, and `own_count` without."""

    by: Literal["tile", "function", "line", "inlined"]
    tile: tuple[int, int] | None = None
    function: str | None = None
    file: str | None = None
    line: int | None = None
    callee: str | None = None
    count: int
    own_count: int
    #: For a line: a tile that runs it.
    run_on: tuple[int, int] | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class HopCaller(Record):
    """For a step in a library, the user's call that has led there."""

    frames: list[Frame]
    line_text: str


@dataclass(kw_only=True, slots=True, repr=False)
class Hop(Step):
    """A step that a value went through."""

    value: Hex | None
    as_float: float | None = None
    #: The value and where it is, as `fa5 = nan`.
    text: str
    #: The operand that has the value, unless it is the result of a `call`.
    operand: int | None = None
    #: The arithmetic routine that the step calls, with its arguments.
    call: str | None = None
    #: For a step in a library, the user's call that has led there.
    caller: HopCaller | None = None
    caveat: str | None = None
    omitted_after: int | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class ValueNode(Record):
    """A value, and the formula by which it came from other variables."""

    name: str
    tile: tuple[int, int]
    value: int | float | None
    formula: str | None
    #: Why it has no formula, or why that may be wrong.
    remark: str | None
    #: The step that put the value there.
    step: TraceStep | None
    inputs: list[ValueNode]


@dataclass(kw_only=True, slots=True, repr=False)
class AskedPlace(Record):
    """Where a value is in memory, as a source expression at a tile's step."""

    tile: tuple[int, int]
    step: int
    expression: str


@dataclass(kw_only=True, slots=True, repr=False)
class AskedValue(Record):
    """The value whose origin it is."""

    name: str | None
    text: str | None
    place: AskedPlace | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class Origin(Record):
    """The way of a value, from its latest hop back to its earliest."""

    hops: list[Hop]
    #: Why it goes no further back.
    reason: str
    ending: str | None
    #: The latest hops of a very long way, which are left out.
    skipped: int
    tree: ValueNode | None = None
    asked: AskedValue | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class DiffStep(TraceStep):
    """The step at which a trace parts from another."""

    stack: list[StackFrame]


@dataclass(kw_only=True, slots=True, repr=False)
class TileDiff(Record):
    """How one tile's steps compare in two traces."""

    tile: tuple[int, int]
    #: It is null if neither trace gets to the start.
    difference: Literal["none", "address", "opcode", "value", "length", "cut"] | None
    what: str | None
    equal_steps: int
    compared_values: int
    skipped: list[int]
    steps: list[DiffStep | None]


@dataclass(kw_only=True, slots=True, repr=False)
class TileValueDiff(Record):
    """How the values that one tile sends and stores compare in two traces."""

    tile: tuple[int, int]
    difference: Literal["none", "variable", "message", "cut", "unknown"]
    what: str | None
    compared_values: int
    values: list[int | float | None]
    steps: list[DiffStep | None]
    #: What has unknown values, has another type in each build, or has a union.
    not_compared: list[str]


@dataclass(kw_only=True, slots=True, repr=False)
class Write(Record):
    """One write to a number within a place."""

    tile: tuple[int, int]
    step: int
    time: int | None
    #: The instruction's address.
    addr: Hex
    frames: list[Frame]
    name: str
    address: Hex
    old: int | float | None
    new: int | float | None
    #: It is false if the step only may have written here.
    is_certain: bool


@dataclass(kw_only=True, slots=True, repr=False)
class WrongElement(Record):
    tile: tuple[int, int]
    name: str
    value: int | float
    expected: int | float


@dataclass(kw_only=True, slots=True, repr=False)
class MemoryCheck(Record):
    """How a variable compares with a reference."""

    symbol: str
    compared: int
    #: The trace does not have these, so they were not compared.
    unknown: int
    wrong: int
    wrong_tiles: int
    largest_error: float
    first_wrong: list[WrongElement]


@dataclass(kw_only=True, slots=True, repr=False)
class WaitRow(Record):
    """How long a tile stood still at one line, for one peer."""

    by: Literal["wait"]
    tile: tuple[int, int]
    kind: Literal["receive", "send", "idle"]
    peer: tuple[int, int] | None
    function: str | None
    file: str | None
    line: int
    time: int
    count: int


@dataclass(kw_only=True, slots=True, repr=False)
class PathTile(Record):
    tile: tuple[int, int]
    time: int


@dataclass(kw_only=True, slots=True, repr=False)
class PathLine(Record):
    function: str | None
    file: str | None
    line: int
    time: int


@dataclass(kw_only=True, slots=True, repr=False)
class Place(Record):
    """A line of a function. What is not known is null, or 0."""

    function: str | None
    file: str | None
    line: int


@dataclass(kw_only=True, slots=True, repr=False)
class PathSegment(Record):
    """Some steps in a row, of which only the first had to wait."""

    tile: tuple[int, int]
    first_step: int
    last_step: int
    first_time: int
    last_time: int
    #: What its first step waited for.
    cause: Literal["receive", "send", "idle"] | None
    first_place: Place
    last_place: Place


@dataclass(kw_only=True, slots=True, repr=False)
class CriticalPath(Record):
    """The chain of work and messages that ends with the run's last step."""

    length: int
    #: The rest of its length is spent by words on their way.
    work: int
    #: Why it stops before the run's start, if it does.
    doubt: str | None
    tiles: list[PathTile]
    lines: list[PathLine]
    segments: list[PathSegment]
    ending: str | None


@dataclass(kw_only=True, slots=True, repr=False)
class Gaps(Record):
    """Whether an answer is complete, and the reasons if it is not."""

    complete: bool
    incomplete: list[str]


@dataclass(kw_only=True, slots=True, repr=False)
class Entity(Record):
    """A function or a variable of a summary. Only the requests give its `id`."""

    name: str
    linkage_name: str | None
    module: str | None
    host: str | None
    file: str | None
    line: int | None
    id: str | None = None


@dataclass(kw_only=True, slots=True, repr=False)
class Call(Record):
    caller: str
    callee: str
    file: str | None
    line: int
    kind: str


@dataclass(kw_only=True, slots=True, repr=False)
class RelatedFunction(Entity):
    has_summary: bool
    depth: int
    calls: list[Call]


@dataclass(kw_only=True, slots=True, repr=False)
class Callers(Gaps):
    """What calls a function."""

    function: Entity
    callers: list[RelatedFunction]


@dataclass(kw_only=True, slots=True, repr=False)
class Callees(Gaps):
    """What a function calls."""

    function: Entity
    callees: list[RelatedFunction]


@dataclass(kw_only=True, slots=True, repr=False)
class DataMember(Record):
    """A member of a variable or of a type."""

    name: str
    of: str
    type: str
    bounds: list[str]


@dataclass(kw_only=True, slots=True, repr=False)
class Use(Record):
    function: str
    file: str | None
    line: int
    as_: str
    callee: str | None
    pointer: str | None
    indirect: bool
    guess: bool
    #: It is to all of an object that has the member.
    whole: bool
    members: list[str]


@dataclass(kw_only=True, slots=True, repr=False)
class Uses(Gaps):
    """Where a variable or a member is read and written. A type's member has no variable."""

    variable: Entity | None
    member: DataMember | None
    writes: list[Use]
    reads: list[Use]
    mentions: list[Use]


@dataclass(kw_only=True, slots=True, repr=False)
class CodeSite(Record):
    """A line of a function."""

    file: str | None
    line: int
    function: str


@dataclass(kw_only=True, slots=True, repr=False)
class Dependence(Record):
    """What keeps two iterations of a loop in order. `lines` has the earlier one's and the later
    one's."""

    variable: str | None
    kind: Literal["flow", "anti", "output", "exit", "order"]
    lines: list[int]
    earlier: CodeSite
    later: CodeSite
    message: str


@dataclass(kw_only=True, slots=True, repr=False)
class LoopDoubt(CodeSite):
    """Why it is not known whether a loop is parallel."""

    message: str


@dataclass(kw_only=True, slots=True, repr=False)
class Clauses(Record):
    """What a directive must say. Reductions are by operator, and data has its section where it
    needs one."""

    private: list[str]
    lastprivate: list[str]
    reduction: dict[str, list[str]]
    copyin: list[str]
    copyout: list[str]
    copy: list[str]


@dataclass(kw_only=True, slots=True, repr=False)
class OffloadLoop(Record):
    file: str | None
    line: int
    last_line: int


@dataclass(kw_only=True, slots=True, repr=False)
class OffloadFunction(Entity):
    on_device: bool


@dataclass(kw_only=True, slots=True, repr=False)
class OffloadMember(DataMember):
    read: bool
    written: bool
    guess: bool
    indirect: bool
    data_written: bool
    pointer_read: bool
    pointer_written: bool


@dataclass(kw_only=True, slots=True, repr=False)
class OffloadVariable(Entity):
    read: bool
    written: bool
    guess: bool
    indirect: bool
    data_written: bool
    pointer_read: bool
    pointer_written: bool
    type: str
    bounds: list[str]
    common: str | None
    on_device: bool
    members: list[OffloadMember]
    #: It is used as a whole, or by members that are not known.
    other_members: bool


@dataclass(kw_only=True, slots=True, repr=False)
class Obstacle(Record):
    kind: str
    function: str
    file: str | None
    line: int
    callee: str | None
    variable: str | None
    #: Why the compiler allocates.
    cause: str | None


@dataclass(kw_only=True, slots=True, repr=False)
class Offload(Gaps):
    """What a function or a loop needs on a device."""

    parallel: Literal["yes", "no", "unknown"] | None
    dependences: list[Dependence]
    reasons: list[LoopDoubt]
    assumes: list[str]
    clauses: Clauses
    collapse: int
    routines: list[str]
    routine_data: list[str]
    deep_copy: list[str]
    directive: str | None
    end_directive: str | None
    needs: list[str]
    function: Entity
    loop: OffloadLoop | None
    functions: list[OffloadFunction]
    intrinsics: list[str]
    library: list[str]
    variables: list[OffloadVariable]
    locals: list[OffloadVariable]
    obstacles: list[Obstacle]


@dataclass(kw_only=True, slots=True, repr=False)
class Loop(CodeSite):
    """A loop, with its verdict. `depth` counts the loops around it."""

    parallel: Literal["yes", "no", "unknown"] | None
    dependences: list[Dependence]
    reasons: list[LoopDoubt]
    assumes: list[str]
    clauses: Clauses
    collapse: int
    routines: list[str]
    routine_data: list[str]
    deep_copy: list[str]
    directive: str | None
    end_directive: str | None
    needs: list[str]
    depth: int
    array_statement: bool


@dataclass(kw_only=True, slots=True, repr=False)
class PortWarning(CodeSite):
    """A fault in a program's directives."""

    kind: Literal[
        "not-mapped",
        "missing-routine",
        "missing-private",
        "missing-reduction",
        "race",
        "missing-update",
        "needless-copy",
    ]
    names: list[str]
    message: str


@dataclass(kw_only=True, slots=True, repr=False)
class PortCheck(Gaps):
    """The faults of an OpenACC or OpenMP port, and the number of its directives."""

    directives: int
    warnings: list[PortWarning]


@dataclass(kw_only=True, slots=True, repr=False)
class UnusedFunction(Entity):
    doubt: str | None


@dataclass(kw_only=True, slots=True, repr=False)
class Unused(Gaps):
    """The functions that are never called."""

    functions: list[UnusedFunction]


@dataclass(kw_only=True, slots=True, repr=False)
class GraphFunction(Entity):
    has_summary: bool


@dataclass(kw_only=True, slots=True, repr=False)
class GraphCall(Record):
    caller: int
    callee: int
    kind: str


@dataclass(kw_only=True, slots=True, repr=False)
class Graph(Gaps):
    """A call graph. A call has its functions' positions in `functions`."""

    functions: list[GraphFunction]
    calls: list[GraphCall]
