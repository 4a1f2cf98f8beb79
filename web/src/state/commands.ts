// Everything that has a key. The buttons and the help are made from the same list.

import { useContext } from "preact/hooks";

import type { Direction, Overview, Stride } from "../protocol";
import { BackendContext } from "../data/hooks";
import type { Backend } from "../data/question";
import { capitalised, clamp, parseTile } from "../text";
import { useFocus, type Focus } from "./focus";
import { goToFirstNan } from "./origin";
import { atInstruction, currentSelection, FOLLOW_STEP, select, TABS, type Tab } from "./selection";
import { Stepper } from "./stepper";
import { toggleTheme } from "./theme";

export type Overlay = "search" | "help" | "export";

export interface Command {
  group: "Stepping" | "Moving around" | "Views";
  /** As `KeyboardEvent.key` has them, with `Shift+` before an arrow. Each has its own `run`. */
  keys: string[];
  title: string;
  run(key: number): void;
}

export function useStepper(): Stepper {
  return new Stepper(useContext(BackendContext), useFocus());
}

const directionOf = (key: number): Direction => (key % 2 === 0 ? "forward" : "backward");

export const STRIDES: { by: Stride; key: string; label: string; title: string }[] = [
  { by: "instruction", key: "i", label: "Instruction", title: "One instruction" },
  { by: "line", key: "s", label: "Line", title: "One line, into calls" },
  { by: "over", key: "n", label: "Over", title: "One line, over calls" },
  { by: "out", key: "o", label: "Out", title: "Out of the call" },
];

/** Returns the tabs that can have something to show, or a reason worth reading. */
export function tabsOf({ grid, trace }: Overview): readonly Tab[] {
  if (grid === null) {
    return ["memory", "summary"];
  }
  return trace ? TABS : TABS.slice(0, TABS.indexOf("watch"));
}

type Commands = Omit<Command, "group">[];

const signOf = (key: number): number => (key % 2 === 0 ? -1 : 1);

function stepping(stepper: Stepper, backend: Backend): Commands {
  return [
    ...STRIDES.map(({ by, key, title }) => ({
      keys: [key, key.toUpperCase(), ...(by === "instruction" ? ["ArrowRight", "ArrowLeft"] : [])],
      title: `${title}; back`,
      run: (index: number) => stepper.move(by, directionOf(index)),
    })),
    {
      keys: ["e", "E"],
      title: "The next execution of the line; the previous",
      run: (index) => stepper.findExecution(directionOf(index)),
    },
    {
      keys: ["c", "C"],
      title: "Run to a breakpoint or the watch; back",
      run: (index) => stepper.run(directionOf(index)),
    },
    {
      keys: ["b"],
      title: "Set or clear a breakpoint on the line",
      run: () => stepper.toggleBreakpoint(),
    },
    {
      keys: ["Home", "End"],
      title: "The first line that runs; the end of the run",
      run: (index) => stepper.goToEdge(index === 0 ? "start" : "end"),
    },
    {
      keys: ["g"],
      title: "Type a step's number",
      run: () => document.getElementById("step")?.focus(),
    },
    { keys: ["f"], title: "Where the first NaN came from", run: () => goToFirstNan(backend) },
  ];
}

function movingInCode(focus: Focus, open: (overlay: Overlay) => void): Commands {
  return [
    { keys: ["/"], title: "Search functions, variables and files", run: () => open("search") },
    {
      keys: ["ArrowUp", "ArrowDown"],
      title: "The instruction above; below",
      run: (index) => {
        const id =
          (currentSelection().instruction ?? focus.chosen.instruction ?? 0) + signOf(index);
        if (id >= 0 && id < (focus.kernel.value?.instruction_count ?? 0)) {
          select(atInstruction(id));
        }
      },
    },
  ];
}

function movingInRun(focus: Focus, stepper: Stepper): Commands {
  const { width = 1, height = 1 } = focus.overview.grid ?? {};
  const moveTile = (across: number, down: number): void => {
    const neighbourOf = (tile: string): string => {
      const { x, y } = parseTile(tile);
      return `${clamp(x + across, 0, width - 1)},${clamp(y + down, 0, height - 1)}`;
    };
    stepper.changeTile(neighbourOf, {}, select);
  };
  return [
    {
      keys: ["d", "u"],
      title: "Down the call stack; up to the caller",
      run: (index) => {
        const frame = (currentSelection().frame ?? focus.frame) + signOf(index);
        if (focus.state.value?.stack[frame]) {
          select({ ...FOLLOW_STEP, frame });
        }
      },
    },
    {
      keys: ["Shift+ArrowLeft", "Shift+ArrowRight"],
      title: "The tile to the west; to the east",
      run: (index) => moveTile(signOf(index), 0),
    },
    {
      keys: ["Shift+ArrowUp", "Shift+ArrowDown"],
      title: "The tile to the north; to the south",
      run: (index) => moveTile(0, signOf(index)),
    },
    { keys: ["."], title: "Back to where the tile is", run: () => select(FOLLOW_STEP) },
  ];
}

function views(focus: Focus, open: (overlay: Overlay) => void): Commands {
  const tabs = tabsOf(focus.overview);
  return [
    {
      keys: tabs.map((tab) => String(TABS.indexOf(tab) + 1)),
      title: tabs.map(capitalised).join("; "),
      run: (index) => select({ tab: tabs[index] }),
    },
    {
      keys: ["v"],
      title: "Side by side, or interleaved",
      run: () =>
        select({ layout: currentSelection().layout === "interleaved" ? undefined : "interleaved" }),
    },
    { keys: ["t"], title: "Light or dark", run: toggleTheme },
    { keys: ["?"], title: "This help", run: () => open("help") },
  ];
}

export function useCommands(open: (overlay: Overlay) => void): Command[] {
  const focus = useFocus();
  const stepper = useStepper();
  const backend = useContext(BackendContext);
  const hasTiles = focus.overview.grid !== null;
  const group = (name: Command["group"], commands: Commands): Command[] =>
    commands.map((each) => ({ ...each, group: name }));
  return [
    ...group("Stepping", hasTiles ? stepping(stepper, backend) : []),
    ...group("Moving around", movingInCode(focus, open)),
    ...group("Moving around", hasTiles ? movingInRun(focus, stepper) : []),
    ...group("Views", views(focus, open)),
  ];
}
