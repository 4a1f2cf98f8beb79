// Moves through the trace. Moves take turns, and each starts where the last has ended, so keys that
// are pressed quickly all count.

import type { Direction, Print, State, Stop, Stride, Tile, TileName } from "../protocol";
import type { Backend, Result } from "../data/question";
import { say } from "../parts/toast";
import { tileName } from "../text";
import type { Focus } from "./focus";
import { askState } from "./moment";
import {
  atLine,
  atStep,
  atTime,
  currentSelection,
  jump,
  select,
  type Selection,
} from "./selection";
import { breakpointsOf, isAt, watchOf, type Breakpoint } from "./stops";

/** The browser's Back undoes a move over more steps than this. */
const LARGEST_SMALL_MOVE = 100;

let queue = Promise.resolve();
let waiting = 0;

export function isMoving(): boolean {
  return waiting > 0;
}

function enqueue(work: () => Promise<void>): void {
  ++waiting;
  queue = queue.then(work).finally(() => --waiting);
}

interface Here {
  tile: TileName;
  step: number;
  trace: NonNullable<Tile["trace"]>;
  /** An export may lack it. */
  state?: State;
}

export class Stepper {
  constructor(
    private readonly backend: Backend,
    private readonly focus: Focus,
  ) {}

  move(by: Stride, direction: Direction): void {
    this.fromHere(async ({ tile, step, state }) => {
      const frame =
        by === "instruction" ? undefined : (currentSelection().frame ?? state?.own_frame);
      const end = direction === "forward" ? "ends" : "starts";
      const side = direction === "forward" ? "later" : "earlier";
      const nowhere = {
        instruction: `the trace ${end} here`,
        line: `no ${side} step is on another source line`,
        over: `no ${side} step is on another source line`,
        out: `the trace ${end} within this call`,
      }[by];
      const found = await this.backend.ask("move", { tile, step, frame, by, direction });
      const leftOut = `the trace leaves out the ${side} steps that this would go to`;
      const isLarge = Math.abs((found.value?.stop?.step ?? step) - step) > LARGEST_SMALL_MOVE;
      this.arrive(tile, found, found.value?.gap ? leftOut : nowhere, isLarge ? jump : select);
    });
  }

  /** To the next or the previous execution of a line; the chosen one by default. */
  findExecution(direction: Direction, given?: Breakpoint): void {
    this.fromHere(async ({ tile, step, state }) => {
      const { file, line } = given ?? this.chosenLine(state);
      if (!file || !line) {
        say("choose a line of the source first");
        return;
      }
      const found = await this.backend.ask("execution", { tile, step, file, line, direction });
      const when = direction === "forward" ? "after" : "before";
      const among = found.value?.gap ? ", among the steps that the trace has" : "";
      this.arrive(tile, found, `line ${line} does not run ${when} this step${among}`, jump);
    });
  }

  /** To the nearest breakpoint, write to the watched place, or fault. */
  run(direction: Direction): void {
    this.fromHere(async (here) => {
      const breakpoints = breakpointsOf(currentSelection());
      const watch = watchOf(currentSelection());
      const lines = breakpoints.map(({ file, line }) => `${file}:${line}`);
      const found = await this.backend.ask("resume", {
        tile: here.tile,
        step: here.step,
        direction,
        ...(lines.length > 0 && { line: lines.join("\0"), any_lines: true }),
        ...(watch && { watch: watch.place, of: watch.tile, tiles: watch.tile }),
        ...(watch && { watch_step: watch.step, watch_frame: watch.frame }),
      });
      if (found.value === undefined) {
        say(found.error);
        return;
      }
      const { step, reason } = found.value;
      const tile = tileName(found.value.tile);
      if (reason === "end") {
        const isForward = direction === "forward";
        jump(atStep(here.tile, isForward ? undefined : here.trace.first_line));
        say(`there is no ${isForward ? "later" : "earlier"} stop at a breakpoint or a watch`);
        return;
      }
      const stack = (await this.backend.ask("state", { tile, step })).value?.stack ?? [];
      const frame = stack.findIndex(
        (own) => own.step === step && breakpoints.some((each) => isAt(each, own.file, own.line)),
      );
      jump(atStep(tile, step, reason === "breakpoint" && frame >= 0 ? frame : undefined));
      if (reason !== "breakpoint") {
        say(reason === "watch" ? `this step writes \`${watch?.place}\`` : "this step faults");
      }
    });
  }

  goToEdge(edge: "start" | "end"): void {
    this.fromHere(({ tile, trace }) => {
      jump(atStep(tile, edge === "start" ? trace.first_line : undefined));
    });
  }

  /**
   * Goes to another tile at the same time, or at the end if the trace has no time. `choose` gets the
   * tile that is shown when its turn comes.
   */
  changeTile(choose: (from: TileName) => TileName, then: Selection = {}, go = jump): void {
    enqueue(async () => {
      const { step, time } = currentSelection();
      const from = this.chosenTile();
      const tile = choose(from);
      if (tile === from) {
        go(then);
        return;
      }
      const here = step === undefined ? undefined : (await this.findHere()).value;
      go({ ...atTime(tile, here?.state?.time ?? time), ...then });
    });
  }

  /** Without its step, it still goes to the print's tile and line. */
  goToPrint(print: Print): void {
    select({ print: print.print });
    enqueue(async () => {
      const found = await this.backend.ask("print_step", { print: print.print });
      const tile = tileName(print.tile);
      const stop = found.value?.stop;
      if (stop) {
        jump(atStep(tile, stop.step, stop.frame));
        return;
      }
      jump({ ...atStep(tile), ...atLine(print.source_file, print.line) });
      if (this.focus.overview.trace !== null && found.error !== undefined) {
        say(found.error);
      }
    });
  }

  private chosenTile(): TileName {
    return currentSelection().tile ?? tileName(this.focus.overview.grid?.start ?? [0, 0]);
  }

  /** The panes may still show an earlier step, so their line counts only if they are up to date. */
  private chosenLine(state?: State): { file?: string | null; line?: number } {
    const { selection, isBusy, chosen, kernel } = this.focus;
    const now = currentSelection();
    if (selection === now && !isBusy && chosen.place) {
      return { file: kernel.value?.files[chosen.place.file], line: chosen.place.line };
    }
    return now.file === undefined ? (state?.stack[now.frame ?? state.own_frame] ?? {}) : now;
  }

  private async findHere(): Promise<Result<Here>> {
    const tile = this.chosenTile();
    const about = await this.backend.ask("tile", { tile });
    const trace = about.value?.trace;
    if (!trace) {
      return { error: about.error ?? this.focus.whyNoSteps ?? "this tile has no steps" };
    }
    const question = askState(currentSelection(), tile, trace);
    const state = await this.backend.ask("state", question);
    const step = state.value?.step ?? question.step;
    return step === undefined
      ? { error: state.error ?? "" }
      : { value: { tile, step, trace, state: state.value } };
  }

  private fromHere(work: (here: Here) => Promise<void> | void): void {
    enqueue(async () => {
      const here = await this.findHere();
      if (here.value === undefined) {
        say(here.error);
      } else {
        await work(here.value);
      }
    });
  }

  private arrive(tile: string, found: Result<Stop>, nowhere: string, go: typeof select): void {
    const stop = found.value?.stop;
    if (stop) {
      go(atStep(tile, stop.step, stop.frame));
    } else {
      say(found.error ?? nowhere);
    }
  }
}
