// The timeline's picture, which pans, zooms and can be clicked.

import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { ROW_HEIGHT } from "../parts/scroller";
import { CLICK_SLACK, zoomOf } from "../picture/pointer";
import { percent } from "../text";
import { drawTimeline, type Scene } from "./draw";
import type { Times } from "./sheets";

export interface Spot {
  row: number;
  time: number;
}

function describeActivity({ patches }: Scene, { row, time }: Spot): string {
  const has = ({ first, end }: Times): boolean => first <= time && time < end;
  const patch = patches.find((each) => has(each) && each.sheet?.rows[row - each.firstRow]);
  const stretch = patch?.sheet?.rows[row - patch.firstRow]?.find(has);
  if (stretch === undefined) {
    return "";
  }
  const { work, waiting, task } = stretch;
  const working = task ? `works in ${task}` : "works";
  const path = patch?.path?.rows[row - patch.firstRow]?.some(has) ? ", on the critical path" : "";
  if (work === 0) {
    return waiting === 0 ? ": no steps" : ": waits";
  }
  const share = patch?.sheet?.waitingAt(row - patch.firstRow, time) ?? 0;
  return `: ${working}${share === 0 ? "" : `, and waits about ${percent(share, 1)}`}${path}`;
}

export function Chart(props: {
  canvas: RefObject<HTMLCanvasElement>;
  scene: Scene;
  /** Returns nothing for a spot beyond the rows. */
  nameOf: (spot: Spot) => string | undefined;
  onZoom: (factor: number, time: number) => void;
  onPan: (time: number, pixelsDown: number) => void;
  onPick: (spot: Spot) => void;
}): JSX.Element {
  const { canvas, scene } = props;
  const [pointer, setPointer] = useState<{ x: number; y: number }>();
  const press = useRef<{ x: number; y: number; isDrag: boolean }>();
  useLayoutEffect(() => {
    const paint = (): void => {
      if (canvas.current) {
        drawTimeline(canvas.current, scene);
      }
    };
    paint();
    addEventListener("themechange", paint);
    return () => removeEventListener("themechange", paint);
  }, [canvas, scene]);

  const { first, end } = scene.times;
  const lengthOf = (pixels: number): number =>
    (pixels * (end - first)) / (canvas.current?.clientWidth ?? 1);
  const spotAt = (x: number, y: number): Spot => ({
    row: y < ROW_HEIGHT ? (scene.chosenRow ?? -1) : Math.floor(scene.top + y / ROW_HEIGHT - 1),
    time: Math.max(0, Math.floor(first + lengthOf(x))),
  });
  const onPointerMove = ({ offsetX: x, offsetY: y }: PointerEvent): void => {
    const last = press.current;
    setPointer({ x, y });
    if (last && (last.isDrag || Math.hypot(x - last.x, y - last.y) > CLICK_SLACK)) {
      press.current = { x, y, isDrag: true };
      props.onPan(lengthOf(last.x - x), last.y - y);
    }
  };
  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      props.onPan(lengthOf(event.deltaX), 0);
    } else {
      props.onZoom(zoomOf(event), first + lengthOf(event.offsetX));
    }
  };
  const hovered = pointer && spotAt(pointer.x, pointer.y);
  const name = hovered && props.nameOf(hovered);
  return (
    <div class="stage">
      <canvas
        ref={canvas}
        role="img"
        aria-label="The timeline"
        onWheel={onWheel}
        onPointerDown={(event) => {
          if (event.button === 0) {
            event.currentTarget.setPointerCapture(event.pointerId);
            press.current = { x: event.offsetX, y: event.offsetY, isDrag: false };
          }
        }}
        onPointerMove={onPointerMove}
        onPointerUp={({ offsetX, offsetY }) => {
          if (press.current?.isDrag === false) {
            props.onPick(spotAt(offsetX, offsetY));
          }
          press.current = undefined;
        }}
        onPointerCancel={() => (press.current = undefined)}
        onPointerLeave={() => setPointer(undefined)}
      />
      {hovered && name && <output>{name + describeActivity(scene, hovered)}</output>}
    </div>
  );
}
