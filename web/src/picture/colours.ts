// The colours of a picture's cells. src/query/picture.h has the codes.

import type { Picture } from "../protocol";
import { digitsFor, rounded } from "../text";

export const ABSENT = 0;
export const UNKNOWN = 1;
export const NON_FINITE = 2;
export const FIRST_SHADE = 3;
const LAST_SHADE = 255;

export const ALARM_COLOUR = "#f0365a";
export const UNKNOWN_COLOUR = "#8b929c";

/** From dark to light, with no red, so that it survives colour blindness and an alarm stands out. */
export const SCALE = ["#27275e", "#2c5a96", "#1f9099", "#62c473", "#f3e65a"];

const KERNEL_COLOURS = [
  "#5b8def",
  "#f2a54a",
  "#4cb99a",
  "#b07be0",
  "#e57fa8",
  "#8fb64b",
  "#53b7d8",
  "#c59a6d",
];

const STATE_COLOURS = new Map([
  ["finished", "#6dbb93"],
  ["faulted", ALARM_COLOUR],
  ["waiting", "#f0b13e"],
  ["running", "#5b8def"],
]);

type Rgb = number[];

function parse(colour: string): Rgb {
  return [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16));
}

function shadeAt(part: number): Rgb {
  const place = part * (SCALE.length - 1);
  const [low = [], high = low] = SCALE.slice(Math.floor(place)).map(parse);
  return low.map((channel, index) =>
    Math.round(channel + ((high[index] ?? 0) - channel) * (place % 1)),
  );
}

export function categoryColour(name: string, index: number): string {
  return STATE_COLOURS.get(name) ?? KERNEL_COLOURS[index % KERNEL_COLOURS.length] ?? UNKNOWN_COLOUR;
}

/** Red, green, blue and opacity for each code. */
export function paletteOf(picture: Picture): Uint8Array {
  const palette = new Uint8Array(4 * (LAST_SHADE + 1));
  palette.set([...parse(UNKNOWN_COLOUR), 36], 4 * ABSENT);
  palette.set([...parse(UNKNOWN_COLOUR), 150], 4 * UNKNOWN);
  palette.set([...parse(ALARM_COLOUR), 255], 4 * NON_FINITE);
  for (let shade = 0; shade <= LAST_SHADE - FIRST_SHADE; ++shade) {
    const colour = picture.legend
      ? parse(categoryColour(picture.legend[shade] ?? "", shade))
      : shadeAt(shade / (LAST_SHADE - FIRST_SHADE));
    palette.set([...colour, 255], 4 * (FIRST_SHADE + shade));
  }
  return palette;
}

/** That of the cells which must show however small they are. */
export function alarmCode(picture: Picture): number {
  const faulted = picture.legend?.indexOf("faulted") ?? -1;
  return faulted >= 0 ? FIRST_SHADE + faulted : NON_FINITE;
}

/** A large picture has no numbers, so there it is told by the shade. */
export function describeCell(picture: Picture, index: number, code: number): string {
  if (code === ABSENT || code === UNKNOWN) {
    return code === ABSENT ? "none" : "not known";
  }
  const digits = digitsFor(picture.range);
  const number = picture.numbers?.[index];
  if (picture.legend || number !== undefined) {
    return picture.legend?.[code - FIRST_SHADE] ?? rounded(number ?? 0, digits);
  }
  const [lowest, highest] = picture.range ?? [0, 0];
  const part = (code - FIRST_SHADE) / (LAST_SHADE - FIRST_SHADE);
  const about = lowest === highest ? "" : "about ";
  return code === NON_FINITE
    ? "NaN or infinite"
    : about + rounded(lowest * (1 - part) + highest * part, digits);
}
