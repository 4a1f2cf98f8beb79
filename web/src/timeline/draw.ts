// Draws the rows of the timeline that are in sight, under an axis of time.

import type { Passage, TileId } from "../protocol";
import { ROW_HEIGHT } from "../parts/scroller";
import { clearedContext } from "../picture/draw";
import { grouped } from "../text";
import { hasAllMessages, SHARE_STEPS, type Patch, type Stretch, type Times } from "./sheets";

export const WAIT_COLOUR = "#f0b13e70";
export const PATH_COLOUR = "#f0365a";

/** Black text can be read on each, and none is near the colour of waiting. */
const TASK_COLOURS = ["#7fa8f5", "#5fc9aa", "#c39bea", "#6cc6e3", "#a3c765", "#aab2c0"];

const BAR_TOP = 2;
const NARROWEST_LABEL = 36;
const NARROWEST_STEP = 6;
const LEAST_TICK_DISTANCE = 110;

export interface Scene {
  times: Times;
  /** The row at the top edge, with its fraction. */
  top: number;
  patches: Patch[];
  rowOf: (tile: TileId) => number | undefined;
  chosenRow?: number;
  moment?: number;
}

const taskNumbers = new Map<string, number>();

/** Tasks take the colours in the order in which they are first seen. */
export function taskColour(task = "main"): string {
  const number = taskNumbers.get(task) ?? taskNumbers.size;
  taskNumbers.set(task, number);
  return TASK_COLOURS[number % TASK_COLOURS.length] ?? "";
}

