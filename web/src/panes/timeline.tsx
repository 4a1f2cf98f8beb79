// A row for each tile, with its work, its waits and its messages, and the critical path.

import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Overview, TileId } from "../protocol";
import { useAnswer, useProgress, type Latest } from "../data/hooks";
import { describeError, type Answers } from "../data/question";
import { IconButton } from "../parts/controls";
import { useEnlarged } from "../parts/enlarged";
import { List } from "../parts/list";
import { Missing, Notice } from "../parts/notice";
import { Scroller, useScrolling } from "../parts/scroller";
import { useSize } from "../parts/size";
import { Swatch } from "../picture/legend";
import { useStepper } from "../state/commands";
import { useFocus } from "../state/focus";
import { isAtEnd } from "../state/moment";
import { atStep, atTime, jump } from "../state/selection";
import { clamp, classes, grouped, range, tileName } from "../text";
import { Chart, type Spot } from "../timeline/chart";
import { PATH_COLOUR, taskColour, WAIT_COLOUR } from "../timeline/draw";
import { hasAllMessages, usePatches, type Patches, type Times } from "../timeline/sheets";

type Trace = NonNullable<Overview["trace"]>;

const SHORTEST_VIEW = 16;
const MOST_TASKS = 6;

/** The zoom stays while another tab is open. */
let lastTimes: Times | undefined;

/** Returns the times in sight, a function that zooms about a time, and one that pans. */
function useTimes(
  all: Times,
): [Times, (factor: number, about: number) => void, (by: number) => void] {
  const whole = all.end - all.first;
  const [times, setTimes] = useState(lastTimes ?? all);
  const show = (first: number, length: number): void => {
    const start = clamp(first, all.first, all.end - length);
    lastTimes = { first: start, end: Math.min(all.end, start + length) };
    setTimes(lastTimes);
  };
  const zoom = (factor: number, about: number): void => {
    const { first, end } = lastTimes ?? all;
    const length = Math.min(whole, Math.max((end - first) / factor, SHORTEST_VIEW));
    show(about - ((about - first) * length) / (end - first), length);
  };
  const pan = (by: number): void => {
    const { first, end } = lastTimes ?? all;
    show(first + by, end - first);
  };
  return [times, zoom, pan];
}

/** Says what the picture lacks. */
function describeLimits(
  { patches, error }: Patches,
  path: Latest<Answers["critical_path"]>,
): string {
  const isRough = patches.some(({ sheet }) => sheet?.isRough);
  return [
    error && `no finer picture: ${error}`,
    isRough && "approximate; zoom in for tasks and messages",
    !isRough && !hasAllMessages(patches) && "zoom in to see the messages",
    path.isStale && "finding the critical path…",
    path.error && `no critical path: ${path.error}`,
    path.value?.doubt && `the path stops early: ${path.value.doubt}`,
  ]
    .filter(Boolean)
    .join(" · ")
    .replaceAll("`", "");
}

function TimelineLegend({ patches }: Pick<Patches, "patches">): JSX.Element {
  const { has_time } = useFocus().overview;
  const tasks = new Set<string>();
  for (const stretches of patches.flatMap(({ sheet }) => sheet?.rows ?? [])) {
    stretches.forEach(({ task }) => task && tasks.add(task));
  }
  return (
    <div class="legend">
      {tasks.size === 0 && <Swatch colour={taskColour()} name="work" />}
      {[...tasks].slice(0, MOST_TASKS).map((task) => (
        <Swatch colour={taskColour(task)} name={task} />
      ))}
      {tasks.size > MOST_TASKS && <span>and {tasks.size - MOST_TASKS} more</span>}
      <Swatch colour={WAIT_COLOUR} name="waiting" />
      {has_time && <Swatch colour={PATH_COLOUR} name="critical path" />}
      <span>↘ message</span>
    </div>
  );
}

