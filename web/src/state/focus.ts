// Works out, from the selection and the server's answers, what every pane shows.

import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type { Frame, InstructionRow, Kernel, Layout, Overview, State, Tile } from "../answers";
import { useAnswer, usePages, type Latest } from "../data/hooks";
import { findFile, ownFrame } from "../text";
import { useSelection, type Selection, type Tab } from "./selection";

export interface Place {
  /** Among the kernel's files. */
  file: number;
  line: number;
}

export interface Focus {
  overview: Overview;
  selection: Selection;
  tab: Tab;
  tile: Latest<Tile>;
  /** Why this tile has no steps, if it has none. */
  whyNoSteps?: string;
  step?: number;
  state: Latest<State>;
  frame: number;
  kernel: Latest<Kernel>;
  /** Where the tile is at the step, or where it stopped. */
  running: { instruction?: number; place?: Place };
  /** What the user has chosen; until then, the same. */
  chosen: { instruction?: number; row?: InstructionRow; place?: Place; function?: Frame };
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
  frame?: { file?: string; line?: number },
): Place | undefined {
  const file = findFile(kernel?.files ?? [], frame?.file ?? "");
  return file === undefined ? undefined : { file, line: frame?.line ?? 0 };
}

function explainNoSteps(overview: Overview, tile: Latest<Tile>): string | undefined {
  if (overview.why_no_trace !== null || tile.error !== undefined) {
    return overview.why_no_trace ?? tile.error;
  }
  return tile.value?.trace === null
    ? `the trace has no steps of tile (${tile.value.tile})`
    : undefined;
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

export function useDerivedFocus(overview: Overview): Focus {
  const selection = useSelection();
  const { grid } = overview;
  const tile = useAnswer("tile", grid && { tile: selection.tile ?? grid.start });
  const trace = tile.value?.trace;
  const step = trace ? Math.min(selection.step ?? trace.start, trace.last) : undefined;
  const state = useAnswer(
    "state",
    tile.isStale ? undefined : trace ? { tile: tile.value?.tile, step } : null,
  );
  const stack = state.value?.stack ?? [];
  const frame = Math.min(selection.frame ?? state.value?.own_frame ?? 0, stack.length - 1);
  const active = stack[frame];

  const ownKernel = grid ? (active?.kernel ?? tile.value?.kernels[0]) : 0;
  const kernelId = selection.kernel ?? ownKernel;
  const isWaiting = tile.isStale || (state.isStale && state.value === undefined);
  const kernel = useAnswer(
    "kernel",
    isWaiting ? undefined : kernelId === undefined ? null : { kernel: kernelId },
  );

  // A waiting tile's last step is the one before the instruction that it waits in.
  const ending = tile.value?.ending;
  const showsEnding = ending && (!active || (ending.wait && selection.step === undefined));
  const point = showsEnding
    ? { ...ownFrame(ending.frames), instruction: ending.instruction }
    : active;
  const isOwn = kernel.value?.id === ownKernel;
  const running = isOwn
    ? { instruction: point?.instruction, place: placeOf(kernel.value, point) }
    : {};

  const hasLine = selection.file !== undefined;
  const start = kernel.value?.entries[0]?.instruction ?? 0;
  const instruction =
    selection.instruction ?? (hasLine ? undefined : (running.instruction ?? start));
  const { row } = useInstruction(overview, kernel.value, "plain", instruction);
  const isFollowing = selection.instruction === undefined && running.place !== undefined;
  const ofRow = isFollowing ? point : ownFrame(row?.frames ?? []);
  const place = placeOf(kernel.value, hasLine ? selection : ofRow);
  const candidates = [...(showsEnding ? ending.frames : stack), ...(row?.frames ?? [])];
  const isAtPlace = (each: Frame): boolean =>
    each.line === place?.line && each.file === kernel.value?.files[place.file];

  return {
    overview,
    selection,
    tab: selection.tab ?? usualTab(overview),
    tile,
    whyNoSteps: explainNoSteps(overview, tile),
    step: state.isStale ? step : (state.value?.step ?? step),
    state,
    frame,
    kernel,
    running,
    chosen: { instruction, row, place, function: candidates.find(isAtPlace) },
    isBusy: tile.isStale || state.isStale || kernel.isStale,
  };
}
