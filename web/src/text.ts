// Names, places and numbers, as the page shows them.

import type { Frame, Quantity, TileId, TileName, Variable } from "./protocol";

export function baseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

/** `heat.c:12` */
export function placeText({ file, line }: { file: string | null; line: number }): string {
  return line === 0 || !file ? baseName(file ?? "") : `${baseName(file)}:${line}`;
}

/** Answers spell a path as the kernel's list does. In a link that was typed, its end is enough. */
export function findFile(files: string[], path: string): number | undefined {
  const found = files.includes(path)
    ? files.indexOf(path)
    : files.findIndex((file) => file.endsWith(`/${path}`));
  return found >= 0 ? found : undefined;
}

/** `f32[4, 16]` */
export function typeText({ type, shape }: Variable): string {
  return shape.length === 0 ? type : `${type}[${shape.join(", ")}]`;
}

/** Returns the innermost frame that is not in Limn's own device headers. */
export function ownFrame<T extends Frame>(frames: T[]): T | undefined {
  return frames.find(({ file }) => file !== null && !file.includes("/limn/device/")) ?? frames[0];
}

export function tileName([x, y]: TileId): TileName {
  return `${x},${y}`;
}

export function parseTile(name: TileName): { x: number; y: number } {
  const [x = 0, y = 0] = name.split(",").map(Number);
  return { x, y };
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

const COMPACT = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/** In at most five characters. */
export function compact(count: number): string {
  return count < 100_000 ? String(count) : COMPACT.format(count);
}

const USUAL_DIGITS = 4;

export function rounded(quantity: Quantity, digits = USUAL_DIGITS): string {
  if (typeof quantity === "string" || (Number.isInteger(quantity) && Math.abs(quantity) < 1e12)) {
    return String(quantity);
  }
  const size = Math.abs(quantity);
  const near = Number(quantity.toPrecision(digits));
  return size < 1e-3 || size >= 1e7 ? near.toExponential() : String(near);
}

/** Returns how many digits tell apart the numbers within a range. */
export function digitsFor([lowest = 0, highest = 0]: number[] = []): number {
  const size = Math.max(Math.abs(lowest), Math.abs(highest));
  const shared = lowest < highest ? Math.log10(size / (highest - lowest)) : 0;
  return clamp(Math.ceil(shared) + 2, USUAL_DIGITS, 17);
}

export function percent(count: number, total: number): string {
  const share = (100 * count) / total;
  return share > 0 && share < 0.1 ? "<0.1%" : `${share.toFixed(share < 10 ? 1 : 0)}%`;
}

const LONGEST_NAME = 48;

/** Folds a long name's template arguments, the innermost first, until it is short. */
export function shortName(name: string): string {
  const whole = name.replaceAll("(anonymous namespace)", "…");
  let short = whole;
  for (let kept = 3; kept >= 0 && short.length > LONGEST_NAME; --kept) {
    let depth = 0;
    short = whole.replace(/operator\s*(?:<=>|[<>]{1,2}=?|->)|./gs, (piece) => {
      const outer = piece === ">" ? --depth : depth;
      depth += piece === "<" ? 1 : 0;
      if (outer > kept) {
        return "";
      }
      return piece === "<" && outer === kept ? "<…" : piece;
    });
  }
  return short;
}

export function isNonFinite(text: string): boolean {
  return /^-?(nan|inf)$/.test(text);
}

export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

export function range(first: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - first) }, (_, offset) => first + offset);
}

export function clamp(number: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(number, highest));
}
