import type { JSX } from "preact";
import { useContext } from "preact/hooks";

import { BackendContext } from "../data/hooks";
import { Icon, IconButton } from "../parts/controls";
import type { Overlay } from "../state/commands";
import { useFocus } from "../state/focus";
import { atStep, jump } from "../state/selection";
import { toggleTheme } from "../state/theme";
import { capitalised, classes, tileName } from "../text";

export function Header({ open }: { open: (overlay: Overlay) => void }): JSX.Element {
  const { overview, when } = useFocus();
  const { title, report, grid, trace } = overview;
  const { leftOut } = useContext(BackendContext);
  return (
    <header class="masthead">
      <h1>
        <span class="brand">Limn</span> {title}
      </h1>
      {report && grid && (
        <button
          class={classes("ending cut", report.ending !== "finished" && "bad")}
          title="Go to where the view opened"
          onClick={() => jump(atStep(tileName(grid.start)))}
        >
          {report.summary}
        </button>
      )}
      <span class="grow" />
      {trace && (
        <span class="moment" aria-label="Moment">
          {capitalised(when)}
        </span>
      )}
      {leftOut && (
        <button class="action" onClick={() => open("export")}>
          {leftOut.length === 0 ? "Export" : "Export: some is left out"}
        </button>
      )}
      <button class="search-button" onClick={() => open("search")}>
        <Icon name="search" /> Search <kbd>/</kbd>
      </button>
      <IconButton icon="theme" title="Light or dark (T)" onClick={toggleTheme} />
      <IconButton icon="help" title="Keys and mouse (?)" onClick={() => open("help")} />
    </header>
  );
}
