// The watched place with each write to it, and the breakpoints.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Write } from "../protocol";
import { useAnswer, useProgress } from "../data/hooks";
import { Field, IconButton, Pager } from "../parts/controls";
import { List } from "../parts/list";
import { Missing, Notice, Remark, Veiled } from "../parts/notice";
import { useRevealed } from "../parts/revealed";
import { say } from "../parts/toast";
import { useFocus } from "../state/focus";
import { atLine, atStep, jump, select } from "../state/selection";
import { breakpointsOf, showWatch, toggleBreakpoint, watchOf, type Watch } from "../state/stops";
import { classes, isNonFinite, ownFrame, placeText, tileName } from "../text";

function WriteRow({ write, isNearest }: { write: Write; isNearest: boolean }): JSX.Element {
  const { step, tileName: chosen } = useFocus();
  const tile = tileName(write.tile);
  const isCurrent = tile === chosen && step === write.step;
  const row = useRevealed<HTMLButtonElement>(isNearest);
  const frame = ownFrame(write.frames);
  const value = String(write.new ?? "?");
  return (
    <button
      ref={row}
      class={classes("row step write", isCurrent && "running", isNearest && "chosen")}
      onClick={() => jump(atStep(tile, write.step))}
    >
      <span class="number">{write.step}</span>
      <span class="place cut">{frame?.file ? placeText(frame) : write.addr}</span>
      <span>
        {write.name} = <span class={classes("value", isNonFinite(value) && "bad")}>{value}</span>
      </span>
      <span class="faint">was {String(write.old ?? "not known")}</span>
      {!write.is_certain && <span class="tag">perhaps</span>}
    </button>
  );
}

/** The list follows the moment, and marks the last write up to it. */
function Writes({ watch }: { watch: Watch }): JSX.Element {
  const { overview, tileName: chosen, step } = useFocus();
  const size = overview.page_sizes.writes;
  const now = chosen === watch.tile ? step : undefined;
  const question = { place: watch.place, tiles: watch.tile, step: watch.step, frame: watch.frame };
  const pages = useAnswer("write_pages", question);
  const stepsRead = useProgress("write_pages", question, pages.isStale);
  const [turned, setTurned] = useState<{ page: number; at?: number }>();
  const nearest = pages.value?.first_steps.findLastIndex((first) => first <= (now ?? 0)) ?? 0;
  const page = turned && turned.at === now ? turned.page : Math.max(nearest, 0);
  const writes = useAnswer("writes", pages.value && { ...question, skip: page * size, top: size });
  if (pages.value === undefined || writes.value === undefined) {
    return (
      <Missing what="the writes" answer={pages.value ? writes : pages} stepsRead={stepsRead} />
    );
  }
  const { count, doubts } = pages.value;
  const { rows } = writes.value;
  const last = page === nearest ? rows.findLast((write) => write.step <= (now ?? -1)) : undefined;
  return (
    <Veiled isStale={writes.isStale}>
      {doubts.map((doubt) => (
        <Remark text={doubt} />
      ))}
      {count === 0 && <Notice title={`No step writes ${watch.place}`} />}
      <List class="scroller" role="region" label="Writes" key={rows[0]?.step}>
        <div class="rows">
          {rows.map((write) => (
            <WriteRow write={write} isNearest={write === last} />
          ))}
        </div>
      </List>
      <div class="options">
        <Pager
          noun="writes"
          page={page}
          size={size}
          count={count}
          onChange={(next) => setTurned({ page: next, at: now })}
        />
      </div>
    </Veiled>
  );
}

export function WatchPane(): JSX.Element {
  const { selection, tileName: tile, step, frame, whyNoSteps } = useFocus();
  const watch = watchOf(selection);
  const clear = (): void => select({ watch: undefined });
  const enter = (text: string): void => {
    if (text.trim() === "") {
      clear();
    } else if (tile === undefined || step === undefined) {
      say(whyNoSteps ?? "the tile's step is not known yet");
    } else {
      showWatch({ place: text.trim(), tile, step, frame: Math.max(frame, 0) });
    }
  };
  return (
    <>
      <div class="options">
        <Field
          id="watch"
          label="Watch"
          value={watch?.place ?? ""}
          placeholder="such as c[1][2]"
          onEnter={enter}
        />
        {watch && (
          <span class="pager faint">
            on tile ({watch.tile})
            <IconButton icon="close" title="Stop watching" onClick={clear} />
          </span>
        )}
        {breakpointsOf(selection).map(({ file, line }) => (
          <span class="pair breakpoint">
            <button class="link" onClick={() => jump(atLine(file, line))}>
              {placeText({ file, line })}
            </button>
            <IconButton
              icon="close"
              title="Clear the breakpoint"
              onClick={() => toggleBreakpoint(file, line)}
            />
          </span>
        ))}
      </div>
      {watch ? (
        <Writes key={selection.watch} watch={watch} />
      ) : (
        <Notice
          title="Who writes a value?"
          why="type a variable or an element, to list its writes. A click on a line's number sets a breakpoint, and Run stops at both"
        />
      )}
    </>
  );
}
