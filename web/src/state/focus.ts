// Works out, from the selection and the server's answers, what every pane shows.

import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type {
  Ending,
  Frame,
  InstructionRow,
  Kernel,
  Layout,
  Overview,
  StackFrame,
  State,
  Tile,
  TileName,
} from "../protocol";
import { useAnswer, usePages, type Latest } from "../data/hooks";
import { describeError } from "../data/question";
import { findFile, ownFrame, tileName } from "../text";
import { askState, describeMoment, hasEnded, isAtEnd } from "./moment";
import { useSelection, type Selection, type Tab } from "./selection";

export interface Place {
  /** Among the kernel's files. */
  file: number;
  line: number;
}

/** One of an instruction's frames. The innermost has the depth 0. */
export interface ChosenFunction {
  frame: Frame;
  instruction: number;
  depth: number;
}

export interface Focus {
  overview: Overview;
  selection: Selection;
  tab: Tab;
  tile: Latest<Tile>;
  /** The name of the tile that `tile` describes. */
  tileName?: TileName;
  /** Why this tile has no steps, if it has none. */
  whyNoSteps?: string;
  /** The moment, in words. */
  when: string;
  step?: number;
  state: Latest<State>;
  frame: number;
  /** Only while it is shown in the place of the step. */
  ending?: Ending;
  kernel: Latest<Kernel>;
  /** Why there is no kernel to show, if there is none. */
  whyNoKernel: string;
  /** Where the tile is at the step, or where it stopped. */
  running: { instruction?: number; place?: Place };
  /** What the user has chosen; until then, the same. */
  chosen: { instruction?: number; row?: InstructionRow; place?: Place; function?: ChosenFunction };
  isBusy: boolean;
}

export const FocusContext = createContext<Focus | undefined>(undefined);

export function useFocus(): Focus {
  const focus = useContext(FocusContext);
  if (focus === undefined) {
    throw new Error("a pane is outside the viewer");
  }
  return focus;
}

/** An instruction's row in one layout of the listing, and that row's number. */
export function useInstruction(
  overview: Overview,
  kernel: Kernel | undefined,
  layout: Layout,
  id: number | undefined,
): { row?: InstructionRow; number?: number } {
  const size = overview.page_sizes.code;
  const page =
    id === undefined ? -1 : (kernel?.[layout].pages.findLastIndex((first) => first <= id) ?? -1);
  const pages = usePages(
    "code",
    page < 0 ? null : { kernel: kernel?.id, layout },
    { first: page * size, end: page * size + 1 },
    size,
  );
  const rows = pages.at(page * size)?.rows ?? [];
  const index = rows.findIndex((row) => row.kind === "instruction" && row.instruction === id);
  const row = rows[index];
  if (row?.kind === "instruction") {
    return { row, number: page * size + index };
  }
  return pages.error === undefined ? {} : { number: page * size };
}

function placeOf(
  kernel: Kernel | undefined,
  frame?: { file?: string | null; line?: number },
): Place | undefined {
  const file = findFile(kernel?.files ?? [], frame?.file ?? "");
  return file === undefined ? undefined : { file, line: frame?.line ?? 0 };
}

function explainNoSteps(overview: Overview, tile: Latest<Tile>): string | undefined {
  if (overview.why_no_trace !== null) {
    return describeError(overview.why_no_trace);
  }
  return tile.value?.trace === null
    ? `the trace has no steps of tile (${tileName(tile.value.tile)})`
    : tile.error;
}

/** The one that has the most to tell. */
function usualTab({ report, has_prints, why_no_trace }: Overview): Tab {
  const hasFailed = report !== null && report.groups.length > 0;
  if (why_no_trace === null) {
    return hasFailed && has_prints ? "prints" : "trace";
  }
  if (has_prints) {
    return "prints";
  }
  return report ? "memory" : "summary";
}

type Moment = Pick<Focus, "tile" | "tileName" | "step" | "state" | "frame" | "ending">;

function useMoment({ grid }: Overview, selection: Selection): Moment {
  const tile = useAnswer("tile", grid && { tile: selection.tile ?? tileName(grid.start) });
  const trace = tile.value?.trace;
  const name = tile.value && tileName(tile.value.tile);
  const question = trace && name !== undefined ? askState(selection, name, trace) : null;
  const state = useAnswer("state", tile.isStale ? undefined : question);
  const depth = state.value?.stack.length ?? 0;
  const ending = tile.value?.ending;
  const isUnmoved = hasEnded(selection, trace) && selection.frame === undefined;
  const showsEnding = depth === 0 || (isUnmoved && !ending?.is_last_step);
  return {
    tile,
    tileName: name,
    step: (state.isStale ? question?.step : undefined) ?? state.value?.step ?? question?.step,
    state,
    frame: Math.min(selection.frame ?? state.value?.own_frame ?? 0, depth - 1),
    ending: showsEnding ? ending : undefined,
  };
}

