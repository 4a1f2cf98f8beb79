// A folder in which a test builds and runs kernels, and the parts of the page that tests look at.

import { execSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

import { test as base, expect, type Page } from "@playwright/test";

export { expect };
export const EXAMPLES = resolve("../examples/tiles");

export class Workspace {
  readonly folder = mkdtempSync(join(tmpdir(), "limn-page-"));
  private readonly servers: ChildProcess[] = [];

  write(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), text);
    }
  }

  shell(command: string) {
    return execSync(command, { cwd: this.folder, stdio: "pipe" }).toString();
  }

  /** Runs one kernel on every tile into `out`. The header costs the source no line. */
  run(source: string, { width = 1, height = 1, options = "--trace", name = "k.c" } = {}) {
    const grid = `[grid]\nwidth = ${width}\nheight = ${height}\n`;
    this.write({ [name]: source, "k.toml": `${grid}[[kernel]]\nsource = '${name}'\n` });
    const include = "--flag=-include --flag=limn/device/tile.h";
    this.shell(`limn run k.toml -o out ${include} ${options} || test -f out/report.json`);
  }

  /** The viewer's address. */
  async serve(path = "out", port = "0") {
    const server = spawn("limn", ["view", path, "--no-open", "--port", port], { cwd: this.folder });
    this.servers.push(server);
    const [line] = await once(server.stdout, "data");
    return String(line).trim();
  }

  /** The exported page's address. */
  export(path = "out", options = "") {
    this.shell(`limn view ${path} --export page.html ${options}`);
    return `file://${this.folder}/page.html`;
  }

  stopServers() {
    return Promise.all(this.servers.splice(0).map((each) => each.kill() && once(each, "exit")));
  }

  async close() {
    await this.stopServers();
    rmSync(this.folder, { recursive: true });
  }
}

export function lineOf(source: string, mark: string) {
  return source.split("\n").findIndex((line) => line.includes(mark)) + 1;
}

/** Holds the answers to some requests, until the returned function is called. */
export async function holdAnswers(page: Page, requests: RegExp) {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(requests, (route) => released.then(() => route.continue()).catch(() => {}));
  return release;
}

/** Makes every answer late. */
export function slowAnswers(page: Page, milliseconds = 120) {
  return page.route("**/api/**", (route) => {
    setTimeout(() => route.continue().catch(() => {}), milliseconds);
  });
}

/** Runs an example once for all tests of a file, and serves it. */
export function useExample(name: string) {
  const example = {} as { work: Workspace; address: string };
  base.beforeAll(async () => {
    example.work = new Workspace();
    example.work.shell(
      `limn run ${EXAMPLES}/${name}.toml --trace -o out || test -f out/report.json`,
    );
    example.address = await example.work.serve();
  });
  base.afterAll(() => example.work.close());
  return example;
}

/** Clicks a tile of a grid that is shown whole. */
export async function clickTile(page: Page, x: number, y: number, width: number, height: number) {
  const box = (await partsOf(page).grid.boundingBox())!;
  const scale = Math.min((box.width - 16) / width, (box.height - 16) / height, 56);
  await page.mouse.click(
    box.x + box.width / 2 + (x + 0.5 - width / 2) * scale,
    box.y + box.height / 2 + (y + 0.5 - height / 2) * scale,
  );
}

export function partsOf(page: Page) {
  const region = (name: string) => page.getByRole("region", { name, exact: true });
  return {
    region,
    button: (name: string) => page.getByRole("button", { name, exact: true }),
    tab: (name: string) => page.getByRole("tab", { name }),
    panel: page.getByRole("tabpanel"),
    tile: page.getByRole("textbox", { name: "Tile" }),
    step: page.getByRole("textbox", { name: "Step" }),
    moment: page.getByLabel("Moment"),
    cells: page.locator("table.values td"),
    toast: page.locator(".toast"),
    grid: page.getByRole("img", { name: "The grid of tiles" }),
    line: (number: number) => page.locator(`[data-line="${number}"]`),
    runningLine: page.locator(".line.running"),
    chosenLine: page.locator(".line.chosen"),
    chosenInstruction: page.locator(".instruction.chosen"),
    local: (name: string) =>
      page.locator(".local", { has: page.getByText(name, { exact: true }) }).locator(".value"),
  };
}

/** Every test also fails if the page throws, or asks for anything from elsewhere. */
export const test = base.extend<{ work: Workspace; view: ReturnType<typeof partsOf> }>({
  work: async ({}, use) => {
    const work = new Workspace();
    await use(work);
    await work.close();
  },
  view: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error.stack)));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) {
        faults.push(message.text());
      }
    });
    page.on("request", (request) => {
      if (!/^(http:\/\/127\.0\.0\.1:|file:.*page\.html|data:)/.test(request.url())) {
        faults.push(request.url());
      }
    });
    await use(partsOf(page));
    expect(faults).toEqual([]);
  },
});
