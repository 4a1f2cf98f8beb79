// An export that is small, cut short, or of a program that does not fit.

import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { expect, lineOf, test, type Workspace } from "./workspace";

const LOOP = `volatile int n;
int main(void) {
  while (n < 1000) ++n;
  return 0;
}`;

/** The option that leaves about so many bytes for the answers, however large the page is. */
function limitBesidePage(work: Workspace, room: number) {
  work.write({ "empty.c": "int main(void) { return 0; }" });
  work.shell("gcc empty.c -o empty");
  work.export("empty");
  return `--size-limit=${(statSync(join(work.folder, "page.html")).size + room) / 1e6}`;
}

test("a small export does not say that it lacks the source that it shows", async ({
  page,
  view,
  work,
}) => {
  work.run(LOOP);
  await page.goto(work.export("out", limitBesidePage(work, 30_000)));
  await expect(view.region("Source")).toContainText("while (n < 1000)");
  await expect(view.region("Source")).not.toContainText("left out");
  await view.button("Export: some is left out").click();
  await expect(page.getByRole("dialog")).toContainText(/\d+ of \d+ steps/);
  await expect(page.getByRole("dialog")).not.toContainText(/\b(\d+) of \1 source files(?!, in)/);
});

test("an export says that it is cut, wherever that is", async ({ page, view, work }) => {
  work.run(LOOP);
  const address = work.export();
  const path = join(work.folder, "page.html");
  const whole = readFileSync(path);
  const notice = page.getByRole("alert").filter({ hasText: "This file is cut short" });
  await page.goto(address);
  await expect(view.region("Source")).toBeVisible();
  await expect(notice).toHaveCount(0);

  const marks = ["<style>", "</style>", "<noscript>", 'id="left-out"', 'id="answers"'];
  const scriptEnd = whole.lastIndexOf("</script>");
  const cuts = [
    ...marks.flatMap((mark) => [3, 30].map((offset) => whole.indexOf(mark) + offset)),
    ...[0.25, 0.5, 0.75, 0.99].map((share) => Math.floor(whole.length * share)),
    ...[0, 5, 12].map((offset) => scriptEnd + offset),
  ];
  expect(Math.min(...cuts)).toBeLessThan(2000);
  for (const cut of cuts) {
    writeFileSync(path, whole.subarray(0, cut));
    await page.goto(`${address}?cut=${cut}`);
    await expect(notice, `at ${cut} of ${whole.length}`).toBeInViewport();
  }
});

test("the export of a large binary opens on code that it has", async ({ page, view, work }) => {
  const others = Array.from(
    { length: 3000 },
    (_, n) => `int f${n}(int x) {\n  return x * ${n * 7919} + (x >> ${n % 31});\n}\n`,
  );
  const source = `${others.join("")}int main(void) {\n  return f1(2);\n}\n`;
  work.write({ "a.c": source });
  work.shell("gcc -g a.c -o app");
  const address = work.export("app", limitBesidePage(work, 60_000));
  await page.goto(address);
  await expect(view.line(lineOf(source, "int main"))).toContainText("int main(void)");
  await expect(view.chosenInstruction).toContainText("push");
  await expect(page.getByText("left out of the export")).toHaveCount(0);

  await page.goto(`${address}#file=a.c&line=4000`);
  await expect(view.region("Source")).toContainText("A part of this was left out of the export");
});
