// The timeline and the profile.

import { expect, lineOf, test } from "./workspace";

// Tile (0,0) works and then sends, so (1,0) waits, and works last.
const RELAY = `volatile int n;
static inline void count_to(int limit) {
  for (n = 0; n < limit;) ++n;
}
__attribute__((noinline)) void produce(void) { count_to(150); }
__attribute__((noinline)) void consume(void) { count_to(50); }
int main(void) {
  if (limn_tile_x() == 0) {
    produce();
    limn_send_i32(LIMN_EAST, 1);
  } else if (limn_receive_i32(LIMN_WEST)) {
    consume();
  }
  return 0;
}`;

for (const kind of ["the server", "an export"]) {
  test(`on ${kind}, the timeline and the profile show where the time goes`, async ({
    page,
    view,
    work,
  }) => {
    work.run(RELAY, { width: 2 });
    await page.goto(`${kind === "an export" ? work.export() : await work.serve()}#tab=timeline`);
    const chart = page.getByRole("img", { name: "The timeline" });
    const label = page.locator("output");
    const width = (await chart.boundingBox())!.width;
    const at = (share: number, row: number) => ({
      position: { x: share * width, y: 30 + 20 * row },
    });
    await chart.hover(at(0.4, 0));
    await expect(label).toHaveText(
      /^\(0,0\) at time \d+: works in task main, on the critical path$/,
    );
    await chart.hover(at(0.4, 1));
    await expect(label).toHaveText(/^\(1,0\) at time \d+: waits$/);
    await chart.hover(at(0.9, 0));
    await expect(label).toContainText("no steps");
    await chart.click(at(0.9, 1));
    await expect(view.tile).toHaveValue("1,0");
    await expect(page.getByLabel("Inline stack")).toContainText("consume");

    const timeAt = async (share: number) => {
      await chart.hover(at(share, 1));
      return Number(/time ([\d,]+)/.exec((await label.textContent())!)![1]!.replace(",", ""));
    };
    const time = await timeAt(0.9);
    await expect(view.moment).toHaveText(`At time ${time.toLocaleString("en-US")}`);
    await page.mouse.wheel(0, -5000);
    await expect.poll(async () => (await timeAt(0.99)) - (await timeAt(0.01))).toBeLessThan(17);
    expect(await timeAt(0.9)).toBe(time);

    await view.tab("Profile").click();
    const flame = view.region("Flame graph");
    await expect(flame.locator(".is-inlined")).toHaveText([/^count_to 7\d%/, /^count_to 2\d%/]);
    await flame.getByRole("button", { name: "produce" }).click();
    await expect(view.tile).toHaveValue("0,0");
    await expect(view.chosenLine).toContainText("void produce");
    await expect(flame.getByRole("button", { name: "consume" })).toHaveCount(0);
    await view.region("Hottest functions").getByRole("button", { name: "consume" }).click();
    await expect(view.chosenLine).toContainText("void consume");
    await view.region("Hottest lines").getByRole("button").first().click();
    await expect(view.chosenLine).toHaveAttribute("data-line", String(lineOf(RELAY, "++n")));
    await view.region("Hottest tiles").getByRole("button").first().click();
    await expect(view.tile).toHaveValue("0,0");
  });
}

test("a timeline of many tiles has only the rows in sight", async ({ page, view, work }) => {
  work.run("int main(void) { return 0; }", { width: 40, height: 40 });
  await page.goto(`${await work.serve()}#tab=timeline&tile=20,30`);
  const names = page.locator(".timeline .names button");
  await expect(page.locator(".timeline .chosen")).toHaveText("(20,30)");
  expect(await names.count()).toBeLessThan(40);
  const chart = page.getByRole("img", { name: "The timeline" });
  const [top, own] = [
    await chart.boundingBox(),
    await page.locator(".timeline .chosen").boundingBox(),
  ];
  await chart.click({ position: { x: 300, y: own!.y - top!.y + 30 } });
  await expect(view.tile).toHaveValue("21,30");
});

test("a log that starts late fills the timeline", async ({ page, view, work }) => {
  const steps = Array.from({ length: 50 }, (_, n) => ({ addr: 4 * n, time: 5_000_000 + n }));
  work.write({ log: [{ limn_trace: 1 }, ...steps].map((each) => JSON.stringify(each)).join("\n") });
  work.shell("limn trace import log -o out");
  await page.goto(`${await work.serve()}#tab=timeline`);
  await page.getByRole("img", { name: "The timeline" }).click({ position: { x: 5, y: 30 } });
  await expect(view.moment).toHaveText("At time 5,000,000");
  await expect(page.locator("output")).toContainText("works");
});
