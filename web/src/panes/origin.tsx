// The way of a value, from where it was seen back to the instruction that made it.

import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";

import type { AskedValue, Hop, TileId } from "../protocol";
import { BackendContext, useAnswer, useProgress } from "../data/hooks";
import { describeError } from "../data/question";
import { List } from "../parts/list";
import { Missing, Notice, Remark, Sentence } from "../parts/notice";
import { useRevealed } from "../parts/revealed";
import { Assembly } from "../parts/syntax";
import { Operands } from "../parts/values";
import { useFocus } from "../state/focus";
import { goToFirstNan, parseOrigin } from "../state/origin";
import { atStep, jump } from "../state/selection";
import { showWatch } from "../state/stops";
import { classes, counted, ownFrame, placeText, tileName } from "../text";
import { Formula } from "./formula";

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
        class={classes(
          "row fitted step hop",
          isCurrent && "running chosen",
          isNewTile && "new-line",
        )}
        onClick={() => jump(atStep(tileName(hop.tile), hop.step))}
      >
        <span class="tile">{isNewTile && `(${tileName(hop.tile)})`}</span>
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

function describeAsked(asked?: AskedValue): string {
  const name = asked?.name ?? "the value";
  return asked?.text ? `${name} = ${asked.text}` : name;
}

export function OriginPane(): JSX.Element {
  const backend = useContext(BackendContext);
  const { overview, selection } = useFocus();
  const question = parseOrigin(selection.origin);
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
        <button class="action" onClick={() => goToFirstNan(backend)}>
          Follow the first NaN
        </button>
      </Notice>
    );
  }
  if (origin.isStale || origin.value === undefined) {
    return <Missing what="the origin" answer={origin} stepsRead={stepsRead} />;
  }
  const { hops, reason, skipped, asked } = origin.value;
  const place = asked?.place;
  const frame = question.frame ?? 0;
  const last = hops.at(-1);
  const runs = byLine(hops);
  return (
    <>
      <p class="verdict">
        <code>{question.nan ? "the first NaN" : describeAsked(asked)}</code>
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
        <Sentence text={reason} />{" "}
        {place && (
          <button
            class="link"
            onClick={() =>
              showWatch({
                place: place.expression,
                tile: tileName(place.tile),
                step: place.step,
                frame,
              })
            }
          >
            Watch it
          </button>
        )}
      </p>
      <List class="scroller" key={selection.origin}>
        {asked && <Formula question={question} asked={asked} />}
        <div class="rows">
          {skipped > 0 && <div class="row omitted">⋮ {counted(skipped, "later hop")}</div>}
          {runs.map((run, index) => (
            <HopRun
              hops={run}
              isNewTile={run.some((hop) => !isOnTileOf(hop, runs[index - 1]?.[0]))}
            />
          ))}
        </div>
      </List>
    </>
  );
}
