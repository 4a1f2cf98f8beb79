import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import type { Overview } from "../protocol";
import { useAnswer } from "../data/hooks";
import { fromBase64 } from "../data/question";
import { Menu, Pane } from "../parts/controls";
import { Missing, Veiled } from "../parts/notice";
import { PictureView } from "../picture/picture_view";
import { useStepper } from "../state/commands";
import { useFocus } from "../state/focus";
import { useMemoryChoice } from "../state/memory";
import { describeEnd } from "../state/moment";
import { parseOrigin } from "../state/origin";
import { atSymbol, select } from "../state/selection";
import { parseTile, tileName } from "../text";

/** The one that has the most to tell. */
function usualColouring({ report, kernels, why_no_trace }: Overview): "state" | "kernel" | "count" {
  if (report && report.groups.length > 0) {
    return "state";
  }
  return (report && kernels.length === 1) || (!report && why_no_trace === null)
    ? "count"
    : "kernel";
}

export function GridPane({ grid }: { grid: NonNullable<Overview["grid"]> }): JSX.Element {
  const { overview, selection, tab } = useFocus();
  const stepper = useStepper();
  const memory = useMemoryChoice();
  const colour = selection.colour ?? usualColouring(overview);
  const bySymbol = useAnswer("heat", colour === "symbol" ? memory.ask("tiles") : null);
  const byOther = useAnswer("grid", colour === "symbol" ? null : { by: colour });
  const shown = colour === "symbol" ? bySymbol : byOther;
  const waits = useAnswer(
    "waits",
    colour === "state" && overview.report?.cause_count ? {} : null,
  ).value;
  const arrows = useMemo(() => waits && fromBase64(waits.directions), [waits]);
  const origin = useAnswer("origin", tab === "origin" ? parseOrigin(selection.origin) : null);
  const end = describeEnd(overview);
  const hasValues = memory.symbols.value?.why_no_values === null;
  const names = new Set(
    memory.symbols.value?.rows.filter((each) => each.is_number).map(({ name }) => name),
  );
  if (colour === "symbol" && memory.name !== undefined) {
    names.add(memory.name);
  }

  const when = { symbol: memory.when, kernel: undefined, state: end, count: end }[colour];

  const menu = (
    <Menu
      label="Colour the tiles by"
      value={colour === "symbol" ? `=${memory.name}` : colour}
      onChange={(value) => {
        const isSymbol = value.startsWith("=");
        select(
          isSymbol
            ? { colour: "symbol", ...atSymbol(value.slice(1)) }
            : { colour: value as typeof colour },
        );
      }}
    >
      <option value="kernel">by kernel</option>
      <option value="state">by state</option>
      <option value="count">by instructions</option>
      {(hasValues || colour === "symbol") && (
        <optgroup label="By a variable's value, or its mean">
          {[...names].map((name) => (
            <option value={`=${name}`}>by {name}</option>
          ))}
        </optgroup>
      )}
    </Menu>
  );
  return (
    <Pane
      name="Grid"
      bar={
        <>
          <span class="faint grow">
            {grid.width}×{grid.height}
          </span>
          {menu}
        </>
      }
    >
      {shown.value ? (
        <Veiled isStale={shown.isStale}>
          <PictureView
            when={when}
            label="The grid of tiles"
            picture={shown.value}
            marks={{
              chosen: { ...parseTile(selection.tile ?? tileName(grid.start)), width: 1, height: 1 },
              arrows,
              rings: waits?.cycles,
              path: origin.isStale ? [] : origin.value?.hops.map(({ tile: [x, y] }) => ({ x, y })),
            }}
            nameOf={({ x, y }) => `(${x},${y})`}
            onPick={({ x, y }) => stepper.changeTile(() => `${x},${y}`)}
          />
        </Veiled>
      ) : (
        <Missing what="the grid" answer={shown} />
      )}
    </Pane>
  );
}
