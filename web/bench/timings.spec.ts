// The browser's half of bench/viewer.py, which names the runs and reads the milliseconds.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import process from "node:process";

import { test, type Page } from "@playwright/test";

const folder = process.env.LIMN_BENCH_FOLDER ?? ".";
const STEPS = 100_000_000;
/** Between two jumps, as a user would look at the first. */
const PAUSE = 250;

async function withViewer<T>(run: string, work: (address: string) => Promise<T>): Promise<T> {
  const server = spawn("limn", ["view", `${folder}/${run}`, "--no-open", "--port=0"]);
  try {
    return await work(String((await once(server.stdout, "data"))[0]).trim());
  } finally {
    server.kill();
  }
}

/** Returns when all of them have been drawn, with the time since `fragment` was gone to. */
function timeUntil(page: Page, selectors: string[], fragment?: string): Promise<number> {
  return page.evaluate(
    async (given) => {
      const start = performance.now();
      if (given.fragment !== undefined) {
        location.hash = given.fragment;
      }
      while (!given.selectors.every((selector) => document.querySelector(selector))) {
        await new Promise(requestAnimationFrame);
      }
      await new Promise(requestAnimationFrame);
      return performance.now() - start;
    },
    { selectors, fragment },
  );
}

const WHOLE_VIEW = [
  '[aria-busy="false"]',
  ".instruction.running .count[title]",
  ".line .count[title]",
  ".step.running",
  ".registers p",
  "canvas",
];

async function timeTrace(page: Page): Promise<Record<string, number[]>> {
  const start = performance.now();
  return withViewer("long", async (address) => {
    await page.goto(address);
    await timeUntil(page, WHOLE_VIEW);
    const first = [performance.now() - start];
    const jumps = [];
    for (let turn = 1; turn <= 20; ++turn) {
      const step = String(Math.floor(((turn * Math.SQRT2) % 1) * STEPS));
      const arrived = [...WHOLE_VIEW, `.running[data-step="${step}"]`];
      await page.waitForTimeout(PAUSE);
      jumps.push(await timeUntil(page, arrived, `step=${step}`));
    }
    return { first, jumps };
  });
}

/** From a click on its tab, in a page that is new. */
function timeTimeline(page: Page): Promise<number[]> {
  return withViewer("long", async (address) => {
    await page.goto(address);
    await timeUntil(page, WHOLE_VIEW);
    return [
      await timeUntil(page, ['.timeline[aria-busy="false"] .when:not(:empty)'], "tab=timeline"),
    ];
  });
}

/** Each frame zooms in or out, so the whole picture is drawn again. */
function timeFrames(
  page: Page,
  run: string,
  picture: "The grid of tiles" | "The timeline",
): Promise<number[]> {
  return withViewer(run, async (address) => {
    await page.goto(picture === "The timeline" ? `${address}#tab=timeline&tile=64,64` : address);
    await page.getByRole("img", { name: picture }).waitFor();
    await page.waitForLoadState("networkidle");
    return page.getByRole("img", { name: picture }).evaluate(async (canvas) => {
      const box = canvas.getBoundingClientRect();
      const times = [];
      let last = await new Promise(requestAnimationFrame);
      for (let frame = 0; frame < 200; ++frame) {
        const place = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 3 };
        canvas.dispatchEvent(new WheelEvent("wheel", { ...place, deltaY: frame < 100 ? -20 : 20 }));
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
      }
      return times;
    });
  });
}

test.use({ viewport: { width: 1440, height: 900 } });

test("timings", async ({ page }) => {
  const timings = {
    ...(await timeTrace(page)),
    timeline: await timeTimeline(page),
    frames: await timeFrames(page, "wide", "The grid of tiles"),
    timelineFrames: await timeFrames(page, "large", "The timeline"),
  };
  writeFileSync(`${folder}/timings.json`, JSON.stringify(timings));
});
