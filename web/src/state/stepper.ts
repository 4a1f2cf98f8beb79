// Moves through the trace.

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
import { breakpointsOf, isAt, toggleBreakpoint, watchOf, type Breakpoint } from "./stops";
import { takeTurn, type Go } from "./turns";

/** The browser's Back undoes a move over more steps than this. */
const LARGEST_SMALL_MOVE = 100;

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
    this.fromHere(async ({ tile, step, state }, go) => {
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
      this.arrive(go, tile, found, found.value?.gap ? leftOut : nowhere, isLarge ? jump : select);
    });
  }

  /** To the next or the previous execution of a line; the chosen one by default. */
  findExecution(direction: Direction, given?: Breakpoint): void {
    this.fromHere(async ({ tile, step, state }, go) => {
      const { file, line } = given ?? this.chosenLine(state);
      if (!file || !line) {
        say("choose a line of the source first");
        return;
      }
      const found = await this.backend.ask("execution", { tile, step, file, line, direction });
      const when = direction === "forward" ? "after" : "before";
      const among = found.value?.gap ? ", among the steps that the trace has" : "";
      this.arrive(go, tile, found, `line ${line} does not run ${when} this step${among}`, jump);
    });
  }

  /** To the nearest breakpoint, write to the watched place, or fault. */
  run(direction: Direction): void {
    this.fromHere(async (here, go) => {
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
        go(jump, atStep(here.tile, isForward ? undefined : here.trace.first_line));
        say(`there is no ${isForward ? "later" : "earlier"} stop at a breakpoint or a watch`);
        return;
      }
      const stack = (await this.backend.ask("state", { tile, step })).value?.stack ?? [];
      const frame = stack.findIndex(
        (own) => own.step === step && breakpoints.some((each) => isAt(each, own.file, own.line)),
      );
      go(jump, atStep(tile, step, reason === "breakpoint" && frame >= 0 ? frame : undefined));
      if (reason !== "breakpoint") {
        say(reason === "watch" ? `this step writes \`${watch?.place}\`` : "this step faults");
      }
    });
  }

  /** On the chosen line, as it is once the moves before have ended. */
  toggleBreakpoint(): void {
    this.fromHere(({ state }) => {
      const { file, line } = this.chosenLine(state);
      if (file && line) {
        toggleBreakpoint(file, line);
      } else {
        say("choose a line of the source first");
      }
    });
  }

  goToEdge(edge: "start" | "end"): void {
    takeTurn(async (go) => {
      const tile = this.chosenTile();
      const trace = (await this.backend.ask("tile", { tile })).value?.trace;
      go(jump, atStep(tile, edge === "start" ? trace?.first_line : undefined));
    });
  }

  /**
   * Goes to another tile at the same time, or at the end if the trace has no time. `choose` gets the
   * tile that is shown when its turn comes.
   */
  changeTile(choose: (from: TileName) => TileName, then: Selection = {}, how = jump): void {
    takeTurn(async (go) => {
      const { step, time } = currentSelection();
      const from = this.chosenTile();
      const tile = choose(from);
      if (tile === from) {
        go(how, then);
        return;
      }
      const here = step === undefined ? undefined : (await this.findHere()).value;
      go(how, { ...atTime(tile, here?.state?.time ?? time), ...then });
    });
  }

  /** Without its step, it still goes to the print's tile and line. */
  goToPrint(print: Print): void {
    select({ print: print.print });
    takeTurn(async (go) => {
      const found = await this.backend.ask("print_step", { print: print.print });
      const tile = tileName(print.tile);
      const stop = found.value?.stop;
      if (stop) {
        go(jump, atStep(tile, stop.step, stop.frame));
        return;
      }
      go(jump, { ...atStep(tile), ...atLine(print.source_file, print.line) });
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

  private fromHere(work: (here: Here, go: Go) => Promise<void> | void): void {
    takeTurn(async (go) => {
      const here = await this.findHere();
      if (here.value === undefined) {
        say(here.error);
      } else {
        await work(here.value, go);
      }
    });
  }

  private arrive(
    go: Go,
    tile: string,
    found: Result<Stop>,
    nowhere: string,
    how: typeof select,
  ): void {
    const stop = found.value?.stop;
    if (stop) {
      go(how, atStep(tile, stop.step, stop.frame));
    } else {
      say(found.error ?? nowhere);
    }
  }
}
