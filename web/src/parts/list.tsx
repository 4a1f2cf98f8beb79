// A list is one stop for Tab. Within it the arrow keys go between its rows, and along a row.

import type { AriaRole, ComponentChildren, JSX, RefObject } from "preact";
import { useRef } from "preact/hooks";

import { clamp } from "../text";

/** A `.row` can be chosen as a whole. Of the others, only their buttons can. */
const ROWS = ".row, .item, tr";
const CURRENT = '.chosen, [aria-selected="true"]';

const MOVES: Partial<Record<string, { down: number; across: number }>> = {
  ArrowUp: { down: -1, across: 0 },
  ArrowDown: { down: 1, across: 0 },
  ArrowLeft: { down: 0, across: -1 },
  ArrowRight: { down: 0, across: 1 },
};

// After a click the arrow keys stay the page's, and go on stepping.
let hasTabbed = false;
addEventListener("pointerdown", () => (hasTabbed = false), true);
addEventListener("keydown", ({ key }) => (hasTabbed ||= key === "Tab"), true);

function stopsByRow(list: HTMLElement): HTMLElement[][] {
  const rows = [...list.querySelectorAll<HTMLElement>(ROWS)];
  return (rows.length > 0 ? rows : [list])
    .map((row) => [
      ...(row.matches(".row") ? [row] : []),
      ...row.querySelectorAll<HTMLElement>("button:enabled"),
    ])
    .filter((stops) => stops.length > 0);
}

function focusOn(stop?: HTMLElement): void {
  if (stop && stop.tabIndex < 0) {
    stop.tabIndex = -1;
  }
  stop?.focus();
}

/** Goes to the chosen row if it is in sight, and else to the first that is. */
function enter(list: HTMLElement): void {
  const { top, bottom } = list.getBoundingClientRect();
  const inSight = stopsByRow(list)
    .flat()
    .filter((stop) => {
      const box = stop.getBoundingClientRect();
      return box.top >= top - 1 && box.top < bottom;
    });
  focusOn(inSight.find((stop) => stop.matches(CURRENT)) ?? inSight[0] ?? list);
}

function move(list: HTMLElement, from: HTMLElement, down: number, across: number): void {
  const rows = stopsByRow(list);
  const row = rows.findIndex((stops) => stops.includes(from));
  const stops = rows[clamp(row + down, 0, rows.length - 1)] ?? [];
  focusOn(stops[clamp((rows[row]?.indexOf(from) ?? 0) + across, 0, stops.length - 1)]);
}

/**
 * Tab only ever lands on one of two empty elements around the list, which pass the focus in. To
 * leave, the focus is put on one of them just before the browser moves it on.
 */
export function List(props: {
  class: string;
  label?: string;
  role?: AriaRole;
  element?: RefObject<HTMLDivElement>;
  onScroll?: () => void;
  onPointerDown?: () => void;
  onMouseLeave?: () => void;
  children: ComponentChildren;
}): JSX.Element {
  const own = useRef<HTMLDivElement>(null);
  const { element = own, label, ...attributes } = props;
  const onKeyDown = (event: KeyboardEvent): void => {
    const list = element.current;
    const { key, shiftKey, target } = event;
    if (list === null || !(target instanceof HTMLElement)) {
      return;
    }
    const step = shiftKey || event.altKey || event.metaKey ? undefined : MOVES[key];
    if (key === "Tab") {
      const edge = shiftKey ? list.previousElementSibling : list.nextElementSibling;
      (edge as HTMLElement).focus();
    } else if (key === "Enter" && target.matches("div.row")) {
      target.click();
    } else if (key === "Escape") {
      target.blur();
    } else if (step && hasTabbed) {
      event.preventDefault();
      event.stopPropagation();
      move(list, target, step.down, step.across);
    }
  };
  const onEdgeFocus = ({ relatedTarget }: FocusEvent): void => {
    if (element.current && !element.current.contains(relatedTarget as Node | null)) {
      enter(element.current);
    }
  };
  const edge = (): JSX.Element => <span class="edge-of-list" tabIndex={0} onFocus={onEdgeFocus} />;
  return (
    <>
      {edge()}
      <div {...attributes} ref={element} aria-label={label} tabIndex={-1} onKeyDown={onKeyDown} />
      {edge()}
    </>
  );
}
