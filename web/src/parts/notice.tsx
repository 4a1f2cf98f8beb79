import type { ComponentChildren, JSX } from "preact";

import type { Latest } from "../data/hooks";
import { capitalised, classes, counted } from "../text";

/** A text with its `code` set apart. */
export function Quoting({ text }: { text: string }): JSX.Element {
  return (
    <>{text.split("`").map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>
  );
}

/** A message of the commands' kind. One that starts with a name keeps its case. */
export function Sentence({ text }: { text: string }): JSX.Element {
  const sentence = /^[a-z]+,? (?!is not)/.test(text) ? capitalised(text) : text;
  return <Quoting text={`${sentence}${/[.?]$/.test(text) ? "" : "."}`} />;
}

/** Fills a pane that has nothing else to show, and says why. */
export function Notice(props: {
  title: string;
  why?: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="notice">
      <strong>{props.title}</strong>
      {props.why !== undefined && (
        <p>
          <Sentence text={props.why} />
        </p>
      )}
      {props.children}
    </div>
  );
}

/** A line above or below what a pane shows. */
export function Remark({ text }: { text?: string | null }): JSX.Element | null {
  return text ? (
    <p class="remark">
      <Sentence text={text} />
    </p>
  ) : null;
}

/** It appears only if the wait is long enough to notice. */
export function Loading({ stepsRead }: { stepsRead?: number }): JSX.Element {
  return (
    <div class="notice loading">
      Loading… {stepsRead ? `${counted(stepsRead, "step")} read` : ""}
    </div>
  );
}

/** Stands in for an answer that has not come, or that was refused. */
export function Missing(props: {
  what: string;
  answer: Latest<unknown>;
  stepsRead?: number;
}): JSX.Element {
  return props.answer.isStale ? (
    <Loading stepsRead={props.stepsRead} />
  ) : (
    <Notice title={`Cannot show ${props.what}`} why={props.answer.error} />
  );
}

/** Veils what was the answer to an earlier question, if the wait for the next is long enough to notice. */
export function Veiled(props: { isStale: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <div class={classes("pane veiled", props.isStale && "stale")} aria-busy={props.isStale}>
      {props.children}
    </div>
  );
}
