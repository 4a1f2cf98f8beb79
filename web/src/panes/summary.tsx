// The chosen function's callers, callees, globals and loops, or a variable's readers and writers.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Gaps, Relation } from "../protocol";
import { useAnswer, type Latest } from "../data/hooks";
import { Menu } from "../parts/controls";
import { List } from "../parts/list";
import { Loading, Missing, Notice, Remark, Veiled } from "../parts/notice";
import { useFocus } from "../state/focus";
import { atSymbol, jump } from "../state/selection";
import { placeText, shortName } from "../text";
import { Loops } from "./loops";
import { Column, goToFunction, NO_VARIABLE } from "./relations";

function goToVariable({ id }: Relation): void {
  jump({ variable: id, users: undefined });
}

function Doubts({ gaps }: { gaps: Gaps }): JSX.Element {
  return (
    <>
      {gaps.incomplete.map((gap) => (
        <Remark text={`this may be incomplete: ${gap}`} />
      ))}
    </>
  );
}

function VariableSummary(): JSX.Element {
  const { selection, kernel } = useFocus();
  const named =
    selection.variable === undefined ? { name: selection.users } : { id: selection.variable };
  const users = useAnswer("users", kernel.value && { kernel: kernel.value.id, ...named });
  const answers = users.isStale ? undefined : users.value?.answers;
  return (
    <>
      <div class="options">
        <button class="link" onClick={() => jump(NO_VARIABLE)}>
          ‹ The chosen function
        </button>
      </div>
      {answers === undefined && <Missing what="its readers and writers" answer={users} />}
      <List class="scroller summary">
        {answers?.map((own) => (
          <>
            <p class="item verdict">
              <code class="name">{own.full_name}</code>{" "}
              <span class="place">{placeText({ file: own.file, line: own.line ?? 0 })}</span>{" "}
              <button
                class="link"
                onClick={() => jump({ tab: "memory", ...atSymbol(own.full_name) })}
              >
                Show it in Memory
              </button>
            </p>
            <div class="columns two">
              <Column title="Writers" relations={own.writers} onName={goToFunction} />
              <Column title="Readers" relations={own.readers} onName={goToFunction} />
            </div>
            <Doubts gaps={own} />
          </>
        ))}
      </List>
    </>
  );
}

/** Returns the summary's ids for the chosen function: several if the debug info does not tell which. */
function useFunctionIds(): Latest<string[]> {
  const { overview, kernel, chosen } = useFocus();
  const size = overview.page_sizes.code;
  const own = chosen.function;
  const page = own ? { kernel: kernel.value?.id, page: Math.floor(own.instruction / size) } : null;
  const { value, error, isStale } = useAnswer("function_ids", page);
  if (own === undefined || value === undefined || isStale) {
    return { error, isStale };
  }
  const positions = value.chains[own.instruction % size]?.[own.depth] ?? [];
  return { value: positions.flatMap((position) => value.ids[position] ?? []), isStale };
}

function FunctionSummary(): JSX.Element {
  const { kernel, chosen, isBusy } = useFocus();
  const frame = chosen.function?.frame;
  const ids = useFunctionIds();
  const candidates = ids.value ?? [];
  const [picked, setPicked] = useState("");
  const id = candidates.includes(picked) ? picked : candidates[0];
  const question = id === undefined ? null : { kernel: kernel.value?.id, id };
  const summary = useAnswer("relations", ids.isStale ? undefined : question);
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
  const own = summary.value;
  if (own === undefined) {
    const lack = `the summary does not have \`${frame.function ?? "this function"}\`; it may be from a system header, or compiled without the plugin`;
    const error = summary.error ?? ids.error ?? lack;
    return <Missing what="a summary" answer={{ ...summary, error }} />;
  }
  return (
    <Veiled isStale={summary.isStale || isBusy}>
      {candidates.length > 1 && (
        <div class="options">
          <Remark
            text={`the debug info does not tell which of ${candidates.length} functions this is`}
          />
          <Menu label="Function" value={own.id ?? ""} onChange={setPicked}>
            {candidates.map((each) => (
              <option value={each}>{each}</option>
            ))}
          </Menu>
        </div>
      )}
      <List class="scroller summary">
        <p class="verdict">
          <code class="name" title={own.full_name}>
            {shortName(own.full_name)}
          </code>{" "}
          <span class="place">{placeText({ file: own.file, line: own.line ?? 0 })}</span>
        </p>
        <div class="columns">
          <Column title="Callers" relations={own.callers} onName={goToFunction} />
          <Column title="Callees" relations={own.callees} onName={goToFunction} />
          <Column title="Reads" relations={own.reads} onName={goToVariable} />
          <Column title="Writes" relations={own.writes} onName={goToVariable} />
        </div>
        {own.has_loops && <Loops id={own.id} />}
        <Doubts gaps={own} />
      </List>
    </Veiled>
  );
}

export function SummaryPane(): JSX.Element {
  const { selection, kernel, whyNoKernel } = useFocus();
  if (kernel.value === undefined) {
    return <Missing what="a summary" answer={{ ...kernel, error: whyNoKernel }} />;
  }
  const isOfVariable = selection.variable !== undefined || selection.users !== undefined;
  return isOfVariable ? <VariableSummary /> : <FunctionSummary />;
}
