import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** The element that gets this scrolls into view when it becomes wanted. */
export function useRevealed<T extends HTMLElement>(isWanted: boolean): RefObject<T> {
  const element = useRef<T>(null);
  useLayoutEffect(() => {
    if (isWanted) {
      element.current?.scrollIntoView({ block: "nearest" });
    }
  }, [isWanted]);
  return element;
}
