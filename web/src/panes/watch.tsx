// The watched place with each write to it, and the breakpoints.

import type { JSX } from "preact";

import type { Write } from "../protocol";
import { useAnswer, useProgress } from "../data/hooks";
import { Field, IconButton } from "../parts/controls";
import { List } from "../parts/list";
import { Missing, Notice, Remark } from "../parts/notice";
import { useRevealed } from "../parts/revealed";
import { say } from "../parts/toast";
import { useFocus } from "../state/focus";
import { atLine, atStep, jump, select } from "../state/selection";
import { breakpointsOf, showWatch, toggleBreakpoint, watchOf, type Watch } from "../state/stops";
import { classes, grouped, isNonFinite, ownFrame, placeText, tileName } from "../text";

const PAGE_SIZE = 200;

function WriteRow({ write }: { write: Write }): JSX.Element {
  const { step, tileName: chosen } = useFocus();
  const tile = tileName(write.tile);
  const isCurrent = tile === chosen && step === write.step;
  const row = useRevealed<HTMLButtonElement>(isCurrent);
  const frame = ownFrame(write.frames);
  const value = String(write.new ?? "?");
  return (
    <button
      ref={row}
      class={classes("row step write", isCurrent && "running chosen")}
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

function Writes({ watch }: { watch: Watch }): JSX.Element {
  const { write_page: page = 0 } = useFocus().selection;
  const { place, tile, step, frame } = watch;
  const skip = page * PAGE_SIZE;
  const question = { place, tiles: tile, step, frame, skip, top: PAGE_SIZE };
  const writes = useAnswer("writes", question);
  const stepsRead = useProgress("writes", question, writes.isStale);
  if (writes.isStale || writes.value === undefined) {
    return <Missing what="the writes" answer={writes} stepsRead={stepsRead} />;
  }
  const { rows, has_more, doubts } = writes.value;
  const turn = (by: number): void => select({ write_page: page + by });
  return (
    <>
      {doubts.map((doubt) => (
        <Remark text={doubt} />
      ))}
      {rows.length === 0 && page === 0 && <Notice title={`No step writes ${place}`} />}
      <List class="scroller" role="region" label="Writes" key={page}>
        <div class="rows">
          {rows.map((write) => (
            <WriteRow write={write} />
          ))}
        </div>
      </List>
      {(page > 0 || has_more) && (
        <span class="options pager">
          <IconButton
            icon="left"
            title="Earlier writes"
            disabled={page === 0}
            onClick={() => turn(-1)}
          />
          writes {grouped(skip + 1)}–{grouped(skip + rows.length)}
          {has_more && " of more"}
          <IconButton
            icon="right"
            title="Later writes"
            disabled={!has_more}
            onClick={() => turn(1)}
          />
        </span>
      )}
    </>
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
        <Writes watch={watch} />
      ) : (
        <Notice
          title="Who writes a value?"
          why="type a variable or an element, to list its writes. A click on a line's number sets a breakpoint, and Run stops at both"
        />
      )}
    </>
  );
}
