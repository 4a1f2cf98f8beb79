import type { Answers, Frame, Route, State } from "../answers";
import {
  fromBase64,
  keyOf,
  parseResult,
  type Backend,
  type Question,
  type Result,
} from "./question";

const LEFT_OUT = { error: "this was left out of the export; `limn view` on the run has it" };
const MOST_RESULTS = 50;

async function unpack(line: string): Promise<string> {
  const packed = new Blob([fromBase64(line)]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("deflate"))).text();
}

/** Has the answers that the server gave when the page was exported; see src/view/answer_pack.h. */
export class ExportBackend implements Backend {
  private constructor(
    private readonly answers: Map<string, string>,
    readonly leftOut: string[],
  ) {}

  /** Nothing, unless this page is an export. */
  static async open(): Promise<ExportBackend | undefined> {
    const packed = document.getElementById("answers")?.textContent;
    if (packed === undefined) {
      return undefined;
    }
    const answers = new Map<string, string>();
    const batches = packed.split(/\s+/).filter((line) => line !== "");
    for (const batch of await Promise.all(batches.map(unpack))) {
      for (const line of batch.trimEnd().split("\n")) {
        const tab = line.indexOf("\t");
        answers.set(JSON.parse(line.slice(0, tab)) as string, line.slice(tab + 1));
      }
    }
    const notes = document.getElementById("left-out")?.textContent ?? "[]";
    return new ExportBackend(answers, JSON.parse(notes) as string[]);
  }

  ask<R extends Route>(route: R, question: Question): Promise<Result<Answers[R]>> {
    return Promise.resolve(this.peek(route, question));
  }

  // The questions that cannot be listed beforehand are answered from other answers.
  peek<R extends Route>(route: R, question: Question): Result<Answers[R]> {
    if (route === "search") {
      return this.search(question) as Result<Answers[R]>;
    }
    if (route === "execution") {
      return this.findExecution(question) as Result<Answers[R]>;
    }
    const forAll = route === "summary" ? keyOf(route, { kernel: question.kernel }) : "";
    const json = this.answers.get(keyOf(route, question)) ?? this.answers.get(forAll);
    return json === undefined ? LEFT_OUT : parseResult(json);
  }

  private search({ kernel, text }: Question): Result<Answers["search"]> {
    const all = this.peek("names", { kernel });
    if (all.value === undefined) {
      return all;
    }
    const wanted = String(text).trim().toLowerCase();
    const matches = all.value.names
      .map((name) => ({ name, place: name.name.toLowerCase().indexOf(wanted) }))
      .filter(({ place }) => place >= 0);
    if (wanted !== "") {
      matches.sort((a, b) => a.place - b.place || a.name.name.length - b.name.name.length);
    }
    const names = matches.slice(0, MOST_RESULTS).map(({ name }) => name);
    return { value: { count: matches.length, names } };
  }

  // It goes a line at a time, as far as the export has the steps.
  private findExecution(question: Question): Result<Answers["execution"]> {
    const { tile, direction } = question;
    const isOnLine = (frame?: Frame): boolean =>
      frame?.file === question.file && frame?.line === question.line;
    let step = question.step;
    for (;;) {
      const move = this.peek("move", { tile, step, direction, by: "line" });
      if (!move.value?.stop) {
        return move;
      }
      step = move.value.stop.step;
      const state = this.peek("state", { tile, step });
      if (state.value === undefined) {
        return state;
      }
      const frame = state.value.frames.findIndex(isOnLine);
      if (frame >= 0 && !isOnLine(this.frameBefore(state.value, frame))) {
        return { value: { stop: { step, frame } } };
      }
    }
  }

  /** The frame that was as deep in the stack one line earlier. */
  private frameBefore({ tile, step, depth }: State, frame: number): Frame | undefined {
    const stop = this.peek("move", { tile, step, direction: "backward", by: "line" }).value?.stop;
    const before = stop ? this.peek("state", { tile, step: stop.step }).value : undefined;
    return before?.stack[before.depth - (depth - frame)];
  }
}
