import type { Locator } from "@playwright/test";

import { expect, test } from "./workspace";

function centreColour(canvas: Locator) {
  return canvas.evaluate((own: HTMLCanvasElement) =>
    own
      .getContext("2d")!
      .getImageData(own.width / 2, own.height / 2, 1, 1)
      .data.join(),
  );
}

test("a grid of 768×1168 zooms, pans and is clicked", async ({ page, view, work }) => {
  const kernel = (source: string, rect: string) =>
    `[[kernel]]\nsource = "${source}"\nrect = [${rect}]\n`;
  work.write({
    "west.c": "int main(void) { return 0; }",
    "east.c": "int main(void) { return 0; }",
    "k.toml":
      "[grid]\nwidth = 768\nheight = 1168\n" +
      kernel("west.c", "0, 0, 390, 1168") +
      kernel("east.c", "390, 0, 378, 1168"),
  });
  work.shell("limn build k.toml -o out");
  await page.goto(await work.serve());
  await expect(view.region("Grid").locator(".legend")).toHaveText("west.ceast.c");
  const box = (await view.grid.boundingBox())!;
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const label = page.locator("output");
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -1400);
  await page.mouse.move(x + 1, y);
  await expect(label).toHaveText(/^\(38\d,58\d\): west\.c$/);
  const west = await centreColour(view.grid);

  await page.mouse.move(x + 110, y);
  await page.mouse.down();
  await page.mouse.move(x - 110, y, { steps: 4 });
  await page.mouse.up();
  await expect(view.tile).toHaveValue("0,0");
  await expect.poll(() => centreColour(view.grid)).not.toBe(west);
  await page.mouse.click(x, y);
  await expect(view.tile).toHaveValue(/^(39|40)\d,58\d$/);
  await expect(view.region("Kernel")).toContainText("east.c");
});

test("the tiles take their colours from a variable", async ({ page, view, work }) => {
  work.run("int v; int main(void) { v = 10 * limn_tile_x() + 5; return 0; }", {
    width: 3,
    options: "",
  });
  await page.goto(await work.serve());
  await page.getByLabel("Colour the tiles by").selectOption({ label: "by v" });
  await expect(view.region("Grid").locator(".legend")).toHaveText("525 at (2,0)");
  await view.grid.hover();
  await expect(page.locator("output")).toHaveText("(1,0): 15");
  await view.tab("Trace").click();
  await expect(view.panel).toContainText("out: has no trace; limn run --trace records");
});

test("a deadlock opens on who waits for whom", async ({ page, view, work }) => {
  const source = `int main(void) {
    return limn_receive_i32(limn_tile_x() ? LIMN_WEST : LIMN_EAST);
  }`;
  work.run(source, { width: 3 });
  await page.goto(await work.serve());
  const outcome = view.region("Outcome");
  await expect(outcome).toContainText("(0,0) waits to receive from (1,0)");
  await expect(outcome).toContainText("(1,0) waits to receive from (0,0)");
  await expect(outcome.locator("article").first()).toContainText(
    /main k.c:2return limn_receive_i32/,
  );
  await expect(outcome).toContainText("The oldest unmatched receive");
  await expect(view.region("Grid")).toContainText("in a cycle");
  await expect(view.runningLine).toContainText("limn_receive_i32");
  await expect(view.region("State")).toContainText("the tile waits after it");
  await page.keyboard.press("Shift+ArrowRight");
  await expect(page.getByRole("toolbar")).toContainText("waiting for (0,0)");
});

test("a run that is traced in part opens on its fault, whose callers can be chosen", async ({
  page,
  view,
  work,
}) => {
  const source = `volatile int n;
    __attribute__((noinline)) void count(void) { ++n; }
    __attribute__((noinline)) void fail(void) { *(volatile int*)0 = 1; }
    int main(void) {
      count();
      fail();
      return n;
    }`;
  work.run(source, { options: "--trace-function=count" });
  await page.goto(await work.serve());
  await expect(view.runningLine).toContainText("void fail");
  await expect(view.panel).toContainText("Only some functions were traced");
  await view.region("Outcome").getByRole("button", { name: "main" }).click();
  await expect(view.chosenLine).toContainText("fail();");
  await expect(view.chosenInstruction).toContainText("<fail>");
  await page.keyboard.press("u");
  await expect(view.runningLine).toContainText("count();");
});
