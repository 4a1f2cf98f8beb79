import type { Answers, Route } from "../answers";
import { keyOf, pairsOf, parseResult, type Backend, type Question, type Result } from "./question";

/** In characters. It is enough to step back and forth without asking again. */
const CACHE_SIZE = 4_000_000;

export class ServerBackend implements Backend {
  /** The oldest first. */
  private readonly cache = new Map<string, { result: Result<unknown>; size: number }>();
  private readonly pending = new Map<string, Promise<Result<unknown>>>();
  private size = 0;

  peek<R extends Route>(route: R, question: Question): Result<Answers[R]> | undefined {
    return this.cache.get(keyOf(route, question))?.result as Result<Answers[R]> | undefined;
  }

  async ask<R extends Route>(route: R, question: Question): Promise<Result<Answers[R]>> {
    const known = this.peek(route, question);
    if (known !== undefined) {
      return known;
    }
    const key = keyOf(route, question);
    let answer = this.pending.get(key);
    if (answer === undefined) {
      const query = new URLSearchParams(pairsOf(question)).toString();
      answer = this.load(key, `api/${route}?${query}`).finally(() => this.pending.delete(key));
      this.pending.set(key, answer);
    }
    return (await answer) as Result<Answers[R]>;
  }

  private async load(key: string, address: string): Promise<Result<unknown>> {
    try {
      const text = await (await fetch(address)).text();
      const result = parseResult(text);
      this.keep(key, result, text.length);
      return result;
    } catch {
      return { error: "the server does not answer; is `limn view` still running?" };
    }
  }

  private keep(key: string, result: Result<unknown>, size: number): void {
    this.size += size;
    for (const [oldKey, old] of this.cache) {
      if (this.size <= CACHE_SIZE) {
        break;
      }
      this.size -= old.size;
      this.cache.delete(oldKey);
    }
    this.cache.set(key, { result, size });
  }
}
