import type { ComponentChild, JSX, TargetedPointerEvent } from "preact";
import { useRef, useState } from "preact/hooks";

import { recall, remember } from "../state/storage";
import { clamp } from "../text";

const KEY_STEPS: Partial<Record<string, number>> = {
  ArrowLeft: -0.02,
  ArrowUp: -0.02,
  ArrowRight: 0.02,
  ArrowDown: 0.02,
};

/** Two parts with a divider that can be dragged. `share` is the first one's, until the user has moved it. */
export function Split(props: {
  name: string;
  way: "across" | "down";
  share: number;
  children: [ComponentChild, ComponentChild];
}): JSX.Element {
  const key = `divider-${props.name}`;
  const share = clamp(Number(recall(key)) || props.share, 0.1, 0.9);
  const [, setMoves] = useState(0);
  const whole = useRef<HTMLDivElement>(null);
  const isAcross = props.way === "across";
  const resize = (wanted: number): void => {
    remember(key, String(clamp(wanted, 0.1, 0.9)));
    setMoves((count) => count + 1);
  };
  const drag = (event: TargetedPointerEvent<HTMLElement>): void => {
    const box = whole.current?.getBoundingClientRect();
    if (box && event.currentTarget.hasPointerCapture(event.pointerId)) {
      resize(
        isAcross ? (event.clientX - box.left) / box.width : (event.clientY - box.top) / box.height,
      );
    }
  };
  return (
    <div ref={whole} class={`split ${props.way}`}>
      <div style={{ flexGrow: share }}>{props.children[0]}</div>
      <div
        role="separator"
        tabIndex={0}
        aria-label={`Divider: ${props.name}`}
        aria-orientation={isAcross ? "vertical" : "horizontal"}
        aria-valuenow={Math.round(share * 100)}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={drag}
        onKeyDown={(event) => resize(share + (KEY_STEPS[event.key] ?? 0))}
      />
      <div style={{ flexGrow: 1 - share }}>{props.children[1]}</div>
    </div>
  );
}
