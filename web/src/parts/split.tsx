import type { ComponentChild, JSX, TargetedPointerEvent } from "preact";
import { useRef, useState } from "preact/hooks";

import { clamp } from "../text";

const KEY_STEPS: Partial<Record<string, number>> = {
  ArrowLeft: -0.02,
  ArrowUp: -0.02,
  ArrowRight: 0.02,
  ArrowDown: 0.02,
};

/** Two parts with a divider that can be dragged. `share` is the first one's, at the start. */
export function Split(props: {
  way: "across" | "down";
  share: number;
  children: [ComponentChild, ComponentChild];
}): JSX.Element {
  const [share, setShare] = useState(props.share);
  const whole = useRef<HTMLDivElement>(null);
  const isAcross = props.way === "across";
  const resize = (wanted: number): void => setShare(clamp(wanted, 0.1, 0.9));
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
        aria-orientation={isAcross ? "vertical" : "horizontal"}
        aria-valuenow={Math.round(share * 100)}
        onPointerDown={(event) => {
          event.preventDefault();
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={drag}
        onKeyDown={({ key }) => resize(share + (KEY_STEPS[key] ?? 0))}
      />
      <div style={{ flexGrow: 1 - share }}>{props.children[1]}</div>
    </div>
  );
}
