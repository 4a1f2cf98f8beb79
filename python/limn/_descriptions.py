"""How the commonest answers show themselves. The others list their members."""
import os

from limn import answers
from limn._records import describe

_MOST_LINES_AT_EACH_END = 10


def place_text(file: str | None, line: int | None) -> str:
    return os.path.basename(file or "??") + (f":{line}" if line else "")


def frame_text(frame: answers.Frame) -> str:
    place = f" at {place_text(frame.file, frame.line)}" if frame.file else ""
    return f"{frame.function or '??'}{place}{' (inlined)' if frame.inlined else ''}"


def step_text(step: answers.TraceStep) -> str:
    source = f" in {frame_text(step.frames[0])}" if step.frames else ""
    return f"tile {step.tile}, step {step.step}: {step.asm or step.addr}{source}"


def block_text(heading: str, lines: list[str]) -> str:
    """Puts lines under a heading, and leaves out the middle of a long list."""
    left_out = len(lines) - 2 * _MOST_LINES_AT_EACH_END
    if left_out > 1:
        first, last = lines[:_MOST_LINES_AT_EACH_END], lines[-_MOST_LINES_AT_EACH_END:]
        lines = [*first, f"... {left_out} more", *last]
    return "\n  ".join([heading, *lines])


def _number_text(value: float | None) -> str:
    return "?" if value is None else repr(value)


def _hop_text(hop: answers.Hop) -> str:
    value = hop.value if hop.as_float is None else hop.as_float
    caveat = f" ({hop.caveat})" if hop.caveat else ""
    caller = f", called from {frame_text(hop.caller.frames[0])}" if hop.caller else ""
    return f"{_number_text(value)} on {step_text(hop)}{caller}{caveat}"


def _tree_lines(node: answers.ValueNode) -> list[str]:
    formula = f" ← {node.formula}" if node.formula else ""
    remark = f" ({node.remark})" if node.remark else ""
    own = f"{node.name} = {_number_text(node.value)} on tile {node.tile}{formula}{remark}"
    return [own, *("  " + line for each in node.inputs for line in _tree_lines(each))]


@describe.register
def _describe_frame(frame: answers.Frame) -> str:
    return f"<{type(frame).__name__} {frame_text(frame)}>"


@describe.register
def _describe_step(step: answers.TraceStep) -> str:
    return f"<{type(step).__name__} {step_text(step)}>"


@describe.register
def _describe_hop(hop: answers.Hop) -> str:
    return f"<Hop {_hop_text(hop)}>"


@describe.register
def _describe_local(local: answers.Local) -> str:
    return f"<Local {local.name} = {local.text}>"


@describe.register
def _describe_state(state: answers.State) -> str:
    lines = []
    for number, frame in enumerate(state.stack):
        lines.append(f"#{number} {frame_text(frame)}")
        lines += [f"     {local.name} = {local.text}" for local in frame.locals]
    return block_text(f"State of {step_text(state)}", lines)


@describe.register
def _describe_origin(origin: answers.Origin) -> str:
    if origin.tree:
        return block_text("Origin", _tree_lines(origin.tree))
    return block_text("Origin", [*map(_hop_text, origin.hops), origin.reason])


@describe.register
def _describe_tree(node: answers.ValueNode) -> str:
    return block_text("ValueNode", _tree_lines(node))


@describe.register
def _describe_write(write: answers.Write) -> str:
    place = f" in {frame_text(write.frames[0])}" if write.frames else ""
    change = f"{write.name} = {_number_text(write.new)}, was {_number_text(write.old)}"
    return f"<Write {change}, on tile {write.tile}, step {write.step}{place}>"


@describe.register
def _describe_memory_check(check: answers.MemoryCheck) -> str:
    lines = [
        f"tile {each.tile}: {each.name} = {each.value!r}, expected {each.expected!r}"
        for each in check.first_wrong
    ]
    unknown = f", and {check.unknown:,} are unknown" if check.unknown else ""
    counts = f"{check.wrong:,} of {check.compared:,} elements of {check.symbol} are wrong"
    return block_text(f"MemoryCheck: {counts}{unknown}", lines)


@describe.register
def _describe_critical_path(path: answers.CriticalPath) -> str:
    lines = [
        f"{line.time:,}: {place_text(line.file, line.line)} in {line.function or '??'}"
        for line in path.lines[:10]
    ]
    heading = f"CriticalPath of length {path.length:,}; the lines with the most of it:"
    return block_text(heading, [*lines, *filter(None, [path.doubt])])


@describe.register
def _describe_report(report: answers.RunReport) -> str:
    warnings = [f"warning: {each}" for each in report.warnings]
    return "\n".join([report.summary, *warnings, report.text]).rstrip()


@describe.register
def _describe_entity(entity: answers.Entity) -> str:
    place = f" at {place_text(entity.file, entity.line)}" if entity.file else ""
    return f"<{type(entity).__name__} {entity.name}{place}>"


@describe.register
def _describe_offload_variable(variable: answers.OffloadVariable) -> str:
    uses = [word for word in ("read", "written") if getattr(variable, word)]
    doubt = " (a guess)" if variable.guess else ""
    return f"<OffloadVariable {', '.join([f'{variable.name}: {variable.type}', *uses])}{doubt}>"


@describe.register
def _describe_use(use: answers.Use) -> str:
    return f"<Use in {use.function} at {place_text(use.file, use.line)}>"
