// The chosen tile, and the controls that move through its steps.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";

import type { Direction } from "../protocol";
import { Field, IconButton } from "../parts/controls";
import { List } from "../parts/list";
import { Sentence } from "../parts/notice";
import { say } from "../parts/toast";
import { STRIDES, useStepper } from "../state/commands";
import { useFocus } from "../state/focus";
import { hasEnded } from "../state/moment";
import { atStep, jump, select } from "../state/selection";
import { classes, counted, grouped, tileName } from "../text";
import { TileLink } from "./outcome";

/** A tile's state at the end of the run, as seen from before it. */
const FATES = {
  finished: "will finish",
  faulted: "will fault",
  waiting: "will wait",
  running: "running",
};

function Pair(props: {
  label: string;
  title: string;
  hotkey: string;
  go: (direction: Direction) => void;
}): JSX.Element {
  const { label, title, hotkey, go } = props;
  return (
    <span class="pair">
      <IconButton
        icon="left"
        title={`${title}, backwards (Shift+${hotkey.toUpperCase()})`}
        onClick={() => go("backward")}
      />
      <span>{label}</span>
      <IconButton
        icon="right"
        title={`${title} (${hotkey.toUpperCase()})`}
        onClick={() => go("forward")}
      />
    </span>
  );
}

function Stepping(): JSX.Element | null {
  const { tile, step } = useFocus();
  const stepper = useStepper();
  // Back undoes a whole drag of the slider.
  const isDragging = useRef(false);
  const trace = tile.value?.trace;
  if (!tile.value || !trace) {
    return null;
  }
  const name = tileName(tile.value.tile);
  const goTo = (text: string): void => {
    const digits = text.replace(/[\s,_]/g, "");
    if (/^\d+$/.test(digits) && Number(digits) <= trace.last) {
      jump(atStep(name, Number(digits)));
    } else {
      say(`this tile has the steps ${grouped(trace.first)} to ${grouped(trace.last)}`);
    }
  };
  return (
    <>
      <List class="strides">
        {STRIDES.map(({ by, key, label, title }) => (
          <Pair
            label={label}
            title={title}
            hotkey={key}
            go={(direction) => stepper.move(by, direction)}
          />
        ))}
        <Pair
          label="This line"
          title="To an execution of the chosen line"
          hotkey="e"
          go={(direction) => stepper.findExecution(direction)}
        />
        <Pair
          label="Run"
          title="To a breakpoint or the watch"
          hotkey="c"
          go={(direction) => stepper.run(direction)}
        />
      </List>
      <input
        type="range"
        aria-label="Place in the trace"
        min={trace.first}
        max={trace.last}
        value={step}
        onInput={({ currentTarget }) => {
          const go = isDragging.current ? select : jump;
          isDragging.current = true;
          go(atStep(name, currentTarget.valueAsNumber));
        }}
        onChange={() => (isDragging.current = false)}
      />
      <span>
        <Field id="step" label="Step" value={String(step ?? "")} onEnter={goTo} />{" "}
        <span class="faint">of {trace.last}</span>
      </span>
    </>
  );
}

export function Toolbar(): JSX.Element | null {
  const { overview, selection, tile, whyNoSteps } = useFocus();
  const stepper = useStepper();
  const { grid } = overview;
  if (grid === null) {
    return null;
  }
  const goTo = (text: string): void => {
    const [, x, y] = (/^\D*(\d+)\D+(\d+)\D*$/.exec(text) ?? []).map(Number);
    if (x !== undefined && y !== undefined && x < grid.width && y < grid.height) {
      stepper.changeTile(() => `${x},${y}`);
    } else {
      say(`the tiles are 0,0 to ${grid.width - 1},${grid.height - 1}`);
    }
  };
  const trace = tile.value?.trace;
  const isOver = hasEnded(selection, trace) || (selection.step ?? 0) >= (trace?.final ?? 0);
  const wait = tile.value?.ending?.wait;
  return (
    <div
      class={classes("toolbar", tile.isStale && "outdated")}
      role="toolbar"
      aria-label="Stepping"
    >
      <Field id="tile" label="Tile" value={selection.tile ?? tileName(grid.start)} onEnter={goTo} />
      {tile.value?.state && (
        <span class={`tag ${tile.value.state}`}>
          {isOver ? tile.value.state : FATES[tile.value.state]}
          {wait && (
            <>
              {" "}
              for <TileLink tile={wait.for} />
            </>
          )}
        </span>
      )}
      {whyNoSteps === undefined ? (
        <Stepping />
      ) : (
        <>
          {tile.value?.instructions !== undefined && (
            <span>{counted(tile.value.instructions, "instruction")}</span>
          )}
          <span class="faint cut end" title={whyNoSteps}>
            <Sentence text={whyNoSteps} />
          </span>
        </>
      )}
    </div>
  );
}
