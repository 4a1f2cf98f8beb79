import { useLayoutEffect } from "preact/hooks";

import type { Command } from "./commands";
import { isMoving } from "./turns";

/** Fields, dialogs and dividers have their own keys. */
function isTaken(event: KeyboardEvent): boolean {
  const owners = 'input:not([type="range"]), select, dialog, [role="separator"]';
  // A dialog that has just closed keeps the focus until the next frame.
  const { target } = event;
  return (
    target instanceof Element &&
    !target.closest("dialog:not([open])") &&
    target.closest(owners) !== null
  );
}

/** Under Caps Lock, Shift alone decides a letter's case. */
function nameOf(event: KeyboardEvent): string {
  const { key, shiftKey } = event;
  if (key.length === 1 && event.getModifierState("CapsLock")) {
    return shiftKey ? key.toUpperCase() : key.toLowerCase();
  }
  return shiftKey && key.startsWith("Arrow") ? `Shift+${key}` : key;
}

export function useKeys(commands: Command[]): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const hasAltGraph = event.getModifierState("AltGraph");
      if (event.metaKey || ((event.ctrlKey || event.altKey) && !hasAltGraph) || isTaken(event)) {
        return;
      }
      const key = nameOf(event);
      const command = commands.find(({ keys }) => keys.includes(key));
      if (command === undefined) {
        return;
      }
      event.preventDefault();
      // A key that is held down must not run on after it is let go.
      if (!event.repeat || !isMoving()) {
        command.run(command.keys.indexOf(key));
      }
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [commands]);
}
