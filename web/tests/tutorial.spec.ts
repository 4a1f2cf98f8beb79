// The way that docs/tutorial.md takes, on the server and in an export.

import { readFileSync } from "node:fs";

import { EXAMPLES, expect, lineOf, test, useExample, Workspace } from "./workspace";

const CAMERA = readFileSync(`${EXAMPLES}/camera.c`, "utf8");
const camera = useExample("camera");

for (const kind of ["the server", "an export"]) {
  test(`on ${kind}, a printed NaN leads to its cause`, async ({ page, view }) => {
    await page.goto(
      kind === "an export" ? camera.work.export("out", "--size-limit=2") : camera.address,
    );
    await expect(view.tile).toHaveValue("7,2");
    await expect(view.runningLine).toContainText("LIMN_DEVICE_ASSERT");
    await expect(view.region("Outcome")).toContainText("not a brightness");
    await expect(view.local("edge")).toHaveText("nan");

    await view.panel.getByRole("button", { name: "nan" }).click();
    const cause = `camera.c:${lineOf(CAMERA, "gain = 1 /")} on tile (3,2)`;
    await view.panel.getByRole("button", { name: cause }).click();
    await expect(view.tile).toHaveValue("3,2");
    await expect(page.getByLabel("Operands")).toHaveText(/fdiv\.s.*=1\.0.*=0\.0.*=inf/);
    await expect(page.locator(".hop.running")).toBeInViewport();

    await page.keyboard.press("S");
    await expect(view.runningLine).toContainText("for (int row");
    await page.keyboard.press("S");
    await expect(view.runningLine).toContainText("gain = 1 /");
    await expect(view.local("brightest")).toHaveText("1");
    await expect(view.local("darkest")).toHaveText("1");

    await view.tab("Summary").click();
    await expect(view.region("Callers")).toContainText("main");
    await expect(view.region("Writes")).toContainText("picture");
  });
}

test("memory is as the step found it", async ({ page, view }) => {
  await page.goto(camera.address);
  await expect(view.runningLine).toBeVisible();
  await page.keyboard.press("f");
  await expect(view.tile).toHaveValue("3,2");
  await expect(view.runningLine).toContainText("gain = 1 /");
  await view.tab("Memory").click();
  const cells = view.cells;
  await expect(cells).toHaveText(Array(64).fill("1"));
  await view.button("At the end").click();
  await expect(cells).toHaveText(Array(64).fill("nan"));

  await view.button("Whole grid").click();
  await view.button("Heat map").click();
  const map = page.getByRole("img", { name: "The heat map" });
  const box = await map.boundingBox();
  await map.hover({ position: { x: box!.width / 2 + 1, y: box!.height * 0.42 } });
  await expect(page.locator("output")).toHaveText(/^\(4,2\) picture\[\d\]\[0\]: nan$/);
});

test("a print jumps to its tile, line and step", async ({ page, view }) => {
  await page.goto(camera.address);
  await page.locator(".print", { hasText: "(7,4)" }).getByText("camera.c").click();
  await expect(view.tile).toHaveValue("7,4");
  await expect(view.runningLine).toContainText("LIMN_PRINT");
  await view.button("This tile").click();
  await expect(page.locator(".print")).toHaveCount(1);
});

test("the address holds the selection, and Back returns", async ({ page, view }) => {
  await page.goto(`${camera.address}#tile=1,1&step=100&tab=trace`);
  await expect(page.locator(".step.running")).toHaveAttribute("data-step", "100");
  await page.keyboard.press("ArrowRight");
  await expect(page).toHaveURL(/step=101/);
  await page.reload();
  await expect(view.step).toHaveValue("101");
  await view.tile.fill("2 5");
  await view.tile.press("Enter");
  await expect(view.tile).toHaveValue("2,5");
  await page.goBack();
  await expect(view.tile).toHaveValue("1,1");
  await expect(view.step).toHaveValue("101");
});

test("a wrong address, and a wrong entry, say what is wrong", async ({ page, view }) => {
  await page.goto(`${camera.address}#tile=99,0&step=x&tab=nothing`);
  await expect(page.getByText("There is no tile '99,0'").first()).toBeVisible();
  await view.tile.fill("8,0");
  await view.tile.press("Enter");
  await expect(view.toast).toHaveText("The tiles are 0,0 to 7,5.");
});

test("a check's finding opens at its line, with its stack", async ({ page, view }) => {
  const mixer = new Workspace();
  try {
    mixer.shell(`limn run ${EXAMPLES}/mixer.toml --trace -o out || true`);
    await page.goto(await mixer.serve());
    await expect(view.tile).toHaveValue("1,0");
    await expect(view.region("Outcome")).toContainText("4 bytes past the end of samples");
    await expect(view.region("Outcome")).toContainText("mixer.c:12");
    await expect(view.runningLine).toContainText("samples[");
  } finally {
    await mixer.close();
  }
});

test("a race opens with the two schedules", async ({ page, view, work }) => {
  const mended = readFileSync(`${EXAMPLES}/mixer.c`, "utf8")
    .replace("i <= count", "i < count")
    .replace("float sum;", "float sum = 0;");
  work.write({ "mixer.c": mended, "mixer.toml": readFileSync(`${EXAMPLES}/mixer.toml`, "utf8") });
  work.shell("limn run mixer.toml --races 8 -o out || true");
  await page.goto(await work.serve());
  await expect(view.region("Outcome")).toContainText(
    /A race.*In this run.*With seed \d+.*differs in/,
  );
  await view.region("Outcome").getByRole("button", { name: "on_sample" }).click();
  await expect(view.chosenLine).toContainText("on_sample");
});
