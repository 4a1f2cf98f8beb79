// Which variable is looked at, and when. The grid and the memory pane share it.

import { useContext } from "preact/hooks";

import type { Variable } from "../protocol";
import { BackendContext, useAnswer, type Latest } from "../data/hooks";
import type { Answers, Question } from "../data/question";
import { tileName } from "../text";
import { useFocus } from "./focus";
import { describeEnd, isAtEnd } from "./moment";

export interface MemoryChoice {
  symbols: Latest<Answers["symbols"]>;
  /** The chosen one may be another kernel's. */
  name?: string;
  variable?: Variable;
  isAtEnd: boolean;
  /** The moment, in words. */
  when: string;
  whyNoStep?: string;
  /** Undefined while the tile is not known. */
  ask(scope: "tile" | "grid" | "tiles"): Question<"heat"> | undefined;
}

export function useMemoryChoice(): MemoryChoice {
  const { overview, selection, kernel, tile, step, when, whyNoSteps } = useFocus();
  const isExport = useContext(BackendContext).leftOut !== undefined;
  const symbols = useAnswer("symbols", kernel.value ? { kernel: kernel.value.id } : null);
  const variables = symbols.value?.rows ?? [];
  const name =
    selection.symbol ?? (variables.find(({ shape }) => shape.length > 0) ?? variables[0])?.name;
  const hasTime = selection.step === undefined && selection.time !== undefined;
  const lack = hasTime && overview.trace ? undefined : whyNoSteps;
  const whyNoStep = isExport ? "an export has only the memory at the end" : lack;
  const usual = isAtEnd(selection) ? "end" : "step";
  const showsEnd = whyNoStep !== undefined || (selection.moment ?? usual) === "end";
  const moment = hasTime ? { time: selection.time } : { step };
  const ownWhen = isAtEnd(selection) ? `before step ${step} of this tile` : when;
  return {
    symbols,
    name,
    variable: variables.find((each) => each.name === name),
    isAtEnd: showsEnd,
    when: showsEnd ? describeEnd(overview) : ownWhen,
    whyNoStep,
    ask: (scope) => {
      // An export has the whole grid's memory as its first tile asks for it.
      const asker = isExport && scope !== "tile" ? overview.grid?.start : tile.value?.tile;
      return tile.isStale || name === undefined
        ? undefined
        : { tile: asker && tileName(asker), symbol: name, ...(!showsEnd && moment), scope };
    },
  };
}