/** The tile's calls, and the one of them that is looked at. */
interface Whereabouts {
  stack: (Frame & Pick<StackFrame, "kernel" | "instruction">)[];
  point?: Partial<StackFrame>;
  /** The user has gone to a moment whose step cannot be had. */
  isLost?: boolean;
}

function whereaboutsOf({ state, frame, ending }: Moment, selection: Selection): Whereabouts {
  if (ending) {
    const point = { ...ownFrame(ending.frames), instruction: ending.instruction };
    return { stack: ending.frames, point };
  }
  return {
    stack: state.value?.stack ?? [],
    point: state.value?.stack[frame],
    isLost: state.error !== undefined && !isAtEnd(selection),
  };
}

/** The first instruction of a line. */
function useStartOf(overview: Overview, kernel?: Kernel, place?: Place): number | undefined {
  const page = place && Math.floor(Math.max(0, place.line - 1) / overview.page_sizes.text);
  const text = useAnswer("source", place ? { kernel: kernel?.id, file: place.file, page } : null);
  return text.isStale ? undefined : text.value?.code[place?.line ?? 0]?.[0];
}

/** A frame's depth within its instruction is the number of inlined frames just before it. */
function functionInStack(
  stack: Whereabouts["stack"],
  kernel: Kernel | undefined,
  isWanted: (frame: Frame) => boolean,
): ChosenFunction | undefined {
  const index = stack.findIndex(isWanted);
  const frame = stack[index];
  if (frame?.instruction === undefined || frame.kernel !== kernel?.id) {
    return undefined;
  }
  const start = stack.slice(0, index).findLastIndex(({ inlined }) => !inlined) + 1;
  return { frame, instruction: frame.instruction, depth: index - start };
}

/** A name in the list of functions may go on with parameters, or with a note in brackets. */
export function isNameOf(name: string, { function: own }: Frame): boolean {
  return (
    own !== null && (name === own || name.startsWith(`${own}(`) || name.startsWith(`${own} [`))
  );
}

function chosenFrame(frames: Frame[], name?: string): Frame | undefined {
  return name === undefined
    ? ownFrame(frames)
    : (frames.findLast((frame) => isNameOf(name, frame)) ?? frames.at(-1));
}

function useChosen(
  overview: Overview,
  selection: Selection,
  kernel: Kernel | undefined,
  { stack, point, isLost }: Whereabouts,
): Focus["chosen"] {
  const line = selection.file === undefined ? undefined : placeOf(kernel, selection);
  const isRunningLine = line?.line === point?.line && selection.file === point?.file;
  const startOfLine = useStartOf(overview, kernel, line);
  const entry = isLost ? undefined : (kernel?.entries[0]?.instruction ?? 0);
  const running = point?.instruction ?? entry;
  const instruction = selection.instruction ?? (line && !isRunningLine ? startOfLine : running);
  const { row } = useInstruction(overview, kernel, "plain", instruction);
  const ofPoint = selection.instruction === undefined ? placeOf(kernel, point) : undefined;
  const place =
    line ?? ofPoint ?? placeOf(kernel, chosenFrame(row?.frames ?? [], selection.function));
  const isAtPlace = (each: Frame): boolean =>
    each.line === place?.line && each.file === kernel?.files[place.file];
  const depth = row?.frames.findIndex(isAtPlace) ?? -1;
  const frame = row?.frames[depth];
  const own = row && frame && { frame, instruction: row.instruction, depth };
  return { instruction, row, place, function: own ?? functionInStack(stack, kernel, isAtPlace) };
}

export function useDerivedFocus(overview: Overview): Focus {
  const selection = useSelection();
  const moment = useMoment(overview, selection);
  const { tile, state } = moment;
  const own = whereaboutsOf(moment, selection);
  const ownKernel = overview.grid ? (own.point?.kernel ?? tile.value?.kernels[0]) : 0;
  const kernelId = selection.kernel ?? ownKernel;
  const question = kernelId === undefined ? null : { kernel: kernelId };
  const isWaiting = tile.isStale || (state.isStale && state.value === undefined);
  const kernel = useAnswer("kernel", isWaiting ? undefined : question);
  const shown: Whereabouts = kernel.value?.id === ownKernel ? own : { stack: [] };
  return {
    ...moment,
    overview,
    selection,
    tab: selection.tab ?? usualTab(overview),
    whyNoSteps: explainNoSteps(overview, tile),
    when: describeMoment(overview, selection, state.isStale ? undefined : state.value),
    kernel,
    whyNoKernel: kernel.error ?? tile.error ?? `tile (${moment.tileName}) has no kernel`,
    running: { instruction: shown.point?.instruction, place: placeOf(kernel.value, shown.point) },
    chosen: useChosen(overview, selection, kernel.value, shown),
    isBusy: tile.isStale || state.isStale || kernel.isStale,
  };
}
