// The chosen function's callers, callees and globals.

import type { JSX } from "preact";

import type { Relation, Relations } from "../answers";
import { useAnswer } from "../data/hooks";
import { Loading, Notice, Remark } from "../parts/notice";
import { say } from "../parts/toast";
import { useFocus } from "../state/focus";
import { atLine, jump } from "../state/selection";
import { findFile, placeText } from "../text";

const MOST_LINES = 6;

function Column(props: {
  title: string;
  relations: Relations;
  onName: (row: Relation) => void;
}): JSX.Element {
  const { kernel } = useFocus();
  const { rows, count } = props.relations;
  const goTo = (file: string, line: number): void => {
    if (findFile(kernel.value?.files ?? [], file) === undefined) {
      say(`no instruction is from ${file}`);
    } else {
      jump(atLine(file, line));
    }
  };
  return (
    <section aria-label={props.title}>
      <h3>
        {props.title} <span class="faint">{count}</span>
      </h3>
      {rows.map((row) => (
        <p>
          <button class="link name" onClick={() => props.onName(row)}>
            {row.name}
          </button>
          {row.home && rows.some((other) => other !== row && other.name === row.name) && (
            <span class="faint">(of line {row.home.line})</span>
          )}
          {row.lines.slice(0, MOST_LINES).map((line) => (
            <button
              class="link faint"
              title={placeText({ file: row.file, line })}
              onClick={() => goTo(row.file, line)}
            >
              :{line}
            </button>
          ))}
          {row.note !== "" && <span class="tag">{row.note}</span>}
        </p>
      ))}
      {count > rows.length && <p class="faint">and {count - rows.length} more</p>}
    </section>
  );
}

function goToFunction({ name, home }: Relation): void {
  if (home) {
    jump(atLine(home.file, home.line));
  } else {
    say(`this kernel has no instructions of ${name}`);
  }
}

function goToVariable({ name }: Relation): void {
  jump({ tab: "memory", symbol: name });
}

export function SummaryPane(): JSX.Element {
  const { kernel, chosen, isBusy } = useFocus();
  const frame = chosen.function;
  const id = kernel.value?.id;
  const summary = useAnswer(
    "summary",
    frame ? { kernel: id, function: frame.function, file: frame.file } : null,
  );
  if (frame === undefined) {
    return isBusy ? (
      <Loading />
    ) : (
      <Notice
        title="No function"
        why={
          kernel.value?.files.length
            ? "choose an instruction that has a source, or a line that has instructions"
            : "functions are found by their source, and this code has none"
        }
      />
    );
  }
  // Of overloads, it is the last that starts above the line.
  const all = summary.value?.functions.toSorted((left, right) => left.line - right.line) ?? [];
  const own = all.findLast(({ line }) => line <= frame.line) ?? all[0];
  if (own === undefined) {
    return summary.isStale ? <Loading /> : <Notice title="No summary" why={summary.error} />;
  }
  return (
    <div class="scroller summary">
      <p class="verdict">
        <code class="name">{own.name}</code>{" "}
        <span class="place">{placeText({ file: frame.file, line: own.line })}</span>
      </p>
      <div class="columns">
        <Column title="Callers" relations={own.callers} onName={goToFunction} />
        <Column title="Callees" relations={own.callees} onName={goToFunction} />
        <Column title="Reads" relations={own.reads} onName={goToVariable} />
        <Column title="Writes" relations={own.writes} onName={goToVariable} />
      </div>
      {own.gaps.map((gap) => (
        <Remark text={`this may be incomplete: ${gap}`} />
      ))}
    </div>
  );
}
