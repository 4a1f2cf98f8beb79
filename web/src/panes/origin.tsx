// The way of a value, from where it was seen back to the instruction that made it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Hop, TileId } from "../protocol";
import { useAnswer, useProgress } from "../data/hooks";
import { describeError } from "../data/question";
import { Loading, Notice, Remark, Sentence } from "../parts/notice";
import { useRevealed } from "../parts/revealed";
import { Assembly } from "../parts/syntax";
import { Operands } from "../parts/values";
import { useFocus } from "../state/focus";
import { atStep, jump } from "../state/selection";
import { parseOrigin, showFirstNan } from "../state/stepper";
import { classes, counted, ownFrame, placeText, tileName } from "../text";

function placeOf(hop: Hop): string {
  const frame = ownFrame(hop.frames);
  return frame?.file ? placeText(frame) : hop.addr;
}

/** The routine that makes the value, and the user's line if the step is in a library. */
function callText(hop: Hop): string {
  const caller = ownFrame(hop.caller?.frames ?? []);
  return [
    hop.call && `${hop.text} comes from ${hop.call}`,
    caller && `called from ${placeText(caller)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function isOnTileOf(hop: Hop, other?: { tile: TileId }): boolean {
  return other !== undefined && tileName(other.tile) === tileName(hop.tile);
}

/** Hops in a row on one tile and one line, as an unrolled loop makes them. */
function byLine(hops: Hop[]): Hop[][] {
  const runs: Hop[][] = [];
  for (const hop of hops) {
    const run = runs.at(-1);
    const before = run?.at(-1);
    if (before && isOnTileOf(hop, before) && placeOf(before) === placeOf(hop) && !before.caveat) {
      run?.push(hop);
    } else {
      runs.push([hop]);
    }
  }
  return runs;
}

function HopRow({ hop, isNewTile }: { hop: Hop; isNewTile: boolean }): JSX.Element {
  const { state } = useFocus();
  const isCurrent = isOnTileOf(hop, state.value) && state.value?.step === hop.step;
  const row = useRevealed<HTMLDivElement>(isCurrent);
  return (
    <>
      <div
        ref={row}
        class={classes("row step hop", isCurrent && "running chosen", isNewTile && "new-line")}
        onClick={() => jump(atStep(tileName(hop.tile), hop.step))}
      >
        <span class="tile">({tileName(hop.tile)})</span>
        <span class="number">{hop.step}</span>
        <span class="place cut" title={hop.line_text}>
          {placeOf(hop)}
        </span>
        <Assembly text={hop.asm ?? ""} />
        <Operands step={hop} marked={hop.operand} />
      </div>
      <Remark text={callText(hop)} />
      <Remark text={hop.caveat} />
      {hop.omitted_after !== undefined && (
        <div class="row omitted">
          ⋮ {counted(hop.omitted_after, "more step")} through the same instructions
        </div>
      )}
    </>
  );
}

/** The middle of a long one is folded. */
function HopRun({ hops, isNewTile }: { hops: Hop[]; isNewTile: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(hops.length <= 3);
  const rows = hops.map((hop, index) => (
    <HopRow key={index} hop={hop} isNewTile={isNewTile && index === 0} />
  ));
  const hidden = hops.slice(1, -1).reduce((count, hop) => count + 1 + (hop.omitted_after ?? 0), 0);
  return isOpen ? (
    <>{rows}</>
  ) : (
    <>
      {rows[0]}
      <button class="row omitted" onClick={() => setOpen(true)}>
        ⋮ show {counted(hidden, "more step")} on this line
      </button>
      {rows.at(-1)}
    </>
  );
}

export function OriginPane(): JSX.Element {
  const { overview, selection } = useFocus();
  const { label, question } = parseOrigin(selection.origin);
  const origin = useAnswer("origin", question);
  const stepsRead = useProgress("origin", question, origin.isStale);
  if (overview.why_no_trace !== null) {
    return (
      <Notice title="No trace to follow values in" why={describeError(overview.why_no_trace)} />
    );
  }
  if (question === null) {
    return (
      <Notice
        title="Where did a value come from?"
        why="click an operand, a variable, a register, a printed value or a cell of memory"
      >
        <button class="action" onClick={showFirstNan}>
          Follow the first NaN
        </button>
      </Notice>
    );
  }
  if (origin.isStale || origin.value === undefined) {
    return origin.isStale ? (
      <Loading progress={stepsRead ? `${counted(stepsRead, "step")} read` : undefined} />
    ) : (
      <Notice title={`Cannot follow ${label}`} why={origin.error} />
    );
  }
  const { hops, reason, skipped } = origin.value;
  const last = hops.at(-1);
  const runs = byLine(hops);
  return (
    <>
      <p class="verdict">
        <code>{label}</code>
        {last ? (
          <>
            {" goes back to "}
            <button class="link" onClick={() => jump(atStep(tileName(last.tile), last.step))}>
              {placeOf(last)} on tile ({tileName(last.tile)}), step {last.step}
            </button>
            {". "}
          </>
        ) : (
          ": "
        )}
        <Sentence text={reason} />
      </p>
      <div class="scroller" key={selection.origin}>
        <div class="rows">
          {skipped > 0 && <div class="row omitted">⋮ {counted(skipped, "later hop")}</div>}
          {runs.map((run, index) => (
            <HopRun
              hops={run}
              isNewTile={run.some((hop) => !isOnTileOf(hop, runs[index - 1]?.[0]))}
            />
          ))}
        </div>
      </div>
    </>
  );
}
