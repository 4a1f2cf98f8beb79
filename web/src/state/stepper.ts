// Moves through the trace. Moves take turns, so keys that are pressed quickly all count.

import type { Direction, Print, Stop, Stride } from "../protocol";
import { pairsOf, type Backend, type Question, type Result } from "../data/question";
import { say } from "../parts/toast";
import { tileName } from "../text";
import type { Focus } from "./focus";
import { atLine, atStep, currentSelection, jump, select } from "./selection";

let queue = Promise.resolve();
let waiting = 0;

export function isMoving(): boolean {
  return waiting > 0;
}

function enqueue(work: () => Promise<void>): void {
  ++waiting;
  queue = queue.then(work).finally(() => --waiting);
}

export class Stepper {
  constructor(
    private readonly backend: Backend,
    private readonly focus: Focus,
  ) {}

  move(by: Stride, direction: Direction): void {
    this.fromHere(async (here) => {
      const state = await this.backend.ask("state", here);
      const frame =
        by === "instruction" ? undefined : (currentSelection().frame ?? state.value?.own_frame);
      const step = state.value?.step ?? here.step;
      const end = direction === "forward" ? "ends" : "starts";
      const side = direction === "forward" ? "later" : "earlier";
      const nowhere = {
        instruction: `the trace ${end} here`,
        line: `no ${side} step is on another source line`,
        over: `no ${side} step is on another source line`,
        out: `the trace ${end} within this call`,
      }[by];
      const found = await this.backend.ask("move", { ...here, step, frame, by, direction });
      const leftOut = `the trace leaves out the ${side} steps that this would go to`;
      this.arrive(here.tile, found, found.value?.gap ? leftOut : nowhere, select);
    });
  }

  /** To the next or the previous execution of a line; the chosen one by default. */
  findExecution(direction: Direction, place = this.focus.chosen.place): void {
    const file = place && this.focus.kernel.value?.files[place.file];
    if (place === undefined || place.line === 0) {
      say("choose a line of the source first");
      return;
    }
    this.fromHere(async (here) => {
      const found = await this.backend.ask("execution", {
        ...here,
        file,
        line: place.line,
        direction,
      });
      const when = direction === "forward" ? "after" : "before";
      const among = found.value?.gap ? ", among the steps that the trace has" : "";
      const nowhere = `line ${place.line} does not run ${when} this step${among}`;
      this.arrive(here.tile, found, nowhere, jump);
    });
  }

  /** Without its step, it still goes to the print's tile and line. */
  goToPrint(print: Print): void {
    enqueue(async () => {
      const found = await this.backend.ask("print_step", { print: print.print });
      const tile = tileName(print.tile);
      const stop = found.value?.stop;
      if (stop) {
        jump(atStep(tile, stop.step, stop.frame));
        return;
      }
      jump({ ...atStep(tile), ...atLine(print.source_file, print.line) });
      if (this.focus.overview.why_no_trace === null && found.error !== undefined) {
        say(found.error);
      }
    });
  }

  private fromHere(work: (here: { tile: string; step: number }) => Promise<void>): void {
    enqueue(async () => {
      const selection = currentSelection();
      const start = this.focus.overview.grid?.start;
      const tile = selection.tile ?? (start && tileName(start));
      const trace =
        tile === undefined ? null : (await this.backend.ask("tile", { tile })).value?.trace;
      if (tile === undefined || !trace) {
        say(this.focus.whyNoSteps ?? "this tile has no steps");
        return;
      }
      await work({ tile, step: Math.min(selection.step ?? trace.start, trace.last) });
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

/** Opens the pane that shows where a value came from. `label` names the value there. */
export function showOrigin(label: string, question: Question<"origin">): void {
  const origin = new URLSearchParams(pairsOf({ ...question, label })).toString();
  jump({ tab: "origin", origin });
}

export function showFirstNan(): void {
  showOrigin("the first NaN", { nan: "first" });
}

export function parseOrigin(origin: string | undefined): {
  label: string;
  question: Question<"origin"> | null;
} {
  const { label, ...question } = Object.fromEntries(new URLSearchParams(origin));
  return { label: label ?? "the value", question: origin === undefined ? null : question };
}
