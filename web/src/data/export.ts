import type { Direction, LineStart, Move } from "../protocol";
import {
  fromBase64,
  keyOf,
  parseResult,
  type Answers,
  type Backend,
  type Question,
  type Result,
  type Route,
} from "./question";
import { parseTile } from "../text";

const REMEDY = "`limn view` without `--export` has it";
const LEFT_OUT: Result<never> = { error: `this was left out of the export; ${REMEDY}` };
const PART_LEFT_OUT = { error: `a part of this was left out of the export; ${REMEDY}` };

/** For these, the answer about the whole kernel stands for any narrower one. */
const WHOLE_KERNEL: Route[] = ["names", "function_ids"];

/** The `page` among a key's parameters. */
const PAGE = /([?&])page=\d+/;

async function unpack(line: string): Promise<string> {
  const packed = new Blob([fromBase64(line)]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("deflate"))).text();
}

/** Has the answers that the server gave when the page was exported; see src/view/answer_pack.h. */
export class ExportBackend implements Backend {
  /** The keys, without `page`, of the lists of which it has some page. */
  private readonly lists = new Set<string>();

  private constructor(
    private readonly answers: Map<string, string>,
    readonly leftOut: string[],
  ) {
    for (const key of answers.keys()) {
      if (PAGE.test(key)) {
        this.lists.add(key.replace(PAGE, "$1"));
      }
    }
  }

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

  ask<R extends Route>(route: R, question: Question<R>): Promise<Result<Answers[R]>> {
    return Promise.resolve(this.peek(route, question));
  }

  peek<R extends Route>(route: R, question: Question<R>): Result<Answers[R]> {
    if (route === "execution") {
      return this.lookUpExecution(question) as Result<Answers[R]>;
    }
    if (route === "resume") {
      return this.lookUpBreakpoint(question) as Result<Answers[R]>;
    }
    if (route === "state" && (question as Question<"state">).time !== undefined) {
      return this.lookUpTime(question) as Result<Answers[R]>;
    }
    const { kernel } = question as Question<"kernel">;
    const wider = WHOLE_KERNEL.includes(route) ? keyOf(route, { kernel }) : "";
    const key = keyOf(route, question);
    const json = this.answers.get(key) ?? this.answers.get(wider);
    if (json !== undefined) {
      return parseResult(json);
    }
    return this.lists.has(key.replace(PAGE, "$1")) ? PART_LEFT_OUT : LEFT_OUT;
  }

  /** The state at a time is that of the first step from then on, which takes the one before to tell. */
  private lookUpTime({ tile, time = 0 }: Question<"state">): Result<Answers["state"]> {
    const steps = [...this.answers.keys()]
      .filter((key) => key.startsWith("state?step=") && key.endsWith(`&tile=${tile}`))
      .map((key) => parseInt(key.slice("state?step=".length)))
      .sort((left, right) => left - right);
    const stateAt = (step?: number): Result<Answers["state"]> => this.peek("state", { tile, step });
    const index = steps.findIndex((step) => (stateAt(step).value?.time ?? -1) >= time);
    const found = stateAt(steps[index]);
    const rowBefore = stateAt(steps[index - 1]).value?.row ?? -1;
    return found.value?.time === time || found.value?.row === rowBefore + 1 ? found : LEFT_OUT;
  }

  private lookUpExecution(question: Question<"execution">): Result<Move> {
    return this.findLineStart(
      question,
      ({ file, line }) => file === question.file && line === question.line,
    );
  }

  private lookUpBreakpoint(question: Question<"resume">): Result<Answers["resume"]> {
    const lines = question.line?.split("\0") ?? [];
    const isWanted = ({ file, line }: LineStart): boolean =>
      lines.some((each) => `/${file}:${line}`.endsWith(`/${each}`));
    const found = question.watch === undefined ? this.findLineStart(question, isWanted) : LEFT_OUT;
    if (found.error !== undefined) {
      return found;
    }
    const { x, y } = parseTile(question.tile ?? "");
    const { stop } = found.value;
    return { value: { tile: [x, y], step: stop?.step ?? 0, reason: stop ? "breakpoint" : "end" } };
  }

  /** The server has listed where lines start in each page of steps, so this only turns the pages. */
  private findLineStart(
    { tile, step = 0, direction }: { tile?: string; step?: number; direction?: Direction },
    isOfLine: (start: LineStart) => boolean,
  ): Result<Move> {
    const row = this.peek("state", { tile, step }).value?.row;
    const size = this.peek("overview", {}).value?.page_sizes.steps;
    const trace = this.peek("tile", { tile }).value?.trace;
    if (row === undefined || size === undefined || !trace) {
      return LEFT_OUT;
    }
    const rows = trace.rows;
    const gap = rows !== trace.last + 1;
    const way = direction === "forward" ? 1 : -1;
    const isWanted = (start: LineStart): boolean =>
      isOfLine(start) && ((start.stop?.step ?? step) - step) * way > 0;
    for (let page = Math.floor(row / size); page >= 0 && page * size < rows; page += way) {
      const starts = this.peek("line_starts", { tile, page });
      if (starts.value === undefined) {
        return starts;
      }
      const found = starts.value.rows.filter(isWanted).at(way > 0 ? 0 : -1);
      if (found) {
        return { value: { stop: found.stop, gap } };
      }
    }
    return { value: { stop: null, gap } };
  }
}
