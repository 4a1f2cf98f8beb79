// The page shows one moment and names it, and never passes off old or missing answers as true.

import { clickTile, expect, holdAnswers, test, useExample } from "./workspace";

const camera = useExample("camera");

for (const kind of ["the server", "an export"]) {
  test(`on ${kind}, a click on a tile keeps the end of the run`, async ({ page, view }) => {
    const address =
      kind === "an export" ? camera.work.export("out", "--size-limit=3") : camera.address;
    await page.goto(`${address}#colour=symbol&symbol=picture&tab=memory`);
    await expect(view.region("Grid")).toContainText("NaN");
    await clickTile(page, 3, 2, 8, 6);
    await expect(view.tile).toHaveValue("3,2");
    await expect(view.cells).toHaveText(Array(64).fill("nan"));
    for (const place of [view.moment, view.region("Grid"), view.panel]) {
      await expect(place).toContainText(/at the end of the run/i);
    }
  });
}

test("the time stays from tile to tile, also past one that has ended", async ({ page, view }) => {
  const state = JSON.parse(camera.work.shell("limn trace state out --tile 7,2 --step 2500 --json"));
  const named = `At time ${state.time.toLocaleString("en-US")}`;
  await page.goto(`${camera.address}#tile=7,2&step=2500&tab=memory`);
  await expect(view.moment).toHaveText(named);
  await page.keyboard.press("Shift+ArrowLeft");
  await expect(view.region("State")).toContainText("The tile's steps end before time");
  await expect(view.panel).toContainText(named.toLowerCase());
  await page.keyboard.press("Shift+ArrowRight");
  await expect(view.step).toHaveValue("2500");
  await expect(view.moment).toHaveText(named);
});

test("another tile's numbers are veiled while an answer is slow", async ({ page, view }) => {
  await page.goto(`${camera.address}#tile=3,2&tab=memory&symbol=picture`);
  await expect(view.cells.first()).toHaveText("nan");
  await expect(view.runningLine).toBeVisible();
  const release = await holdAnswers(page, /api\/(table|state)/);
  await page.keyboard.press("Shift+ArrowUp");
  for (const part of [view.cells.first(), view.runningLine, view.region("Registers")]) {
    const veil = () =>
      part.evaluate((own) => {
        const style = getComputedStyle(own.closest(".stale") ?? own, "::after");
        return `${style.content} ${style.opacity}`;
      });
    await expect.poll(veil).toBe('"Loading…" 1');
  }
  release();
  await expect(view.cells.first()).not.toHaveText("nan");
  await expect(page.locator(".stale")).toHaveCount(0);
});

test("with the server stopped, no pane blames the run", async ({ page, view, work }) => {
  work.run("int v; int main(void) { return v; }", { width: 2 });
  await page.goto(await work.serve());
  await expect(view.runningLine).toBeVisible();
  await work.stopServers();
  await page.keyboard.press("Shift+ArrowRight");
  for (const name of ["Trace", "Prints", "Memory", "Summary", "Timeline", "Profile"]) {
    await view.tab(name).click();
    await expect(view.panel).toContainText("The server does not answer");
    await expect(page.locator("main")).not.toContainText(/no kernel|No trace|No prints/i);
  }
});

test("after a mend and a reload, an origin names the value as it is now", async ({
  page,
  view,
  work,
}) => {
  const source = (divisor: string) => `volatile float zero;
    int main(void) { LIMN_PRINT(limn_tile_output(), " edge: ", zero / ${divisor}); return 0; }`;
  work.run(source("zero"));
  await page.goto(`${await work.serve()}#tab=prints`);
  await view.panel.getByRole("button", { name: "nan" }).click();
  await expect(view.panel).toContainText("edge = nan");
  work.run(source("2"));
  await page.reload();
  await expect(view.panel).toContainText("edge = 0");
  await expect(view.panel).not.toContainText("nan");
});

test("a wait for a tile that still runs is not said to be endless", async ({
  page,
  view,
  work,
}) => {
  const source = `volatile int n;
    int main(void) {
      if (limn_tile_x() == 0) return limn_receive_i32(LIMN_EAST);
      while (1) ++n;
    }`;
  work.run(source, { width: 2, options: "--instruction-limit=2000" });
  await page.goto(await work.serve());
  await expect(view.region("Outcome")).toContainText("from (1,0), which is still running");
  await expect(view.region("Outcome")).not.toContainText("cannot end");
});