class Painter {
  private readonly style: CSSStyleDeclaration;
  private readonly width: number;
  private readonly height: number;
  /** In pixels for a unit of time. */
  private readonly scale: number;
  /** By the rows' places. A task is named again only after another. */
  private readonly lastLabels = new Map<number, string>();

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly scene: Scene,
  ) {
    this.style = getComputedStyle(context.canvas);
    this.width = context.canvas.clientWidth;
    this.height = context.canvas.clientHeight;
    this.scale = this.width / (scene.times.end - scene.times.first);
    context.font = `11px ${this.style.getPropertyValue("--sans")}`;
    context.textBaseline = "middle";
  }

  paint(): void {
    const { context, scene } = this;
    if (scene.chosenRow !== undefined) {
      context.fillStyle = this.style.getPropertyValue("--chosen");
      context.fillRect(0, this.yOf(scene.chosenRow), this.width, ROW_HEIGHT);
    }
    scene.patches.forEach((patch) => this.paintPatch(patch));
    this.partSteps();
    const messages = scene.patches.flatMap(({ sheet }) => sheet?.messages ?? []);
    this.paintArrows(hasAllMessages(scene.patches) ? messages : [], this.style.color, 0.8);
    this.paintArrows(
      scene.patches.flatMap(({ path }) => path?.passages ?? []),
      PATH_COLOUR,
      1.8,
    );
    this.paintAxis();
    if (scene.moment !== undefined) {
      context.fillStyle = this.style.getPropertyValue("--accent");
      context.fillRect(Math.min(this.xOf(scene.moment), this.width - 1) - 1, 0, 2, this.height);
    }
  }

  private xOf(time: number): number {
    return (time - this.scene.times.first) * this.scale;
  }

  /** The axis takes the room of one row. */
  private yOf(row: number): number {
    return Math.round((row + 1 - this.scene.top) * ROW_HEIGHT);
  }

  /** Returns the pixels of those times that are in the patch and in sight. */
  private pixelsOf(times: Times, patch: Patch): { x: number; width: number } {
    const x = Math.round(Math.max(0, this.xOf(Math.max(times.first, patch.first))));
    const end = Math.round(Math.min(this.width, this.xOf(Math.min(times.end, patch.end))));
    return { x, width: end - x };
  }

  private paintPatch(patch: Patch): void {
    patch.sheet?.rows.forEach((stretches, offset) => {
      const y = this.yOf(patch.firstRow + offset) + BAR_TOP;
      if (y < 0 || y > this.height) {
        return;
      }
      stretches.forEach((stretch) => this.paintStretch(stretch, patch, y));
      this.context.fillStyle = PATH_COLOUR;
      for (const times of patch.path?.rows[offset] ?? []) {
        const { x, width } = this.pixelsOf(times, patch);
        this.context.fillRect(x, y + SHARE_STEPS, Math.max(width, 0), 3);
      }
    });
  }

  private paintStretch(stretch: Stretch, patch: Patch, y: number): void {
    const { context } = this;
    const { work, waiting, task } = stretch;
    const { x, width } = this.pixelsOf(stretch, patch);
    if (width <= 0) {
      return;
    }
    context.fillStyle = WAIT_COLOUR;
    context.fillRect(x, y + SHARE_STEPS - work - waiting, width, waiting);
    context.fillStyle = taskColour(task);
    context.fillRect(x, y + SHARE_STEPS - work, width, work);
    const hasRoom = work === SHARE_STEPS && width > NARROWEST_LABEL && this.scale < NARROWEST_STEP;
    const isNew = task !== this.lastLabels.get(y);
    if (task && isNew && hasRoom && context.measureText(task).width < width - 6) {
      this.lastLabels.set(y, task);
      context.fillStyle = "#000";
      context.fillText(task, x + 3, y + SHARE_STEPS / 2 + 1);
    }
  }

  private partSteps(): void {
    const { first, end } = this.scene.times;
    this.context.fillStyle = this.style.backgroundColor;
    for (let time = Math.ceil(first); this.scale >= NARROWEST_STEP && time < end; ++time) {
      this.context.fillRect(Math.round(this.xOf(time)), 0, 1, this.height);
    }
  }

  /** An arrow to a tile that is far out of sight is a stub, since its whole line would hide the rest. */
  private paintArrows(passages: Passage[], colour: string, thickness: number): void {
    const { context, scene } = this;
    const isInSight = (y: number): boolean => y > 0 && y < this.height + ROW_HEIGHT;
    context.beginPath();
    for (const { from, from_time, to, to_time } of passages) {
      const [fromRow, toRow] = [scene.rowOf(from), scene.rowOf(to)];
      if (fromRow === undefined || toRow === undefined) {
        continue;
      }
      const start = { x: this.xOf(from_time + 0.5), y: this.yOf(fromRow) + ROW_HEIGHT / 2 };
      const tip = { x: this.xOf(to_time + 0.5), y: this.yOf(toRow) + ROW_HEIGHT / 2 };
      const stub = Math.sign(tip.y - start.y) * (ROW_HEIGHT / 2);
      if (!isInSight(start.y)) {
        Object.assign(start, { x: tip.x, y: tip.y - stub });
      } else if (!isInSight(tip.y)) {
        Object.assign(tip, { x: start.x, y: start.y + stub });
      }
      const angle = Math.atan2(tip.y - start.y, tip.x - start.x);
      context.moveTo(start.x, start.y);
      context.lineTo(tip.x, tip.y);
      for (const barb of [angle - 0.5, angle + 0.5]) {
        context.moveTo(tip.x, tip.y);
        context.lineTo(tip.x - 5 * Math.cos(barb), tip.y - 5 * Math.sin(barb));
      }
    }
    context.strokeStyle = colour;
    context.lineWidth = thickness;
    context.stroke();
  }

  private paintAxis(): void {
    const { context } = this;
    const { first, end } = this.scene.times;
    const least = Math.max(1, LEAST_TICK_DISTANCE / this.scale);
    const power = 10 ** Math.floor(Math.log10(least));
    const distance = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    context.fillStyle = this.style.backgroundColor;
    context.fillRect(0, 0, this.width, ROW_HEIGHT);
    context.fillStyle = this.style.getPropertyValue("--faint");
    for (let tick = Math.ceil(first / distance); tick * distance < end; ++tick) {
      const x = Math.round(this.xOf(tick * distance));
      const label = grouped(tick * distance);
      context.fillRect(x, 4, 1, ROW_HEIGHT - 5);
      if (x + 4 + context.measureText(label).width < this.width) {
        context.fillText(label, x + 4, ROW_HEIGHT / 2);
      }
    }
  }
}

export function drawTimeline(canvas: HTMLCanvasElement, scene: Scene): void {
  const context = clearedContext(canvas);
  if (context) {
    context.scale(devicePixelRatio, devicePixelRatio);
    new Painter(context, scene).paint();
  }
}
