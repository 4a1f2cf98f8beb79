// The breakpoints and the watch, which a run stops for. The address holds them.

import { pairsOf } from "../data/question";
import { currentSelection, jump, select, type Selection } from "./selection";

export interface Breakpoint {
  file: string;
  line: number;
}

/** A source expression, which means what it does in one frame at one step. */
export interface Watch {
  place: string;
  tile: string;
  step: number;
  frame: number;
}

export function breakpointsOf({ breaks = "" }: Selection): Breakpoint[] {
  return [...breaks.matchAll(/^(.+):(\d+)$/gm)].map(([, file = "", line]) => ({
    file,
    line: Number(line),
  }));
}

export function isAt(breakpoint: Breakpoint, file: string | null, line: number): boolean {
  return breakpoint.line === line && `/${file}`.endsWith(`/${breakpoint.file}`);
}

export function toggleBreakpoint(file: string, line: number): void {
  const all = breakpointsOf(currentSelection());
  const others = all.filter((each) => !isAt(each, file, line));
  const kept = others.length < all.length ? others : [...all, { file, line }];
  const breaks = kept.map((each) => `${each.file}:${each.line}`).join("\n");
  select({ breaks: breaks === "" ? undefined : breaks });
}

export function watchOf({ watch }: Selection): Watch | undefined {
  const { place, tile, step, frame } = Object.fromEntries(new URLSearchParams(watch));
  return place === undefined || tile === undefined
    ? undefined
    : { place, tile, step: Number(step ?? 0), frame: Number(frame ?? 0) };
}

export function showWatch(watch: Watch): void {
  const text = new URLSearchParams(pairsOf(watch)).toString();
  jump({ tab: "watch", watch: text });
}
