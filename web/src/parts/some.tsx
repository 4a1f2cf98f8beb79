import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { counted } from "../text";

/** The first few of a list, and a button for the rest. */
export function Some(props: { most: number; noun: string; children: JSX.Element[] }): JSX.Element {
  const { most, noun, children } = props;
  const [isOpen, setOpen] = useState(false);
  return isOpen || children.length <= most + 1 ? (
    <>{children}</>
  ) : (
    <>
      {children.slice(0, most)}
      <span class="item">
        <button class="link more" onClick={() => setOpen(true)}>
          {counted(children.length - most, `more ${noun}`)}…
        </button>
      </span>
    </>
  );
}
