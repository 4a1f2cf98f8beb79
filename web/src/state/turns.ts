// Moves take turns, and each starts where the last has ended, so keys that are pressed quickly all
// count. If the user goes elsewhere meanwhile, as by a click, the moves that still wait are dropped.

import { currentSelection, type Selection } from "./selection";

/** Changes the selection by `how`, unless the move has been dropped. */
export type Go = (how: (change: Selection) => void, change: Selection) => void;

let queue = Promise.resolve();
let waiting = 0;
let expectedMoment = "";
let interruptions = 0;

function currentMoment(): string {
  const { tile, step, time } = currentSelection();
  return JSON.stringify([tile, step, time]);
}

/** Returns how often the moment has changed other than by a move. */
function countInterruptions(): number {
  interruptions += currentMoment() === expectedMoment ? 0 : 1;
  expectedMoment = currentMoment();
  return interruptions;
}

export function isMoving(): boolean {
  return waiting > 0;
}

export function takeTurn(move: (go: Go) => Promise<void>): void {
  const before = countInterruptions();
  const go: Go = (how, change) => {
    if (countInterruptions() === before) {
      how(change);
      expectedMoment = currentMoment();
    }
  };
  ++waiting;
  queue = queue
    .then(() => (countInterruptions() === before ? move(go) : undefined))
    .finally(() => --waiting);
}
