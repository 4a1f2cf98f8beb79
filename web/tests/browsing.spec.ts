// Code without a trace, and what holds for every page.

import { expect, lineOf, test } from "./workspace";

const SOURCE = `static inline int scale(int n) {
  return n * 37;
}
int counter;
int step(int n) {
  return scale(n) + counter;
}
int main(int count, char** words) {
  return counter = count;
}
`;

for (const kind of ["the server", "an export"]) {
  test(`on ${kind}, a binary's source and instructions are linked`, async ({
    page,
    view,
    work,
  }) => {
    work.write({ "a.c": SOURCE });
    work.shell("gcc -O2 -g $(limn summary flags gcc) a.c -o app");
    await page.goto(kind === "an export" ? work.export("app") : await work.serve("app"));
    await view.line(lineOf(SOURCE, "n * 37")).click();
    const stack = page.getByLabel("Inline stack");
    await expect(stack).toHaveText(/step a.c:6.*scale a.c:2/);
    await stack.getByRole("button", { name: "step" }).click();
    await expect(view.chosenLine).toContainText("scale(n) + counter");
    await expect(view.region("Reads")).toContainText("counter");
    await view.region("Callees").getByRole("button", { name: "scale" }).click();
    await expect(view.chosenLine).toContainText("n * 37");
    await expect(view.region("Callers")).toContainText("step");

    await page.keyboard.press("/");
    await page.keyboard.type("MAIN\n");
    await expect(stack).toContainText("main a.c");
    await view.line(lineOf(SOURCE, "n * 37")).click();
    await page.locator(".instruction", { hasText: /add.*%rip/ }).click();
    await expect(view.chosenLine).toContainText("scale(n) + counter");

    await page.keyboard.press("v");
    await expect(view.region("Source")).toHaveCount(0);
    await expect(page.locator(".quoted", { hasText: "return n * 37;" })).toBeVisible();
    await page.keyboard.press("?");
    await expect(page.getByRole("dialog")).toContainText("Search functions");
    await expect(page.locator("main")).not.toContainText(/\b(tile|task|kernel)s?\b/i);
  });

  test(`on ${kind}, users' text stays text`, async ({ page, view, work }) => {
    const markup = "</script><b id=x>&amp;<!--";
    const source = `// ${markup}
      int main(void) {
        LIMN_PRINT(limn_tile_output(), "${markup}", 1);
        LIMN_DEVICE_ASSERT(limn_tile_output(), limn_tile_x(), "${markup}");
      }`;
    work.run(source, { name: "<i id=x>.c" });
    await page.goto(kind === "an export" ? work.export() : await work.serve());
    await expect(view.line(1)).toContainText(markup);
    await expect(page.locator(".print").first()).toContainText(markup);
    await expect(view.region("Outcome")).toContainText(markup);
    await expect(view.region("Kernel")).toContainText("<i id=x>.c");
    await expect(page.locator("#x")).toHaveCount(0);
  });
}

test("the IR after each pass opens", async ({ page, view, work }) => {
  work.run(SOURCE.replace("int count, char** words", "void").replace("count;", "0;"), {
    options: "--dump-ir",
  });
  await page.goto(await work.serve());
  await page.getByLabel("File").selectOption("pass 0");
  await expect(view.region("Source")).toContainText("source_filename");
});

test("an export says what it leaves out, and again where it is missed", async ({
  page,
  view,
  work,
}) => {
  work.run("volatile int n; int main(void) { while (n < 1000) ++n; return 0; }");
  await page.goto(`${work.export("out", "--size-limit=0.3")}#step=3000`);
  await expect(view.region("State")).toContainText("left out of the export");
  await expect(page.getByText("The code does not show where the tile is")).toBeVisible();
  await expect(view.chosenLine).toHaveCount(0);
  await page.keyboard.press("End");
  await expect(view.runningLine).toBeVisible();
  await view.button("Export: some is left out").click();
  await expect(page.getByRole("dialog")).toContainText(/\d+ of \d+ steps/);
});

test("the help lists the keys, and the theme stays", async ({ page, view, work }) => {
  work.run("int main(void) { return 0; }");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(await work.serve());
  await expect(view.runningLine).toBeVisible();
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("One line, over calls");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.locator("body")).not.toHaveCSS("background-color", "rgb(255, 255, 255)");
  await page.keyboard.press("t");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});
