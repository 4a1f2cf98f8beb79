// A list of the functions or the variables that something has to do with, each with its lines.

import type { JSX } from "preact";

import type { Relation, Relations } from "../protocol";
import { Some } from "../parts/some";
import { say } from "../parts/toast";
import { atLine, jump, type Selection } from "../state/selection";
import { placeText, shortName } from "../text";

const MOST_LINES = 6;

/** Lets the Summary pane show the chosen function again. */
export const NO_VARIABLE: Selection = { variable: undefined, users: undefined };

function goToLine({ source_file: file }: Relation, line: number): void {
  if (file === null) {
    say("no instruction is from that file");
  } else {
    jump(atLine(file, line));
  }
}

export function goToFunction({ full_name: name, home }: Relation): void {
  if (home) {
    jump({ ...atLine(home.file, home.line), ...NO_VARIABLE });
  } else {
    say(`there are no instructions of ${name}`);
  }
}

export function Column(props: {
  title: string;
  relations: Relations;
  onName: (row: Relation) => void;
}): JSX.Element {
  const { rows, count } = props.relations;
  const hasNamesake = (row: Relation): boolean =>
    rows.some((other) => other.id !== row.id && other.full_name === row.full_name);
  return (
    <section aria-label={props.title}>
      <h3>
        {props.title} <span class="faint">{count}</span>
      </h3>
      {rows.map((row) => (
        <p class="item" key={`${row.id} ${row.note}`}>
          <button class="link name" title={row.full_name} onClick={() => props.onName(row)}>
            {shortName(row.full_name)}
          </button>
          {row.home && hasNamesake(row) && <span class="faint">(of line {row.home.line})</span>}
          <Some most={MOST_LINES} noun="line">
            {row.lines.map((line) => (
              <button
                class="link faint"
                title={placeText({ file: row.source_file, line })}
                onClick={() => goToLine(row, line)}
              >
                :{line}
              </button>
            ))}
          </Some>
          {row.note !== "" && <span class="tag">{row.note}</span>}
        </p>
      ))}
      {count > rows.length && <p class="faint">and {count - rows.length} more</p>}
    </section>
  );
}
