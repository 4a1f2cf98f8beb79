import type { JSX } from "preact";

import type { Counts, Frame, Step } from "../protocol";
import type { Question } from "../data/question";
import { showOrigin } from "../state/origin";
import { classes, compact, grouped, isNonFinite, placeText, shortName, tileName } from "../text";

/** A click shows where it came from, if there is a question to ask. */
export function ValueButton(props: {
  text: string;
  bits?: string | null;
  origin?: Question<"origin">;
  isMarked?: boolean;
}): JSX.Element {
  const { text, bits, origin } = props;
  const style = classes("value", isNonFinite(text) && "bad", props.isMarked && "marked");
  if (origin === undefined) {
    return <span class={style}>{text}</span>;
  }
  return (
    <button
      class={style}
      title={`${bits ? `${bits}. ` : ""}Where did this come from?`}
      onClick={(event) => {
        event.stopPropagation();
        showOrigin(origin);
      }}
    >
      {text}
    </button>
  );
}

/** What a step reads, and after an arrow what it writes. */
export function Operands({ step, marked }: { step: Step; marked?: number }): JSX.Element {
  const side = (isResult: boolean): JSX.Element[] =>
    step.operands
      .filter((operand) => operand.is_result === isResult)
      .map(({ name, value, text, index }) => (
        <span class="operand" key={index}>
          <span class="faint">{name}=</span>
          <ValueButton
            text={text}
            bits={value}
            isMarked={index === marked}
            origin={{ tile: tileName(step.tile), step: step.step, operand: index }}
          />{" "}
        </span>
      ));
  const results = step.fault ? [<span class="tag faulted">fault</span>] : side(true);
  const [reads, writes] = [false, true].map((isResult) =>
    step.operands
      .filter((operand) => operand.is_result === isResult)
      .map(({ name, text }) => `${name}=${text}`)
      .join(" "),
  );
  return (
    <span class="operands" title={writes ? `${reads} → ${writes}` : reads}>
      <span class="reads">{side(false)}</span>
      {results.length > 0 && (
        <span class="results">
          <span class="faint">→ </span>
          {results}
        </span>
      )}
    </span>
  );
}

/** `add math.h:25` */
export function FrameText({
  frame,
  fallback = "",
}: {
  frame?: Frame;
  fallback?: string;
}): JSX.Element {
  return (
    <span class="frame" title={frame && [frame.function, frame.file].join(" ")}>
      <span class="name">{shortName(frame?.function ?? fallback)}</span>{" "}
      <span class="place">{frame && placeText(frame)}</span>
    </span>
  );
}

/** How often something ran, on a bar that compares it with the most. */
export function Count({
  counts,
  index,
  noun,
}: {
  counts?: Counts;
  index: number;
  noun: string;
}): JSX.Element {
  const count = counts?.counts[index];
  if (counts === undefined || count === undefined) {
    return <span class="count" />;
  }
  return (
    <span
      class="count"
      title={`${grouped(count)} ${noun}`}
      style={{ "--share": count / counts.most }}
    >
      {compact(count)}
    </span>
  );
}
