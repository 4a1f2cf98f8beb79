import { expect, lineOf, test } from "./workspace";

const SOURCE = `int square(int n) {
  return n * n;
}
int main(void) {
  int sum = square(3);
  for (int i = 0; i < 3; ++i) {
    sum += i;
  }
  return sum - 12;
}
`;

for (const kind of ["the server", "an export"]) {
  test(`on ${kind}, the keys step both ways`, async ({ page, view, work }) => {
    work.run(SOURCE, { options: "--trace --flag=-O0" });
    await page.goto(kind === "an export" ? work.export() : await work.serve());
    await expect(view.runningLine).toContainText("return sum");
    await page.keyboard.press("Home");
    await expect(view.runningLine).toContainText("int main");
    const press = async (keys: string, line: string) => {
      for (const key of keys) {
        await page.keyboard.press(key);
      }
      await expect(view.runningLine).toContainText(line);
    };
    await press("n", "square(3)");
    await press("ss", "n * n");
    await expect(view.local("n")).toHaveText("3");
    await expect(view.region("Call stack")).toHaveText(/square k.c:2.*main k.c:5/);
    await press("u", "square(3)");
    await press("d", "n * n");
    await press("o", "square(3)");
    await press("n", "for (");
    await press("N", "square(3)");
    await page.keyboard.press("e");
    await expect(view.toast).toHaveText("Line 5 does not run after this step.");

    await view.line(lineOf(SOURCE, "sum += i")).dblclick();
    await expect(view.local("sum")).toHaveText("9");
    await press("ee", "sum += i");
    await expect(view.local("i")).toHaveText("2");
    await page.keyboard.press("e");
    await expect(view.toast).toHaveText("Line 7 does not run after this step.");
    await press("E", "sum += i");
    await expect(view.local("i")).toHaveText("1");
    await expect(page.locator(".instruction.running .count")).toHaveText("3");
  });
}

test("a long trace has only the rows on screen, anywhere in it", async ({ page, view, work }) => {
  work.run("volatile int n; int main(void) { while (n < 400000) ++n; return 0; }");
  await page.goto(await work.serve());
  await view.step.fill("1,234,567");
  await view.step.press("Enter");
  const current = page.locator(".step.running");
  await expect(current).toHaveAttribute("data-step", "1234567");
  await expect(current).toBeInViewport();
  expect(await page.locator(".step").count()).toBeLessThan(50);
  await page.keyboard.press("End");
  await expect(current).toContainText("ret");
  await expect(current).toBeInViewport();
});

test("a long origin shows its progress, and is dropped when its pane closes", async ({
  page,
  view,
  work,
}) => {
  work.run(SOURCE);
  // The origin's request is held, and so never ends by itself.
  await page.route("**/api/origin?*", () => {});
  await page.route("**/api/progress?*", async (route) =>
    route.fulfill({ response: await route.fetch(), json: { "origin?nan=first": 1234 } }),
  );
  await page.goto(await work.serve());
  await expect(view.runningLine).toBeVisible();
  await page.keyboard.press("f");
  await expect(view.panel).toContainText("1,234 steps read");
  const dropped = page.waitForEvent("requestfailed");
  await view.tab("Trace").click();
  expect((await dropped).url()).toContain("api/origin");
  await expect(page.locator(".step.running")).toBeVisible();
});

test("a page says when its run has changed, and shows none of the new one", async ({
  page,
  view,
  work,
}) => {
  work.run(SOURCE);
  await page.goto(await work.serve());
  await expect(view.runningLine).toBeVisible();
  work.run("int main(void) {\n  return 0; // Another kernel.\n}");
  await expect(page.getByRole("alert")).toContainText("The files have changed");
  await page.keyboard.press("n");
  await expect(view.toast).toContainText("The files have changed");
  await expect(page.getByText("Another kernel")).toHaveCount(0);
  await view.button("Reload").click();
  await expect(page.getByText("Another kernel").first()).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a page says when another server has its port", async ({ page, view, work }) => {
  work.run(SOURCE);
  const address = await work.serve();
  await page.goto(address);
  await expect(view.runningLine).toBeVisible();
  await work.stopServers();
  await work.serve("out", new URL(address).port);
  await page.keyboard.press("n");
  await expect(page.getByRole("alert")).toContainText("Another server has this port");
});

test("a server that has ended is named as the cause", async ({ page, view, work }) => {
  work.run(SOURCE);
  await page.goto(await work.serve());
  await expect(view.runningLine).toBeVisible();
  await work.stopServers();
  await page.keyboard.press("n");
  await expect(view.toast).toContainText("The server does not answer");
});
