// The page and an export in the system's Firefox, which Playwright drives through WebDriver BiDi.

import { execSync } from "node:child_process";

import { firefox } from "@playwright/test";

import { expect, partsOf, test, useExample } from "./workspace";

const camera = useExample("camera");

test("the page and an export work in Firefox", async () => {
  const executablePath = execSync("command -v firefox-esr || command -v firefox").toString().trim();
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath, args: [] });
  try {
    for (const address of [camera.address, camera.work.export("out", "--size-limit=2")]) {
      const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
      const view = partsOf(page);
      const faults: string[] = [];
      page.on("pageerror", (error) => faults.push(String(error)));
      await page.goto(address);
      await view.panel.getByRole("button", { name: "nan" }).click();
      await view.panel.getByRole("button", { name: "on tile (3,2)" }).click();
      await expect(view.runningLine).toContainText("gain = 1 /");
      await expect(view.runningLine).toBeInViewport();
      await page.keyboard.press("7");
      await page.getByRole("img", { name: "The timeline" }).hover({ position: { x: 100, y: 50 } });
      await expect(page.locator("output")).toContainText("works in task main");
      await page.keyboard.press("8");
      await expect(view.region("Flame graph")).toContainText("stretch");
      expect(faults).toEqual([]);
    }
  } finally {
    await browser.close();
  }
});
