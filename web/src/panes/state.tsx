// The call stack, the local variables and the registers, just before the step.

import type { JSX } from "preact";

import type { State } from "../protocol";
import { Pane } from "../parts/controls";
import { List } from "../parts/list";
import { Missing, Remark, Veiled } from "../parts/notice";
import { Assembly } from "../parts/syntax";
import { FrameText, Operands, ValueButton } from "../parts/values";
import { useFocus } from "../state/focus";
import { hasEnded } from "../state/moment";
import { FOLLOW_STEP, select } from "../state/selection";
import { classes, counted, tileName } from "../text";
import { Locals } from "./locals";

function Stack({ state, chosen }: { state: State; chosen: number }): JSX.Element {
  return (
    <section aria-label="Call stack">
      <h3>Call stack</h3>
      {state.stack.map((frame, index) => (
        <button
          class={classes("row fitted", index === chosen && "chosen")}
          onClick={() => select({ ...FOLLOW_STEP, frame: index })}
        >
          <FrameText frame={frame} fallback={frame.addr} />
          {frame.inlined && (
            <span class="faint end" title="Inlined into the frame below">
              ↴
            </span>
          )}
        </button>
      ))}
      {state.depth > state.stack.length && (
        <p class="faint">and {counted(state.depth - state.stack.length, "more frame")}</p>
      )}
    </section>
  );
}

function Registers({ state }: { state: State }): JSX.Element {
  const used = new Set(state.operands.map(({ name }) => name));
  const registers = Object.entries(state.register_texts);
  return (
    <section class="wide" aria-label="Registers">
      <h3>Registers</h3>
      {registers.length === 0 && <p class="faint">The trace gives none here</p>}
      <div class="registers">
        {registers.map(([name, value]) => (
          <p key={name} class={classes("item", used.has(name) && "linked")}>
            <span class="faint">{name}</span>
            <ValueButton
              text={value}
              bits={state.registers[name]}
              origin={{ tile: tileName(state.tile), step: state.step, register: name }}
            />
          </p>
        ))}
      </div>
    </section>
  );
}

export function StatePane(): JSX.Element {
  const { overview, selection, tile, state, frame, ending, whyNoSteps } = useFocus();
  const shown = state.value;
  const time = shown?.time ?? null;
  const notes = shown
    ? [
        `(${tileName(shown.tile)}) before step ${shown.step}`,
        time !== null && `time ${time}`,
        shown.task_name,
      ]
    : [];
  const isLater =
    overview.has_time && selection.time !== undefined && time !== null && time > selection.time;
  const hasEndedEarlier = selection.time !== undefined && hasEnded(selection, tile.value?.trace);
  return (
    <Pane name="State" bar={<span class="faint cut">{notes.filter(Boolean).join(" · ")}</span>}>
      <Veiled isStale={shown !== undefined && state.isStale}>
        {isLater && !state.isStale && (
          <Remark text={`this is the tile's next step after time ${selection.time}`} />
        )}
        {shown && hasEndedEarlier && !ending && (
          <Remark text={`the tile's steps end before time ${selection.time}`} />
        )}
        {shown && ending && (
          <Remark
            text={
              ending.wait
                ? "this is the last step that was traced; the tile waits after it"
                : "this is the last step that was traced; the tile stopped later"
            }
          />
        )}
        {shown ? (
          <List class="scroller state">
            <p class="item wide current" aria-label="Operands">
              <Assembly text={shown.asm ?? shown.addr} /> <Operands step={shown} />
            </p>
            <Stack state={shown} chosen={frame} />
            <Locals state={shown} frame={frame} />
            <Registers state={shown} />
          </List>
        ) : (
          <Missing what="the state" answer={{ ...state, error: whyNoSteps ?? state.error }} />
        )}
      </Veiled>
    </Pane>
  );
}
