import type { JSX } from "preact";

import type { Step, Tile } from "../protocol";
import { usePages } from "../data/hooks";
import { Loading, Notice, Remark, Veiled } from "../parts/notice";
import { Scroller, useScrolling } from "../parts/scroller";
import { Assembly } from "../parts/syntax";
import { Operands } from "../parts/values";
import { useFocus } from "../state/focus";
import { atStep, select } from "../state/selection";
import { classes, ownFrame, placeText, range, tileName } from "../text";

function placeOf(step?: Step): string {
  const frame = ownFrame(step?.frames ?? []);
  return frame?.file ? placeText(frame) : (frame?.function ?? "");
}

function Steps({ tile, trace }: { tile: string; trace: NonNullable<Tile["trace"]> }): JSX.Element {
  const { overview, state, step: wanted, tile: about } = useFocus();
  const isPartial = (about.value?.instructions ?? 0) > trace.rows;
  const size = overview.page_sizes.steps;
  const current = state.value && tileName(state.value.tile) === tile ? state.value : undefined;
  // Where no step is left out, the rows need not wait for the state.
  const hasAllSteps = trace.rows === trace.last + 1;
  const scrolling = useScrolling(trace.rows, hasAllSteps ? wanted : current?.row, tile);
  const pages = usePages("steps", { tile }, scrolling, size);
  const stepAt = (row: number): Step | undefined => pages.at(row)?.rows[row % size];
  const drawRow = (row: number): JSX.Element => {
    const step = stepAt(row);
    if (step === undefined) {
      return <div key={row} class="row" />;
    }
    const before = stepAt(row - 1);
    const isNewTask = before !== undefined && before.task_name !== step.task_name;
    const isNewLine = placeOf(before) !== placeOf(step);
    const notes = [
      step.follows_gap && "after a gap",
      step.trap && "trap",
      isNewTask && step.task_name,
    ];
    return (
      <div
        key={row}
        data-step={step.step}
        class={classes(
          "row fitted step",
          step.step === current?.step && "running chosen",
          isNewLine && "new-line",
        )}
        onClick={() => select(atStep(tile, step.step))}
      >
        <span class="number" style={{ minWidth: `${String(trace.last).length + 3}ch` }}>
          {step.step}
        </span>
        {overview.trace?.is_imported && step.asm !== null && (
          <span class="address">{step.addr}</span>
        )}
        <span class="place cut" title={`${placeOf(step)} ${step.line_text}`}>
          {(isNewLine || step.step === current?.step || row === Math.ceil(scrolling.top)) &&
            placeOf(step)}
        </span>
        <Assembly text={step.asm ?? step.addr} />
        <Operands step={step} />
        {notes.map((note) => note && <span class="tag">{note}</span>)}
      </div>
    );
  };
  return (
    <>
      {isPartial && !overview.is_cut_short && (
        <Remark text="only some functions were traced, so the others have no steps and no counts" />
      )}
      <Scroller scrolling={scrolling}>
        {range(scrolling.first, scrolling.end).map(drawRow)}
      </Scroller>
      <Remark text={pages.error && `some of these steps are missing: ${pages.error}`} />
    </>
  );
}

export function TracePane(): JSX.Element {
  const { tile, whyNoSteps } = useFocus();
  if (whyNoSteps !== undefined) {
    return <Notice title="Cannot show the steps" why={whyNoSteps} />;
  }
  return tile.value?.trace ? (
    <Veiled isStale={tile.isStale}>
      <Steps tile={tileName(tile.value.tile)} trace={tile.value.trace} />
    </Veiled>
  ) : (
    <Loading />
  );
}
