// The one moment that all panes show. It is a step of the chosen tile, a time, or the run's end.

import type { Overview, State, Tile } from "../protocol";
import type { Question } from "../data/question";
import { grouped, tileName } from "../text";
import type { Selection } from "./selection";

type Trace = NonNullable<Tile["trace"]>;

export function isAtEnd({ step, time }: Selection): boolean {
  return step === undefined && time === undefined;
}

/** Returns whether the tile has run all its steps by the moment. */
export function hasEnded({ step, time }: Selection, trace?: Trace | null): boolean {
  return step === undefined && (time === undefined || !trace || time > trace.last_time);
}

/** Returns the question for a tile's state at the moment. */
export function askState(selection: Selection, tile: string, trace: Trace): Question<"state"> {
  const { step, time } = selection;
  if (step !== undefined) {
    return { tile, step: Math.min(step, trace.last) };
  }
  return hasEnded(selection, trace) ? { tile, step: trace.final } : { tile, time };
}

export function describeEnd({ report, trace }: Overview): string {
  return report || trace ? "at the end of the run" : "before a run";
}

/** `state` is the chosen tile's at the moment, if it is known yet. */
export function describeMoment(overview: Overview, selection: Selection, state?: State): string {
  const { step, time } = selection;
  if (overview.trace === null || isAtEnd(selection)) {
    return describeEnd(overview);
  }
  if (step === undefined) {
    return `at time ${grouped(time ?? 0)}`;
  }
  if (state && state.time !== null) {
    return `at time ${grouped(state.time)}`;
  }
  const tile = selection.tile ?? (overview.grid && tileName(overview.grid.start));
  return `before step ${grouped(state?.step ?? step)} of tile (${tile})`;
}
