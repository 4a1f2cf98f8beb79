import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import {
  keyOf,
  type Answers,
  type Backend,
  type Question,
  type Result,
  type Route,
} from "./question";
import { ServerBackend } from "./server";

export const BackendContext = createContext<Backend>(new ServerBackend());

type Results<R extends Route> = (Result<Answers[R]> | undefined)[];

/**
 * Asks for those that are not at hand. While it waits it asks nothing more, so that dragging a slider
 * leaves no queue of stale questions behind.
 */
export function useResults<R extends Route>(
  route: R,
  questions: Question<R>[],
  onArrival?: (result: Result<Answers[R]>) => void,
): Results<R> {
  const backend = useContext(BackendContext);
  const held = useRef(new Map<string, Result<Answers[R]> | undefined>());
  const isWaiting = useRef(false);
  const [, setArrivals] = useState(0);
  held.current = new Map(
    questions.map((question) => {
      const key = keyOf(route, question);
      return [key, held.current.get(key) ?? backend.peek(route, question)];
    }),
  );
  const results = questions.map((question) => held.current.get(keyOf(route, question)));
  useLayoutEffect(() => {
    const missing = questions.filter((_, index) => results[index] === undefined);
    if (isWaiting.current || missing.length === 0) {
      return;
    }
    isWaiting.current = true;
    const receive = async (question: Question<R>): Promise<void> => {
      const result = await backend.ask(route, question);
      held.current.set(keyOf(route, question), result);
      onArrival?.(result);
    };
    void Promise.all(missing.map(receive)).then(() => {
      isWaiting.current = false;
      setArrivals((count) => count + 1);
    });
  });
  return results;
}

export interface Latest<T> {
  value?: T;
  error?: string;
  /** It is the answer to an earlier question, or there is none yet. */
  isStale: boolean;
}

/**
 * The last answer stays until the next has come, so that nothing flickers. A question that is not
 * known yet is undefined, and one that does not apply is null.
 */
export function useAnswer<R extends Route>(
  route: R,
  question: Question<R> | null | undefined,
): Latest<Answers[R]> {
  const last = useRef<Result<Answers[R]>>();
  const [result] = useResults(route, question ? [question] : [], (arrived) => {
    last.current = arrived;
  });
  last.current = question === null ? undefined : (result ?? last.current);
  return { ...last.current, isStale: question !== null && result === undefined };
}

const PROGRESS_MILLISECONDS = 500;

/**
 * Returns how many steps the server has read for a question that may take long. The question is
 * cancelled when it changes, or when its pane closes.
 */
export function useProgress<R extends Route>(
  route: R,
  question: Question<R> | null,
  isOpen: boolean,
): number | undefined {
  const backend = useContext(BackendContext);
  const [progress, setProgress] = useState<{ json: string; steps?: number }>();
  const json = JSON.stringify(isOpen ? question : null);
  useEffect(() => {
    const asked = JSON.parse(json) as Question<R> | null;
    if (asked === null) {
      return undefined;
    }
    const timer = setInterval(() => {
      void backend.progress?.(route, asked).then((steps) => setProgress({ json, steps }));
    }, PROGRESS_MILLISECONDS);
    return () => {
      clearInterval(timer);
      backend.abandon?.(route, asked);
    };
  }, [backend, route, json]);
  return progress?.json === json ? progress.steps : undefined;
}

export interface Pages<T> {
  /** The page that has this item. */
  at(index: number): T | undefined;
  error?: string;
}

/** The pages that have the items from `first` up to `end`. */
export function usePages<R extends Route>(
  route: R,
  question: Question<R> | null | undefined,
  { first, end }: { first: number; end: number },
  pageSize: number,
): Pages<Answers[R]> {
  const firstPage = Math.floor(first / pageSize);
  const count = question && end > first ? Math.ceil(end / pageSize) - firstPage : 0;
  const results = useResults(
    route,
    Array.from({ length: count }, (_, offset) => ({ ...question, page: firstPage + offset })),
  );
  return {
    at: (index) => results[Math.floor(index / pageSize) - firstPage]?.value,
    error: results.find((result) => result?.error !== undefined)?.error,
  };
}
