// Arranges the panes.

import type { JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";

import type { Overview } from "./protocol";
import { BackendContext } from "./data/hooks";
import { Code } from "./panes/code";
import { GridPane } from "./panes/grid";
import { Header } from "./panes/header";
import { Help, LeftOut } from "./panes/help";
import { KernelPane } from "./panes/kernel";
import { MemoryPane } from "./panes/memory";
import { OriginPane } from "./panes/origin";
import { Outcome } from "./panes/outcome";
import { Outdated } from "./panes/outdated";
import { PrintsPane } from "./panes/prints";
import { ProfilePane } from "./panes/profile";
import { Search } from "./panes/search";
import { StatePane } from "./panes/state";
import { SummaryPane } from "./panes/summary";
import { TimelinePane } from "./panes/timeline";
import { Toolbar } from "./panes/toolbar";
import { TracePane } from "./panes/trace";
import { WatchPane } from "./panes/watch";
import { List } from "./parts/list";
import { Remark, Veiled } from "./parts/notice";
import { Split } from "./parts/split";
import { Toast } from "./parts/toast";
import { tabsOf, useCommands, type Overlay } from "./state/commands";
import { FocusContext, useDerivedFocus, useFocus } from "./state/focus";
import { useKeys } from "./state/keys";
import { select, type Tab } from "./state/selection";
import { capitalised } from "./text";

const PANES: Record<Tab, () => JSX.Element> = {
  trace: TracePane,
  origin: OriginPane,
  prints: PrintsPane,
  memory: MemoryPane,
  summary: SummaryPane,
  watch: WatchPane,
  timeline: TimelinePane,
  profile: ProfilePane,
};

/** These take the room of the State pane too. */
const WIDE_TABS: Tab[] = ["timeline", "profile"];

function Tabs(): JSX.Element {
  const { overview, tab } = useFocus();
  const Shown = PANES[tab];
  return (
    <section class="pane">
      <List class="bar tabs" role="tablist">
        {tabsOf(overview).map((each) => (
          <button role="tab" aria-selected={each === tab} onClick={() => select({ tab: each })}>
            {capitalised(each)}
          </button>
        ))}
      </List>
      <div class="pane" role="tabpanel" aria-label={capitalised(tab)}>
        <Shown />
      </div>
    </section>
  );
}

function Sidebar(): JSX.Element {
  const { grid, report } = useFocus().overview;
  if (grid === null) {
    return <KernelPane />;
  }
  return (
    <Split name="grid" way="down" share={0.42}>
      <GridPane grid={grid} />
      <div class="pane">
        {report && <Outcome report={report} />}
        <KernelPane />
      </div>
    </Split>
  );
}

function Viewer(): JSX.Element {
  const { overview, tab, state, isBusy } = useFocus();
  const { leftOut = [] } = useContext(BackendContext);
  const [overlay, open] = useState<Overlay>();
  const close = (): void => open(undefined);
  const commands = useCommands(open);
  useKeys(commands);
  useEffect(() => {
    document.title = `${overview.title} · Limn`;
  }, [overview]);
  const hasTrace = overview.trace !== null;
  return (
    <main aria-busy={isBusy}>
      <Header open={open} />
      <Outdated />
      <Remark text={overview.warning} />
      <Split name="sidebar" way="across" share={0.205}>
        <Sidebar />
        <div class="pane">
          <Toolbar />
          <Split name="code" way="down" share={hasTrace ? 0.56 : overview.report ? 0.62 : 0.75}>
            <Veiled isStale={isBusy}>
              <Remark
                text={state.error && `the code does not show where the tile is: ${state.error}`}
              />
              <Code />
            </Veiled>
            {hasTrace && !WIDE_TABS.includes(tab) ? (
              <Split name="state" way="across" share={0.63}>
                <Tabs />
                <StatePane />
              </Split>
            ) : (
              <Tabs />
            )}
          </Split>
        </div>
      </Split>
      {overlay === "search" && <Search onClose={close} />}
      {overlay === "help" && <Help commands={commands} onClose={close} />}
      {overlay === "export" && <LeftOut notes={leftOut} onClose={close} />}
      <Toast />
    </main>
  );
}

export function App({ overview }: { overview: Overview }): JSX.Element {
  return (
    <FocusContext.Provider value={useDerivedFocus(overview)}>
      <Viewer />
    </FocusContext.Provider>
  );
}
