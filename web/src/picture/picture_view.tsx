// A picture that pans, zooms and can be clicked.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Picture } from "../protocol";
import { IconButton } from "../parts/controls";
import { useEnlarged } from "../parts/enlarged";
import { List } from "../parts/list";
import { useSize, type Size } from "../parts/size";
import { clamp, classes } from "../text";
import { describeCell } from "./colours";
import { decode, draw, type Camera, type Marks, type Point } from "./draw";
import { Legend } from "./legend";
import { CLICK_SLACK, zoomOf } from "./pointer";

const PADDING = 8;
const LARGEST_FITTED_CELL = 56;
const LARGEST_CELL = 120;

function fitted(picture: Picture, size: Size): Camera {
  const room = (side: number): number => Math.max(1, side - 2 * PADDING);
  const scale = Math.min(
    room(size.width) / picture.width,
    room(size.height) / picture.height,
    LARGEST_FITTED_CELL,
  );
  return {
    scale,
    x: (size.width - picture.width * scale) / 2,
    y: (size.height - picture.height * scale) / 2,
  };
}

/** The picture always covers the middle, so it cannot get lost. */
function kept({ x, y, scale }: Camera, picture: Picture, size: Size): Camera {
  return {
    scale,
    x: clamp(x, size.width / 2 - picture.width * scale, size.width / 2),
    y: clamp(y, size.height / 2 - picture.height * scale, size.height / 2),
  };
}

export function PictureView(props: {
  label: string;
  /** The moment that it is of, in words. */
  when?: string;
  picture: Picture;
  marks: Marks;
  nameOf: (cell: Point) => string;
  onPick: (cell: Point) => void;
}): JSX.Element {
  const { picture, marks } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const cells = useMemo(() => decode(picture), [picture]);
  // Until the user moves it, it fits the pane.
  const [moved, setMoved] = useState<Camera & { shape: string }>();
  const { isLarge, leave, button } = useEnlarged();
  const [hovered, setHovered] = useState<Point>();
  const press = useRef<{ at: Point; camera: Camera; isDrag: boolean }>();
  const shape = `${picture.width} ${picture.height} ${String(isLarge)}`;
  const whole = fitted(picture, size);
  const camera = moved?.shape === shape ? moved : whole;
  const moveTo = (next: Camera): void => setMoved({ ...kept(next, picture, size), shape });

  // A choice from elsewhere comes into view.
  const lastChosen = useRef("");
  useLayoutEffect(() => {
    const chosen = marks.chosen;
    const key = JSON.stringify(chosen ?? null);
    if (chosen && key !== lastChosen.current && camera !== whole) {
      const x = camera.x + (chosen.x + chosen.width / 2) * camera.scale;
      const y = camera.y + (chosen.y + chosen.height / 2) * camera.scale;
      if (x < 0 || y < 0 || x > size.width || y > size.height) {
        moveTo({ ...camera, x: camera.x - x + size.width / 2, y: camera.y - y + size.height / 2 });
      }
    }
    lastChosen.current = key;
  });
  // The marks are made anew for each rendering, but seldom change.
  const painted = useRef<unknown[]>([]);
  useEffect(() => {
    const paint = (): void => {
      if (canvas.current) {
        draw(canvas.current, cells, camera, marks);
      }
    };
    const { arrows, rings, ...shapes } = marks;
    const scene = [cells, arrows, rings, JSON.stringify([camera, size, shapes])];
    if (scene.some((part, index) => part !== painted.current[index])) {
      painted.current = scene;
      paint();
    }
    addEventListener("themechange", paint);
    return () => removeEventListener("themechange", paint);
  });

  const zoom = (factor: number, at: Point = { x: size.width / 2, y: size.height / 2 }): void => {
    const scale = Math.min(camera.scale * factor, LARGEST_CELL);
    const growth = scale / camera.scale;
    if (scale <= whole.scale) {
      setMoved(undefined);
    } else {
      moveTo({ scale, x: at.x - (at.x - camera.x) * growth, y: at.y - (at.y - camera.y) * growth });
    }
  };
  const pointOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });
  const cellAt = (at: Point): Point | undefined => {
    const x = Math.floor((at.x - camera.x) / camera.scale);
    const y = Math.floor((at.y - camera.y) / camera.scale);
    return x >= 0 && y >= 0 && x < picture.width && y < picture.height ? { x, y } : undefined;
  };
  const onPointerMove = (event: PointerEvent): void => {
    const at = pointOf(event);
    const start = press.current;
    setHovered(cellAt(at));
    if (start && (start.isDrag || Math.hypot(at.x - start.at.x, at.y - start.at.y) > CLICK_SLACK)) {
      start.isDrag = true;
      moveTo({
        ...start.camera,
        x: start.camera.x + at.x - start.at.x,
        y: start.camera.y + at.y - start.at.y,
      });
    }
  };
  const pick = (cell: Point): void => {
    leave();
    props.onPick(cell);
  };
  const onPointerUp = (event: PointerEvent): void => {
    const cell = cellAt(pointOf(event));
    if (press.current?.isDrag === false && cell) {
      pick(cell);
    }
    press.current = undefined;
  };
  const describe = (cell: Point): string => {
    const index = cell.y * picture.width + cell.x;
    return `${props.nameOf(cell)}: ${describeCell(picture, index, cells.codes[index] ?? 0)}`;
  };

  return (
    <div class={classes("picture", isLarge && "large")}>
      <div class="stage">
        <canvas
          ref={canvas}
          role="img"
          aria-label={props.label}
          onWheel={(event) => {
            event.preventDefault();
            zoom(zoomOf(event), pointOf(event));
          }}
          onPointerDown={(event) => {
            if (event.button === 0) {
              event.currentTarget.setPointerCapture(event.pointerId);
              press.current = { at: pointOf(event), camera, isDrag: false };
            }
          }}
          onPointerMove={onPointerMove}
          onPointerUp={onPointerUp}
          onPointerCancel={() => (press.current = undefined)}
          onPointerLeave={() => setHovered(undefined)}
        />
        {hovered && <output>{describe(hovered)}</output>}
      </div>
      <List class="picture-footer">
        <Legend
          cells={cells}
          hasRings={!!marks.rings?.length}
          nameOf={props.nameOf}
          onPick={pick}
        />
        <span class="tools">
          <span class="when grow">{props.when}</span>
          <IconButton icon="minus" title="Zoom out" onClick={() => zoom(1 / 2)} />
          <IconButton icon="plus" title="Zoom in" onClick={() => zoom(2)} />
          <IconButton icon="fit" title="Show all" onClick={() => setMoved(undefined)} />
          {button}
        </span>
      </List>
    </div>
  );
}
