// Nothing is cut without a mark, and all can read the page and reach its parts.

import type { Page } from "@playwright/test";

import { expect, test, useExample } from "./workspace";

const camera = useExample("camera");

/** Returns the texts whose contrast is under WCAG's 4.5, against all the backgrounds behind them. */
function findFaintTexts(page: Page) {
  return page.evaluate(() => {
    const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true })!;
    const lightOf = (layers: string[]) => {
      for (const colour of layers) {
        pixel.fillStyle = colour;
        pixel.fillRect(0, 0, 1, 1);
      }
      const [red, green, blue] = [...pixel.getImageData(0, 0, 1, 1).data].map((byte) =>
        byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
      );
      return 0.2126 * red! + 0.7152 * green! + 0.0722 * blue! + 0.05;
    };
    const faint = new Set<string>();
    const texts = document.createTreeWalker(document.querySelector("main")!, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const owner = texts.currentNode.parentElement!;
      if (!texts.currentNode.textContent!.trim() || owner.closest(":disabled, option")) {
        continue;
      }
      const style = getComputedStyle(owner);
      const layers = owner.matches(".count") ? [style.getPropertyValue("--heat")] : [];
      for (let each: Element | null = owner; each; each = each.parentElement) {
        layers.unshift(getComputedStyle(each).backgroundColor);
      }
      const [ground, ink] = [lightOf(layers), lightOf([style.color])];
      const contrast = Math.max(ground / ink, ink / ground);
      if (contrast < 4.5) {
        faint.add(
          `${owner.className} in ${owner.closest(".row")?.className}: ${contrast.toFixed(2)}`,
        );
      }
    }
    return [...faint];
  });
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`text meets WCAG AA in the ${colorScheme} theme`, async ({ page, view }) => {
    await page.emulateMedia({ colorScheme });
    await page.goto(camera.address);
    await expect(view.runningLine).toBeVisible();
    await expect(page.locator(".print").first()).toBeVisible();
    const faint = await findFaintTexts(page);
    await page.keyboard.press("f");
    await expect(view.tile).toHaveValue("3,2");
    for (const key of "2145678?") {
      await page.keyboard.press(key);
      await expect(page.locator('.loading, [aria-busy="true"]')).toHaveCount(0);
      faint.push(...(await findFaintTexts(page)));
    }
    expect([...new Set(faint)]).toEqual([]);
  });
}

test("an operand is whole, or gives way to an ellipsis", async ({ page, view }) => {
  await page.goto(`${camera.address}#tile=3,2&step=1490&tab=trace`);
  await expect(page.locator(".step.running")).toBeVisible();
  await expect(page.locator(".instruction.running .operands")).toBeVisible();
  const faults = await page.locator(".row .operands").evaluateAll((all) =>
    all.flatMap((operands) => {
      const sides = [...operands.children];
      const [reads, results] = sides.map((side) => side.getBoundingClientRect());
      const edge = operands.closest(".scroller")!.getBoundingClientRect().right;
      const isMarked = sides.every((side) => getComputedStyle(side).textOverflow === "ellipsis");
      const isClear =
        (results ?? reads)!.right <= edge && (!results || reads!.right <= results.left + 0.5);
      return isMarked && isClear ? [] : [operands.textContent];
    }),
  );
  expect(faults).toEqual([]);
  const whole = await page.locator(".step.running .operands").getAttribute("title");
  await expect(view.region("State").getByLabel("Operands")).toContainText(whole!);
});

test("a list is one stop for Tab, and the arrow keys reach its values", async ({ page, view }) => {
  await page.goto(camera.address);
  await expect(page.locator(".print.chosen")).toBeVisible();
  await expect(view.runningLine).toBeVisible();
  const focused = page.locator(":focus");
  let presses = 0;
  while (presses++ < 40 && (await page.locator(".print:focus").count()) === 0) {
    await page.keyboard.press("Tab");
  }
  expect(presses).toBeLessThan(32);
  await page.keyboard.press("Tab");
  await expect(focused).toHaveAttribute("role", "separator");
  await page.keyboard.press("Shift+Tab");
  await expect(focused).toContainText("assertion failed");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowRight");
  await expect(focused).toHaveText("nan");
  await page.keyboard.press("Enter");
  await expect(view.panel).toContainText("edge = nan goes back to");
});

