// The value whose origin is shown. The address holds the question, and the answer names the value.

import { pairsOf, type Backend, type Question } from "../data/question";
import { tileName } from "../text";
import { atStep, currentSelection, jump, select } from "./selection";

/** The parameters of the request that say which value is meant. */
const NAMING = new Set<string>([
  "nan",
  "print",
  "value",
  "symbol",
  "element",
  "of",
  "tile",
  "step",
  "time",
  "operand",
  "frame",
  "local",
  "address",
  "register",
] satisfies (keyof Question<"origin">)[]);

export function showOrigin(question: Question<"origin">): void {
  const origin = new URLSearchParams(pairsOf(question)).toString();
  jump({ tab: "origin", origin, depth: undefined });
}

export function parseOrigin(origin: string | undefined): Question<"origin"> | null {
  const pairs = [...new URLSearchParams(origin)].filter(([name]) => NAMING.has(name));
  return origin === undefined ? null : Object.fromEntries(pairs);
}

/** The search may take long, so it goes there only if the user has not moved meanwhile. */
export function goToFirstNan(backend: Backend): void {
  const question = { nan: "first" } as const;
  showOrigin(question);
  const asked = currentSelection();
  void backend.ask("origin", question).then(({ value }) => {
    const hop = value?.hops.at(-1);
    const now = currentSelection();
    if (
      hop &&
      (["origin", "tile", "step", "time"] as const).every((key) => now[key] === asked[key])
    ) {
      select(atStep(tileName(hop.tile), hop.step));
    }
  });
}
