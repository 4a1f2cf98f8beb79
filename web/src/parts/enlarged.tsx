import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import { IconButton } from "./controls";

export interface Enlarged {
  isLarge: boolean;
  leave: () => void;
  button: JSX.Element;
}

/** Lets a view fill the window, until its button or Escape is pressed. */
export function useEnlarged(): Enlarged {
  const [isLarge, setLarge] = useState(false);
  useLayoutEffect(() => {
    const listener = ({ key }: KeyboardEvent): void => {
      if (key === "Escape" && !document.querySelector("dialog[open]")) {
        setLarge(false);
      }
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
  const button = (
    <IconButton
      icon={isLarge ? "close" : "enlarge"}
      title={isLarge ? "Back to the pane (Escape)" : "Fill the window"}
      onClick={() => setLarge(!isLarge)}
    />
  );
  return { isLarge, leave: () => setLarge(false), button };
}