test("a heat map tells close numbers apart", async ({ page, view, work }) => {
  work.run(`float t[4][4];
    int main(void) { for (int i = 0; i < 16; ++i) t[i / 4][i % 4] = 1000 + i * 0.001f; return 0; }`);
  await page.goto(`${await work.serve()}#tab=memory&show=heat`);
  await expect(view.panel.locator(".legend")).toHaveText("10001000.015 at t[3][3]");
});

test("a binary's names, types, long lists and inline stacks can be read", async ({
  page,
  view,
  work,
}) => {
  const calls = Array.from({ length: 40 }, (_, n) => `  total += scale(n + ${n});`);
  const nested = Array.from(
    { length: 6 },
    (_, n) =>
      `ALWAYS int level_of_inlining_${n + 1}(int n) { return level_of_inlining_${n}(n) + 1; }`,
  );
  const source = `#define ALWAYS static inline __attribute__((always_inline))
    template <class A, class B> struct PairOfTwoThings {};
    using Long = PairOfTwoThings<PairOfTwoThings<unsigned long, char>, PairOfTwoThings<int, long>>;
    template <class T> int count(T) { return 1; }
    float ratio;
    int total;
    int scale(int n) { return 2 * n; }
    int scale(double n) { return 3 * n; }
    ALWAYS int level_of_inlining_0(int n) { return n * 37; }
    ${nested.join("\n")}
    int main(int n, char**) {
      ${calls.join("\n")}
      return count(Long()) + scale(0.5) + level_of_inlining_6(n) + ratio;
    }`;
  work.write({ "a.cpp": source });
  work.shell("g++ -g $(limn summary flags gcc) a.cpp -o app");
  await page.goto(await work.serve("app"));
  const functions = view.region("Functions");
  await expect(functions.getByRole("button", { name: "scale" })).toHaveText([
    "scale(double)",
    "scale(int)",
  ]);
  await expect(functions.getByRole("button", { name: "count" })).toHaveText(
    "count<PairOfTwoThings<…>>",
  );

  await functions.getByRole("button", { name: "scale(int)" }).click();
  await view.region("Callers").getByRole("button", { name: "34 more lines" }).click();
  await expect(view.region("Callers").getByRole("button", { name: /^:/ })).toHaveCount(40);

  await functions.getByRole("button", { name: "level_of_inlining_0" }).click();
  const frames = page.getByLabel("Inline stack").getByRole("button");
  await expect(frames).toHaveCount(8);
  for (const frame of await frames.all()) {
    await frame.scrollIntoViewIfNeeded();
    await expect(frame).toBeInViewport({ ratio: 0.95 });
  }
  expect(
    await page.getByLabel("Inline stack").evaluate((own) => own.scrollWidth - own.clientWidth),
  ).toBe(0);

  await view.tab("Memory").click();
  await expect(view.panel.getByRole("row", { name: "ratio" })).toContainText("float");
});

test("an imported log shows addresses and general registers first, and has a timeline", async ({
  page,
  view,
  work,
}) => {
  work.write({ "a.c": "volatile float x = 3; void _start(void) { x = x * x; __builtin_trap(); }" });
  work.shell("aarch64-linux-gnu-gcc -g -O1 -static -nostdlib a.c -o app");
  work.shell(
    "ulimit -c 0; export QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1;" +
      " qemu-aarch64 -d exec,in_asm,cpu,fpu,nochain -D log app || true",
  );
  work.shell("limn trace import log --program app -o out");
  const start = /0*(\w+) T _start/.exec(work.shell("nm app"))![1];
  await page.goto(await work.serve());
  await expect(page.locator(".step .address").first()).toHaveText(`0x${start}`);
  await expect(page.locator(".registers p").first()).toContainText("x0");
  await page.keyboard.press("Home");
  await expect(view.moment).toHaveText("At time 0");

  await view.tab("Timeline").click();
  const chart = page.getByRole("img", { name: "The timeline" });
  await chart.hover({ position: { x: 400, y: 30 } });
  await expect(page.locator("output")).toHaveText(/^\(0,0\) at time \d: works/);
  const step = /time (\d)/.exec((await page.locator("output").textContent())!)![1]!;
  await chart.click({ position: { x: 400, y: 30 } });
  await expect(view.step).toHaveValue(step);
  await view.tab("Profile").click();
  await expect(view.region("Flame graph")).toContainText("_start 100%");
});
