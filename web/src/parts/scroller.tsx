// A list of any length, of which only the rows on screen exist.

import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { clamp } from "../text";
import { List } from "./list";
import { useSize } from "./size";

/** As `--row` in the style. */
export const ROW_HEIGHT = 20;

/** Browsers limit an element's height, so the scroll bar spans this many rows and moves on at its ends. */
const SPAN = 200_000;
const MARGIN = 1_000;
const SPARE_ROWS = 6;

/** For so long after a click the rows stay, so that a second click lands on the same one. */
const STILL_MILLISECONDS = 800;

export interface Scrolling {
  element: RefObject<HTMLDivElement>;
  /** The row at the top edge, with its fraction. */
  top: number;
  /** The rows to make. */
  first: number;
  end: number;
  /** The rows that the scroll bar spans. */
  base: number;
  span: number;
  onScroll: () => void;
  onPointerDown: () => void;
}

/** Whenever `wanted` or `list` changes, that row is brought into view. */
export function useScrolling(count: number, wanted?: number, list = ""): Scrolling {
  const element = useRef<HTMLDivElement>(null);
  const visible = useSize(element).height / ROW_HEIGHT;
  const place = useRef({ base: 0, top: 0, isApplied: true });
  const revealed = useRef("");
  const pressedAt = useRef(-Infinity);
  const [, setScrolls] = useState(0);

  const moveTo = (row: number): void => {
    const top = clamp(row, 0, count - visible);
    place.current = {
      top,
      base: clamp(Math.floor(top) - SPAN / 2, 0, count - SPAN),
      isApplied: false,
    };
  };
  const wish = `${list} ${wanted}`;
  if (wanted !== undefined && wanted < count && visible > 0 && wish !== revealed.current) {
    revealed.current = wish;
    const { top } = place.current;
    const edge = Math.min(2, Math.floor(visible / 4));
    const nearest = clamp(top, wanted + 1 + edge - visible, wanted - edge);
    const isNear = Math.abs(nearest - top) <= 2;
    const isInSight = wanted > top - 1 && wanted < top + visible;
    if (!isInSight || performance.now() - pressedAt.current > STILL_MILLISECONDS) {
      moveTo(isNear ? nearest : wanted - Math.floor(visible / 2));
    }
  } else if (place.current.top > 0 && place.current.top >= count) {
    moveTo(0);
  }
  useLayoutEffect(() => {
    const { top, base, isApplied } = place.current;
    if (!isApplied && element.current !== null) {
      element.current.scrollTop = (top - base) * ROW_HEIGHT;
      place.current.isApplied = true;
    }
  });

  const onScroll = (): void => {
    const { base } = place.current;
    const top = base + (element.current?.scrollTop ?? 0) / ROW_HEIGHT;
    place.current.top = top;
    if ((base > 0 && top < base + MARGIN) || (base + SPAN < count && top > base + SPAN - MARGIN)) {
      moveTo(top);
    }
    setScrolls((scrolls) => scrolls + 1);
  };
  const { top, base } = place.current;
  return {
    element,
    top,
    first: Math.max(0, Math.floor(top) - SPARE_ROWS),
    end: Math.min(count, Math.ceil(top + visible) + SPARE_ROWS),
    base,
    span: Math.min(count, SPAN),
    onScroll,
    onPointerDown: () => (pressedAt.current = performance.now()),
  };
}

export function Scroller(props: {
  scrolling: Scrolling;
  onLeave?: () => void;
  children: ComponentChildren;
}): JSX.Element {
  const { element, first, base, span, onScroll, onPointerDown } = props.scrolling;
  return (
    <List
      class="scroller"
      element={element}
      onScroll={onScroll}
      onPointerDown={onPointerDown}
      onMouseLeave={props.onLeave}
    >
      <div
        class="rows"
        style={{ height: span * ROW_HEIGHT, paddingTop: (first - base) * ROW_HEIGHT }}
      >
        {props.children}
      </div>
    </List>
  );
}
