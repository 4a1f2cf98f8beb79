// Whether each loop of a function is parallel: its clauses if it is, and else the reason.

import type { JSX } from "preact";

import type { Loop } from "../protocol";
import { useAnswer } from "../data/hooks";
import { Remark, Sentence } from "../parts/notice";
import { useFocus } from "../state/focus";
import { atLine, jump } from "../state/selection";
import { baseName, findFile, placeText } from "../text";

const VERDICTS = {
  yes: { text: "parallel", style: "finished" },
  no: { text: "not parallel", style: "faulted" },
  unknown: { text: "unknown", style: "waiting" },
};

function clausesOf({ clauses, collapse }: Loop): string {
  const { reduction, ...lists } = clauses;
  return [
    collapse > 1 && `collapse(${collapse})`,
    ...Object.entries(reduction).map(([sign, names]) => `reduction(${sign}:${names.join(", ")})`),
    ...Object.entries(lists).map(
      ([clause, names]) => names.length > 0 && `${clause}(${names.join(", ")})`,
    ),
  ]
    .filter(Boolean)
    .join(" ");
}

/** The summary may spell a path otherwise than the debug info does. */
function LineLink({ site }: { site: { file: string | null; line: number } }): JSX.Element {
  const files = useFocus().kernel.value?.files ?? [];
  const path = site.file ?? "";
  const file = files[findFile(files, path) ?? findFile(files, baseName(path)) ?? -1];
  return (
    <button
      class="link"
      disabled={file === undefined}
      onClick={() => jump(atLine(file ?? "", site.line))}
    >
      {placeText(site)}
    </button>
  );
}

function LoopVerdict({ loop }: { loop: Loop }): JSX.Element {
  const { text, style } = VERDICTS[loop.parallel ?? "unknown"];
  const notes = [
    ...loop.assumes.map((each) => `it assumes that ${each}`),
    ...loop.routines.map((each) => `\`${each}\` must be compiled for the device`),
    ...loop.deep_copy.map((each) => `\`${each}\` needs a deep copy`),
    ...loop.needs,
  ];
  return (
    <article style={{ marginLeft: `${2 * loop.depth}ch` }}>
      <p class="item">
        <LineLink site={loop} /> <span class={`tag ${style}`}>{text}</span>{" "}
        <code>{clausesOf(loop)}</code>
      </p>
      {loop.dependences.map(({ message, earlier, later }) => (
        <p class="item reason">
          <Sentence text={message} /> <LineLink site={earlier} /> <LineLink site={later} />
        </p>
      ))}
      {loop.reasons.map((doubt) => (
        <p class="item reason">
          <Sentence text={doubt.message} /> <LineLink site={doubt} />
        </p>
      ))}
      {notes.map((note) => (
        <p class="reason faint">
          <Sentence text={note} />
        </p>
      ))}
    </article>
  );
}

export function Loops({ id }: { id?: string }): JSX.Element {
  const { kernel } = useFocus();
  const { value, error, isStale } = useAnswer("loops", { kernel: kernel.value?.id, id });
  return (
    <section class="loops" aria-label="Loops">
      <h3>Loops</h3>
      {isStale ? (
        <p class="faint">Loading…</p>
      ) : (
        value?.loops.map((loop) => <LoopVerdict loop={loop} />)
      )}
      <Remark text={isStale ? undefined : error} />
    </section>
  );
}
