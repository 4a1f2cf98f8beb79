import "./style/page.css";

import { render, type JSX } from "preact";

import { App } from "./app";
import { ExportBackend } from "./data/export";
import { BackendContext } from "./data/hooks";
import { ServerBackend } from "./data/server";
import { Notice } from "./parts/notice";
import { startTheme } from "./state/theme";

async function open(): Promise<JSX.Element> {
  const backend = (await ExportBackend.open()) ?? new ServerBackend();
  const overview = await backend.ask("overview", {});
  return overview.value === undefined ? (
    <Notice title="The run cannot be shown" why={overview.error} />
  ) : (
    <BackendContext.Provider value={backend}>
      <App overview={overview.value} />
    </BackendContext.Provider>
  );
}

startTheme();
void open()
  .catch(() => (
    <Notice
      title="The export cannot be read"
      why="the file is damaged, or this browser is too old"
    />
  ))
  .then((page) => render(page, document.body));
