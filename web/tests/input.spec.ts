// The page goes where it is asked to, and loses no input.

import { expect, holdAnswers, lineOf, slowAnswers, test, useExample } from "./workspace";

const heat = useExample("heat");

const LOOP = `int table[40][40];
int twice(int n) {
  return 2 * n;
}
int main(void) {
  for (int i = 0; i < 120; ++i) {
    table[i % 40][0] = twice(i);
    LIMN_PRINT(limn_tile_output(), " i: ", i);
  }
  LIMN_DEVICE_ASSERT(limn_tile_output(), limn_tile_x() == 0, "the last");
  return 0;
}`;

test("a function opens on its own line, whatever is inlined at its start", async ({
  page,
  view,
  work,
}) => {
  const source = `int total;
    static inline void inner(int n) { total += n * 7; }
    static inline void middle(int n) { inner(n); total ^= n; }
    void outer(int n) { middle(n); }
    int main(void) { return 0; }`;
  work.write({ "a.c": source });
  work.shell("gcc -O2 -g a.c -o app");
  await page.goto(await work.serve("app"));
  for (const name of ["outer", "middle", "inner"]) {
    await view.region("Functions").getByRole("button", { name }).click();
    await expect(view.chosenLine).toContainText(`void ${name}(`);
  }
  await page.keyboard.press("/");
  await page.keyboard.type("middle\n");
  await expect(view.chosenLine).toContainText("void middle(");
});

test("a double click on the top or the bottom line goes to that line", async ({
  page,
  view,
  work,
}) => {
  const lines = Array.from({ length: 80 }, (_, n) => `  v = ${n};`);
  work.run(`volatile int v;\nint main(void) {\n${lines.join("\n")}\n  return 0;\n}`);
  const address = await work.serve();
  for (const edge of ["top", "bottom"]) {
    await page.goto(`${address}#step=0&file=k.c&line=40`);
    await expect(view.chosenLine).toHaveAttribute("data-line", "40");
    const box = (await view.region("Source").locator(".scroller").boundingBox())!;
    const [x, y] = [box.x + 300, edge === "top" ? box.y + 12 : box.y + box.height - 12];
    const lineThere = ([x, y]: number[]) =>
      document.elementFromPoint(x!, y!)!.closest("[data-line]")!.getAttribute("data-line")!;
    const line = await page.evaluate(lineThere, [x, y]);
    await page.mouse.dblclick(x, y, { delay: 60 });
    await expect(view.runningLine).toHaveAttribute("data-line", line);
  }
});

test("quick keys all count with slow answers, and Caps Lock changes none", async ({
  page,
  view,
  work,
}) => {
  work.run(LOOP, { options: "--trace --flag=-O0" });
  await page.goto(`${await work.serve()}#step=0&file=k.c&line=${lineOf(LOOP, "= twice")}`);
  await expect(view.chosenLine).toContainText("= twice");
  await slowAnswers(page);
  for (let press = 0; press < 5; ++press) {
    await page.keyboard.press("e", { delay: 50 });
  }
  await expect(view.local("i")).toHaveText("4");
  const pressLocked = (key: string, shiftKey: boolean) =>
    page.locator("body").dispatchEvent("keydown", { key, shiftKey, modifierCapsLock: true });
  await pressLocked("E", false);
  await expect(view.local("i")).toHaveText("5");
  await pressLocked("e", true);
  await pressLocked("e", true);
  await expect(view.local("i")).toHaveText("3");
  await page.keyboard.type("nb");
  await expect(page.locator(".line", { has: page.locator('[aria-pressed="true"]') })).toContainText(
    "LIMN_PRINT",
  );
});

test("prints open at the failure, and Back keeps the pages and filters", async ({
  page,
  view,
  work,
}) => {
  work.run(LOOP, { width: 2 });
  await page.goto(await work.serve());
  await expect(page.locator(".print.chosen")).toContainText("the last");
  await expect(page.locator(".print.chosen")).toBeInViewport();

  await view.button("This tile").click();
  await view.button("Later prints").click();
  await view.panel.getByRole("button", { name: "110", exact: true }).click();
  await expect(view.panel).toContainText("i = 110");
  await page.goBack();
  await expect(view.panel).toContainText("prints 101–121 of 121");

  await view.tab("Memory").click();
  await view.button("Whole grid").click();
  await view.button("Later rows").click();
  await view.button("Later columns").click();
  await expect(page.locator("thead .tiles")).toHaveText("x=0");
  await view.button("Later columns").click();
  await expect(page.locator("thead .tiles")).toHaveText("x=0x=1");
  await view.cells.last().getByRole("button").click();
  await expect(view.panel).toContainText("table[39][7] = 0");
  await page.goBack();
  await expect(view.panel).toContainText(/rows 33–40 of 40.*columns 33–48 of 80/);
});

test("a late answer does not undo where the user has gone since", async ({ page, view }) => {
  await page.goto(`${heat.address}#tile=1,1&step=500`);
  await expect(view.runningLine).toBeVisible();
  const release = await holdAnswers(page, /api\/move/);
  await page.keyboard.type("nn");
  await view.step.fill("9000");
  await view.step.press("Enter");
  release();
  await page.keyboard.press("i");
  await expect(view.step).toHaveValue("9001");
});

test("Back undoes a large step, and stays in the viewer", async ({ page, view }) => {
  await page.goto(`${heat.address}#tile=1,1&step=500`);
  await expect(view.runningLine).toBeVisible();
  const slider = page.getByRole("slider");
  for (const go of [
    () => page.keyboard.press("End"),
    () => page.keyboard.press("Home"),
    () => slider.click(),
  ]) {
    await go();
    await expect(view.step).not.toHaveValue("500");
    await page.goBack();
    await expect(view.step).toHaveValue("500");
  }
});

test("Escape leaves the filled window, and dividers keep their places", async ({ page, view }) => {
  await page.goto(heat.address);
  await view.button("Fill the window").click();
  await expect.poll(async () => (await view.grid.boundingBox())!.width).toBe(1280);
  await page.keyboard.press("Escape");
  await expect(page.locator(".large")).toHaveCount(0);

  const divider = page.getByRole("separator", { name: "Divider: source" });
  await divider.press("ArrowLeft");
  await expect(divider).toHaveAttribute("aria-valuenow", "53");
  await view.button("Interleaved").click();
  await view.button("Side by side").click();
  await expect(divider).toHaveAttribute("aria-valuenow", "53");
  await expect(page).toHaveURL(/layout=plain/);
  await page.reload();
  await expect(divider).toHaveAttribute("aria-valuenow", "53");
});

test("the legend leads to the tile with the most instructions", async ({ page, view }) => {
  const counts: number[][] = JSON.parse(
    heat.work.shell("cat out/report.json"),
  ).instructions_by_tile;
  const most = Math.max(...counts.flat());
  const y = counts.findIndex((row) => row.includes(most));
  const tile = `${counts[y]!.indexOf(most)},${y}`;
  await page.goto(`${heat.address}#colour=count`);
  await view.button(`${most} at (${tile})`).click();
  await expect(view.tile).toHaveValue(tile);
});
