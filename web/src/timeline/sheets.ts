// The timeline's data. A sheet has 256 columns of time for one page of tiles, and each level halves
// a column's length. Until a sheet has come, the nearest coarser one stands in for it.

import { useContext, useMemo } from "preact/hooks";

import type { Passage, TileActivity } from "../protocol";
import { BackendContext, useResults } from "../data/hooks";
import { fromBase64, keyOf, type Answers, type Backend } from "../data/question";
import { clamp, range } from "../text";

const COLUMNS = 256;
const NARROWEST_COLUMN = 2;
const MOST_KEPT_SHEETS = 500;

/** Shares of time are drawn in this many steps, so that like columns make one stretch. */
export const SHARE_STEPS = 14;

/** A stretch of time. */
export interface Times {
  first: number;
  end: number;
}

/** Columns in a row that look alike. */
export interface Stretch extends Times {
  work: number;
  waiting: number;
  task?: string;
}

interface SheetName {
  page: number;
  level: number;
  window: number;
}

interface Sheet {
  isRough: boolean;
  hasMoreMessages: boolean;
  rows: Stretch[][];
  /** Returns the share of its column's time that a row waits. */
  waitingAt: (row: number, time: number) => number;
  messages: Passage[];
}

interface PathSheet {
  rows: Times[][];
  passages: Passage[];
}

/** What is drawn for some times of the tiles from `firstRow` on. */
export interface Patch extends Times {
  firstRow: number;
  sheet?: Sheet;
  path?: PathSheet;
}

function timeOf({ level, window }: SheetName, column: number): number {
  return (window * COLUMNS + column) * 2 ** level;
}

function stretchesOf(name: SheetName, row: TileActivity): Stretch[] {
  const [works = [], waits = [], tasks = []] = [row.work, row.waiting, row.task].map(fromBase64);
  const stretches: Stretch[] = [];
  works.forEach((share, column) => {
    const wait = waits[column] ?? 0;
    const waiting = Math.min(
      Math.round((wait * SHARE_STEPS) / 255),
      SHARE_STEPS - Math.sign(share),
    );
    const work = Math.min(Math.ceil((share * SHARE_STEPS) / 255), SHARE_STEPS - waiting);
    const task = row.tasks[(tasks[column] ?? 0) - 1];
    const last = stretches.at(-1);
    const end = timeOf(name, column + 1);
    if (last?.work === work && last.waiting === waiting && last.task === task) {
      last.end = end;
    } else {
      stretches.push({ first: timeOf(name, column), end, work, waiting, task });
    }
  });
  return stretches;
}

function decodeSheet(name: SheetName, { rows, is_rough }: Answers["activity"]): Sheet {
  return {
    isRough: is_rough,
    hasMoreMessages: rows.some((row) => row.has_more_messages),
    rows: rows.map((row) => stretchesOf(name, row)),
    waitingAt: (row, time) => {
      const column = Math.floor(time / 2 ** name.level) % COLUMNS;
      return (fromBase64(rows[row]?.waiting ?? "")[column] ?? 0) / 255;
    },
    messages: rows.flatMap((row) => row.messages),
  };
}

function decodePath(name: SheetName, { rows, passages }: Answers["path_marks"]): PathSheet {
  const marksOf = (row: string): Times[] =>
    [...fromBase64(row).join("").matchAll(/1+/g)].map(({ index, 0: ones }) => ({
      first: timeOf(name, index),
      end: timeOf(name, index + ones.length),
    }));
  return { rows: rows.map(marksOf), passages };
}

/** Decodes each sheet of one request once. */
class Shelf<R extends "activity" | "path_marks", Decoded> {
  private readonly kept = new Map<string, Decoded>();

  constructor(
    private readonly backend: Backend,
    private readonly route: R,
    private readonly decode: (name: SheetName, answer: Answers[R]) => Decoded,
  ) {}

  findNearest(name: SheetName, topLevel: number): Decoded | undefined {
    const coarser = { ...name, level: name.level + 1, window: Math.floor(name.window / 2) };
    return (
      this.find(name) ?? (name.level < topLevel ? this.findNearest(coarser, topLevel) : undefined)
    );
  }

  private find(name: SheetName): Decoded | undefined {
    const key = keyOf(this.route, name);
    const answer = this.kept.has(key) ? undefined : this.backend.peek(this.route, name)?.value;
    if (answer !== undefined) {
      if (this.kept.size === MOST_KEPT_SHEETS) {
        this.kept.clear();
      }
      this.kept.set(key, this.decode(name, answer));
    }
    return this.kept.get(key);
  }
}

/** If only some sheets showed their messages, the others would seem to have none. */
export function hasAllMessages(patches: Patch[]): boolean {
  return patches.every(({ sheet }) => !sheet?.isRough && !sheet?.hasMoreMessages);
}

export interface Patches {
  patches: Patch[];
  isLoading: boolean;
  error?: string;
}

export function usePatches(wanted: {
  times: Times;
  width: number;
  rows: { first: number; end: number };
  pageSize: number;
  topLevel: number;
  hasPath: boolean;
}): Patches {
  const { times, width, rows, pageSize, topLevel, hasPath } = wanted;
  const backend = useContext(BackendContext);
  const sheets = useMemo(() => new Shelf(backend, "activity", decodeSheet), [backend]);
  const paths = useMemo(() => new Shelf(backend, "path_marks", decodePath), [backend]);
  const columnTime = (NARROWEST_COLUMN * (times.end - times.first)) / width;
  const level = clamp(Math.ceil(Math.log2(columnTime)), 0, topLevel);
  const length = COLUMNS * 2 ** level;
  const pages =
    width > 0 ? range(Math.floor(rows.first / pageSize), Math.ceil(rows.end / pageSize)) : [];
  const windows = range(Math.floor(times.first / length), Math.ceil(times.end / length));
  const names = pages.flatMap((page) => windows.map((window) => ({ page, level, window })));
  const wholes = pages.map((page) => ({ page, level: topLevel, window: 0 }));
  const results = useResults("activity", [...wholes, ...names]);
  const marks = useResults("path_marks", hasPath ? [...wholes, ...names] : []);
  return {
    patches: names.map((name) => ({
      first: timeOf(name, 0),
      end: timeOf(name, COLUMNS),
      firstRow: name.page * pageSize,
      sheet: sheets.findNearest(name, topLevel),
      path: paths.findNearest(name, topLevel),
    })),
    isLoading: [...results, ...marks].includes(undefined),
    error: results.find((result) => result?.error !== undefined)?.error,
  };
}
