// What is selected, which lives in the address's fragment. docs/viewer.md lists the keys.

import { useLayoutEffect, useState } from "preact/hooks";

const NUMBERS = [
  "step",
  "time",
  "frame",
  "kernel",
  "instruction",
  "line",
  "pass",
  "depth",
  "print",
  "print_page",
  "down",
  "across",
] as const;
const TEXTS = [
  "tile",
  "file",
  "function",
  "symbol",
  "variable",
  "users",
  "origin",
  "watch",
  "breaks",
] as const;
const CHOICES = {
  tab: ["trace", "origin", "prints", "memory", "summary", "watch", "timeline", "profile"],
  prints: ["all", "own"],
  profile: ["all", "own"],
  layout: ["plain", "interleaved"],
  colour: ["kernel", "state", "count", "symbol"],
  scope: ["tile", "grid"],
  show: ["table", "heat"],
  moment: ["step", "end"],
} as const;

export type Tab = (typeof CHOICES.tab)[number];
export const TABS = CHOICES.tab;

/** What is left out follows from the rest. */
export type Selection = Partial<
  Record<(typeof NUMBERS)[number], number> &
    Record<(typeof TEXTS)[number], string> & {
      [Key in keyof typeof CHOICES]: (typeof CHOICES)[Key][number];
    }
>;

function parse(fragment: string): Selection {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const selection: Record<string, string | number> = {};
  for (const [key, text] of given) {
    const choices: readonly string[] = Object.hasOwn(CHOICES, key)
      ? CHOICES[key as keyof typeof CHOICES]
      : [];
    if (NUMBERS.some((each) => each === key) && /^\d{1,15}$/.test(text)) {
      selection[key] = Number(text);
    } else if (TEXTS.some((each) => each === key) || choices.includes(text)) {
      selection[key] = text;
    }
  }
  return selection;
}

function format(selection: Selection): string {
  const pairs = Object.entries<string | number | undefined>(selection).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, String(value)]],
  );
  return `#${new URLSearchParams(pairs).toString().replaceAll("%2C", ",").replaceAll("%2F", "/")}`;
}

let current = parse(location.hash);
let timer: number | undefined;
const listeners = new Set<(selection: Selection) => void>();

function announce(selection: Selection): void {
  current = selection;
  listeners.forEach((listener) => {
    listener(selection);
  });
}

/** Marks the history's entries that the page has made, as against an address that was typed. */
const OWN_ENTRY = "limn";

function writeAddress(): void {
  clearTimeout(timer);
  timer = undefined;
  history.replaceState(OWN_ENTRY, "", format(current));
}

// Back undoes moves, and leaves the breakpoints and the watch as they are.
addEventListener("popstate", ({ state }) => {
  const { breaks, watch } = current;
  announce({ ...parse(location.hash), ...(state === OWN_ENTRY && { breaks, watch }) });
  if (state === OWN_ENTRY) {
    writeAddress();
  } else {
    clearTimeout(timer);
    timer = undefined;
  }
});

export function currentSelection(): Selection {
  return current;
}

/** For small steps, which the browser's Back passes over. */
export function select(change: Selection): void {
  announce({ ...current, ...change });
  // Browsers refuse a page that rewrites its address as fast as a key repeats.
  timer ??= setTimeout(writeAddress, 150);
}

/** For a change that Back undoes. */
export function jump(change: Selection): void {
  writeAddress();
  announce({ ...current, ...change });
  history.pushState(OWN_ENTRY, "", format(current));
}

export function useSelection(): Selection {
  const [selection, setSelection] = useState(current);
  useLayoutEffect(() => {
    listeners.add(setSelection);
    return () => listeners.delete(setSelection);
  }, []);
  return selection;
}

const NO_PLACE: Selection = {
  instruction: undefined,
  function: undefined,
  file: undefined,
  line: undefined,
  pass: undefined,
};

/** Lets the source and the instructions follow the step again. */
export const FOLLOW_STEP: Selection = { ...NO_PLACE, frame: undefined, kernel: undefined };

/** With `name`, that function's line is shown, and not that of what is inlined there. */
export const atInstruction = (instruction: number, name?: string): Selection => ({
  ...NO_PLACE,
  instruction,
  function: name,
});

export const atLine = (file: string | null, line: number): Selection => ({
  ...NO_PLACE,
  file: file ?? "",
  line,
});

/** Without a step, the moment is the end of the run. */
export const atStep = (tile: string, step?: number, frame?: number): Selection => ({
  ...FOLLOW_STEP,
  tile,
  step,
  time: undefined,
  frame,
});

export const atTime = (tile: string, time?: number): Selection => ({ ...atStep(tile), time });

export const atSymbol = (symbol: string): Selection => ({
  symbol,
  down: undefined,
  across: undefined,
});
