// Draws a picture of up to millions of cells. The work goes by the canvas's pixels, not by the cells.

import type { Picture } from "../protocol";
import { fromBase64 } from "../data/question";
import { digitsFor, range, rounded } from "../text";
import { ALARM_COLOUR, alarmCode, NON_FINITE, paletteOf } from "./colours";

const MOST_ALARMS = 2000;

export interface Point {
  x: number;
  y: number;
}

/** Where the picture's corner is, and a cell's size, in CSS pixels. */
export interface Camera extends Point {
  scale: number;
}

export interface Cells {
  picture: Picture;
  codes: Uint8Array;
  palette: Uint8Array;
  alarms: number[];
}

export interface Marks {
  /** A rectangle of cells. */
  chosen?: Point & { width: number; height: number };
  /** For each cell 0, or 1 to 4 for an arrow to the north, east, south or west. */
  arrows?: Uint8Array;
  /** The indexes of cells to ring, however small they are. */
  rings?: number[];
  /** Cells to join, in order. */
  path?: Point[];
  /** Lines go between blocks of this many cells. */
  block?: Point;
}

export function decode(picture: Picture): Cells {
  const codes = fromBase64(picture.cells);
  const alarm = alarmCode(picture);
  const all: number[] = [];
  for (let index = codes.indexOf(alarm); index >= 0; index = codes.indexOf(alarm, index + 1)) {
    all.push(index);
  }
  // So many show by themselves.
  return {
    picture,
    codes,
    palette: paletteOf(picture),
    alarms: all.length > MOST_ALARMS ? [] : all,
  };
}

/** For each pixel along one side, its cell; -1 beyond the picture and in the gap between two cells. */
function cellsAlong(
  pixels: number,
  start: number,
  scale: number,
  count: number,
  gap: number,
): Int32Array {
  return Int32Array.from({ length: pixels }, (_, pixel) => {
    const cell = Math.floor((pixel + 0.5 - start) / scale);
    const isGap = Math.floor((pixel + 0.5 + gap - start) / scale) !== cell;
    return cell < 0 || cell >= count || isGap ? -1 : cell;
  });
}

function fillCells(
  context: CanvasRenderingContext2D,
  cells: Cells,
  camera: Camera,
  ratio: number,
): void {
  const { width, height } = context.canvas;
  const scale = camera.scale * ratio;
  const gap = camera.scale >= 12 ? Math.round(ratio) : 0;
  const columns = cellsAlong(width, camera.x * ratio, scale, cells.picture.width, gap);
  const rows = cellsAlong(height, camera.y * ratio, scale, cells.picture.height, gap);
  const image = context.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const colours = new Uint32Array(cells.palette.buffer);
  rows.forEach((row, y) => {
    if (row === rows[y - 1]) {
      pixels.copyWithin(y * width, (y - 1) * width, y * width);
      return;
    }
    for (let x = 0; row >= 0 && x < width; ++x) {
      const column = columns[x] ?? -1;
      if (column >= 0) {
        pixels[y * width + x] = colours[cells.codes[row * cells.picture.width + column] ?? 0] ?? 0;
      }
    }
  });
  context.putImageData(image, 0, 0);
}