function Timeline({ tiles, trace }: { tiles: TileId[]; trace: Trace }): JSX.Element {
  const { overview, selection, state, tileName: chosen } = useFocus();
  const stepper = useStepper();
  const { isLarge, leave, button } = useEnlarged();
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width } = useSize(canvas);
  const rows = useMemo(() => new Map(tiles.map((tile, row) => [tileName(tile), row])), [tiles]);
  const chosenRow = rows.get(chosen ?? "");
  const scrolling = useScrolling(tiles.length, chosenRow);
  const [times, zoom, pan] = useTimes({ first: trace.start_time, end: trace.end_time });

  // The path may take long, so it is looked for only once there is a picture.
  const [hasPicture, setHasPicture] = useState(false);
  const pathQuestion = overview.has_time && hasPicture ? { brief: true } : null;
  const path = useAnswer("critical_path", pathQuestion);
  useProgress("critical_path", pathQuestion, path.isStale);
  const shown = usePatches({
    times,
    width,
    rows: scrolling,
    pageSize: overview.page_sizes.activity,
    topLevel: trace.top_level,
    hasPath: path.value !== undefined,
  });
  const hasAnySheet = shown.patches.some(({ sheet }) => sheet);
  useEffect(() => setHasPicture((had) => had || hasAnySheet), [hasAnySheet]);

  const ownTime = state.isStale ? undefined : (state.value?.time ?? state.value?.step);
  const moment = isAtEnd(selection) ? trace.end_time : (selection.time ?? ownTime);
  const isInSight = moment !== undefined && moment >= times.first && moment <= times.end;
  const centre = isInSight && !isAtEnd(selection) ? moment : (times.first + times.end) / 2;
  const unit = overview.has_time ? "time" : "step";
  const nameOf = ({ row, time }: Spot): string | undefined =>
    tiles[row] && `(${tileName(tiles[row])}) at ${unit} ${grouped(time)}`;
  const pick = ({ row, time }: Spot): void => {
    if (tiles[row]) {
      leave();
      scrolling.onPointerDown();
      jump((overview.has_time ? atTime : atStep)(tileName(tiles[row]), time));
    }
  };
  const limits = describeLimits(shown, path);
  return (
    <div class={classes("pane timeline", isLarge && "large")} aria-busy={shown.isLoading}>
      <div class="lanes">
        <div class="pane names">
          <span class="row faint">{unit}</span>
          <Scroller scrolling={scrolling}>
            {range(scrolling.first, scrolling.end).map((row) => {
              const name = tileName(tiles[row] ?? [0, 0]);
              return (
                <button
                  key={row}
                  class={classes("row fitted", row === chosenRow && "chosen")}
                  onClick={() => stepper.changeTile(() => name)}
                >
                  ({name})
                </button>
              );
            })}
          </Scroller>
        </div>
        <Chart
          canvas={canvas}
          scene={{
            times,
            top: scrolling.top,
            patches: shown.patches,
            rowOf: (tile) => rows.get(tileName(tile)),
            chosenRow,
            moment,
          }}
          nameOf={nameOf}
          onZoom={zoom}
          onPan={(time, pixelsDown) => {
            pan(time);
            scrolling.element.current?.scrollBy(0, pixelsDown);
          }}
          onPick={pick}
        />
      </div>
      <List class="picture-footer">
        <TimelineLegend patches={shown.patches} />
        <span class="when grow cut" title={limits}>
          {limits}
        </span>
        <IconButton
          icon="left"
          title="Earlier"
          onClick={() => pan((times.first - times.end) / 2)}
        />
        <IconButton icon="right" title="Later" onClick={() => pan((times.end - times.first) / 2)} />
        <IconButton icon="minus" title="Zoom out" onClick={() => zoom(1 / 4, centre)} />
        <IconButton icon="plus" title="Zoom in" onClick={() => zoom(4, centre)} />
        <IconButton icon="fit" title="Show all" onClick={() => zoom(0, 0)} />
        {button}
      </List>
    </div>
  );
}

export function TimelinePane(): JSX.Element {
  const { trace, why_no_trace } = useFocus().overview;
  const traced = useAnswer("traced_tiles", trace && {});
  if (trace === null) {
    return <Notice title="No trace" why={why_no_trace ? describeError(why_no_trace) : undefined} />;
  }
  return traced.value ? (
    <Timeline tiles={traced.value.tiles} trace={trace} />
  ) : (
    <Missing what="the timeline" answer={traced} />
  );
}
