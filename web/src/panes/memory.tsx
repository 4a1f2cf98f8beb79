import type { JSX } from "preact";

import type { Variable } from "../protocol";
import { describeError } from "../data/question";
import { Menu, Switch } from "../parts/controls";
import { List } from "../parts/list";
import { Missing, Notice, Remark } from "../parts/notice";
import { useFocus } from "../state/focus";
import { useMemoryChoice } from "../state/memory";
import { atSymbol, jump, select } from "../state/selection";
import { classes, typeText } from "../text";
import { HeatMap, MemoryTable } from "./memory_values";

function showUsers(name: string): void {
  jump({ tab: "summary", users: name, variable: undefined });
}

function Declarations({
  variables,
  chosen,
}: {
  variables: Variable[];
  chosen?: string;
}): JSX.Element {
  return (
    <List class="scroller">
      <table class="declarations">
        {variables.map((each) => (
          <tr
            class={classes(each.name === chosen && "chosen")}
            ref={(row) => {
              if (each.name === chosen) {
                row?.scrollIntoView({ block: "nearest" });
              }
            }}
          >
            <td>
              <button
                class="link"
                title="Who reads and writes it?"
                onClick={() => showUsers(each.name)}
              >
                {each.name}
              </button>
            </td>
            <td>{typeText(each)}</td>
            <td class="faint">{each.addr ?? (each.is_register && "register")}</td>
          </tr>
        ))}
      </table>
    </List>
  );
}

export function MemoryPane(): JSX.Element {
  const { overview, selection, kernel, whyNoKernel } = useFocus();
  const memory = useMemoryChoice();
  const { symbols, name, variable } = memory;
  if (symbols.value === undefined) {
    const isStale = symbols.isStale || kernel.isStale;
    return <Missing what="the memory" answer={{ isStale, error: symbols.error ?? whyNoKernel }} />;
  }
  const { rows, count, why_no_values: lack } = symbols.value;
  const whyNoValues = lack && describeError(lack);
  if (name === undefined) {
    return (
      <Notice title="No variables" why={whyNoValues ?? "there is no global or static variable"} />
    );
  }
  if (whyNoValues !== null) {
    const which =
      count > rows.length ? `the first ${rows.length} declarations` : "the declarations";
    return (
      <>
        <Remark text={`only ${which} are known, without values: ${whyNoValues}`} />
        <Declarations variables={rows} chosen={selection.symbol} />
      </>
    );
  }
  const scope = selection.scope ?? "tile";
  const show = selection.show ?? "table";
  const end = overview.report || overview.why_no_trace === null ? "At the end" : "Before a run";
  return (
    <>
      <div class="options">
        <Menu label="Variable" value={name} onChange={(symbol) => select(atSymbol(symbol))}>
          {variable === undefined && <option value={name}>{name}</option>}
          {rows.map((each) => (
            <option value={each.name}>
              {each.name}: {typeText(each)}
            </option>
          ))}
        </Menu>
        <Switch
          label="Whose memory"
          value={scope}
          choices={[
            { value: "tile", title: "This tile" },
            { value: "grid", title: "Whole grid" },
          ]}
          onChange={(value) => select({ ...atSymbol(name), scope: value })}
        />
        <Switch
          label="Shown as"
          value={show}
          choices={[
            { value: "table", title: "Table" },
            { value: "heat", title: "Heat map" },
          ]}
          onChange={(value) => select({ show: value })}
        />
        <Switch
          label="When"
          value={memory.isAtEnd ? "end" : "step"}
          choices={[
            { value: "step", title: "At this step", whyNot: memory.whyNoStep },
            { value: "end", title: end },
          ]}
          onChange={(moment) => select({ moment })}
        />
        <button class="link" onClick={() => showUsers(name)}>
          Readers and writers
        </button>
      </div>
      {show === "table" ? (
        <MemoryTable
          key={`${name} ${scope} ${variable && typeText(variable)}`}
          question={memory.ask(scope)}
          when={memory.when}
        />
      ) : (
        <HeatMap question={memory.ask(scope)} when={memory.when} />
      )}
    </>
  );
}