class Painter {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly cells: Cells,
    private readonly camera: Camera,
  ) {}

  alarms(): void {
    const { width } = this.cells.picture;
    this.context.fillStyle = ALARM_COLOUR;
    for (const index of this.camera.scale < 4 ? this.cells.alarms : []) {
      const { x, y } = this.centreOf({ x: index % width, y: Math.floor(index / width) });
      this.context.fillRect(x - 2, y - 2, 4, 4);
    }
  }

  /** A cell that the path crosses gets none, since the path would cover some digits. */
  numbers(path: Point[]): void {
    const { picture, codes, palette } = this.cells;
    if (this.camera.scale < 40) {
      return;
    }
    const crossed = new Set(path.map(({ x, y }) => y * picture.width + x));
    this.context.font = "10px ui-monospace, monospace";
    this.context.textAlign = "center";
    this.context.textBaseline = "middle";
    this.forEachVisible((index, { x, y }) => {
      const code = codes[index] ?? 0;
      const number = picture.numbers?.[index];
      if (number !== undefined && code >= NON_FINITE && !crossed.has(index)) {
        this.context.fillStyle = (palette[4 * code + 1] ?? 0) > 150 ? "#000" : "#fff";
        this.context.fillText(
          rounded(number, digitsFor(picture.range)),
          x,
          y,
          this.camera.scale - 4,
        );
      }
    });
  }

  arrows(directions: Uint8Array): void {
    const { context } = this;
    const length = Math.min(this.camera.scale * 0.3, 14);
    if (this.camera.scale < 9) {
      return;
    }
    context.beginPath();
    this.forEachVisible((index, centre) => {
      const direction = directions[index] ?? 0;
      if (direction === 0) {
        return;
      }
      context.save();
      context.translate(centre.x, centre.y);
      context.rotate(((direction - 1) * Math.PI) / 2);
      // Two tiles that wait for each other get arrows that pass.
      context.translate(length / 3, -this.camera.scale * 0.15);
      context.moveTo(0, length);
      context.lineTo(0, -length);
      context.moveTo(-length / 2, -length / 2);
      context.lineTo(0, -length);
      context.lineTo(length / 2, -length / 2);
      context.restore();
    });
    this.stroke("#20242b", 1.5);
  }

  rings(indexes: number[]): void {
    const { width } = this.cells.picture;
    const side = Math.max(this.camera.scale - 4, 12);
    this.context.beginPath();
    for (const index of indexes) {
      const { x, y } = this.centreOf({ x: index % width, y: Math.floor(index / width) });
      this.context.roundRect(x - side / 2, y - side / 2, side, side, 4);
    }
    this.stroke(ALARM_COLOUR, 2.5);
  }

  blocks(block: Point, colour: string): void {
    const { camera, context } = this;
    const { width, height } = this.cells.picture;
    if (Math.min(block.x, block.y) * camera.scale < 12) {
      return;
    }
    context.beginPath();
    for (let x = block.x; x < width; x += block.x) {
      context.moveTo(camera.x + x * camera.scale, camera.y);
      context.lineTo(camera.x + x * camera.scale, camera.y + height * camera.scale);
    }
    for (let y = block.y; y < height; y += block.y) {
      context.moveTo(camera.x, camera.y + y * camera.scale);
      context.lineTo(camera.x + width * camera.scale, camera.y + y * camera.scale);
    }
    this.stroke(colour, camera.scale >= 12 ? 3 : 1);
  }

  /** Its end has a dot. */
  path(cells: Point[]): void {
    const points = cells.map((cell) => this.centreOf(cell));
    const last = points.at(-1);
    if (last === undefined) {
      return;
    }
    this.context.beginPath();
    points.forEach(({ x, y }) => this.context.lineTo(x, y));
    this.context.moveTo(last.x + 2, last.y);
    this.context.arc(last.x, last.y, 2, 0, 2 * Math.PI);
    this.stroke("#20242b", 5);
    this.stroke("#fff", 2.5);
  }

  chosen(box: NonNullable<Marks["chosen"]>, ink: string, ground: string): void {
    const { scale } = this.camera;
    const centre = this.centreOf({
      x: box.x + (box.width - 1) / 2,
      y: box.y + (box.height - 1) / 2,
    });
    const [width = 0, height = 0] = [box.width, box.height].map((side) =>
      Math.max(side * scale, 9),
    );
    this.context.beginPath();
    this.context.rect(centre.x - width / 2, centre.y - height / 2, width, height);
    this.stroke(ground, 4);
    this.stroke(ink, 2);
  }

  private stroke(colour: string, width: number): void {
    this.context.strokeStyle = colour;
    this.context.lineWidth = width;
    this.context.lineCap = "round";
    this.context.lineJoin = "round";
    this.context.stroke();
  }

  private centreOf(cell: Point): Point {
    const { x, y, scale } = this.camera;
    return { x: x + (cell.x + 0.5) * scale, y: y + (cell.y + 0.5) * scale };
  }

  private forEachVisible(visit: (index: number, centre: Point) => void): void {
    const { camera } = this;
    const { picture } = this.cells;
    const along = (start: number, pixels: number, count: number): number[] =>
      range(
        Math.max(0, Math.floor(-start / camera.scale)),
        Math.min(count, Math.ceil((pixels - start) / camera.scale)),
      );
    const columns = along(camera.x, this.context.canvas.clientWidth, picture.width);
    for (const y of along(camera.y, this.context.canvas.clientHeight, picture.height)) {
      for (const x of columns) {
        visit(y * picture.width + x, this.centreOf({ x, y }));
      }
    }
  }
}

/** Gives the canvas a pixel for each of the screen's. Returns nothing if it has no room. */
export function clearedContext(canvas: HTMLCanvasElement): CanvasRenderingContext2D | null {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  return canvas.width === 0 || canvas.height === 0 ? null : canvas.getContext("2d");
}

export function draw(canvas: HTMLCanvasElement, cells: Cells, camera: Camera, marks: Marks): void {
  const ratio = devicePixelRatio;
  const context = clearedContext(canvas);
  if (context === null) {
    return;
  }
  fillCells(context, cells, camera, ratio);
  context.scale(ratio, ratio);
  const style = getComputedStyle(canvas);
  const painter = new Painter(context, cells, camera);
  painter.alarms();
  painter.numbers(marks.path ?? []);
  if (marks.block) {
    painter.blocks(marks.block, style.backgroundColor);
  }
  if (marks.arrows) {
    painter.arrows(marks.arrows);
  }
  if (marks.chosen) {
    painter.chosen(marks.chosen, style.color, style.backgroundColor);
  }
  painter.rings(marks.rings ?? []);
  painter.path(marks.path ?? []);
}
