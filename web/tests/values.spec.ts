// Breakpoints and watches, locals that open, formulas, and what the summary knows.

import { expect, lineOf, test } from "./workspace";

const SOURCE = `struct Cell { float heat; int row[60]; const char* name; struct Cell* next; };
int a[4] = {1, 2, 3, 4}, b[4] = {10, 20, 30, 40}, c[4], sum;
int look(struct Cell* cell) {
  return cell->row[55]; // look
}
int main(void) {
  struct Cell last = {2.5f, {[55] = 7}, "last", 0}, first = {1.5f, {0}, "first", &last};
  for (int i = 0; i < 4; ++i) {
    c[i] = a[i] * b[i]; // product
    sum += c[i]; // sum
  }
  for (int i = 1; i < 4; ++i) a[i] = a[i - 1];
  return look(&first);
}`;
const UNOPTIMISED = { options: "--trace --flag=-O0" };

for (const kind of ["the server", "an export"]) {
  test(`on ${kind}, a run stops at breakpoints, both ways`, async ({ page, view, work }) => {
    work.run(SOURCE, UNOPTIMISED);
    await page.goto(kind === "an export" ? work.export() : await work.serve());
    const line = lineOf(SOURCE, "// product");
    await view.button(`Breakpoint at line ${line}`).click();
    await page.keyboard.press("C");
    await expect(view.runningLine).toContainText("// product");
    await expect(view.local("i")).toHaveText("3");
    await page.keyboard.type("CCc");
    await expect(view.local("i")).toHaveText("2");
    await view.line(lineOf(SOURCE, "// look")).click();
    await page.keyboard.type("bcc");
    await expect(view.runningLine).toContainText("// look");
    await page.goBack();
    await expect(page.locator('.line [aria-pressed="true"]')).toHaveCount(2);
    await page.keyboard.type("cc");
    await expect(view.toast).toContainText("no later stop");
    await expect(view.moment).toHaveText("At the end of the run");
  });
}

test("a watch lists the writes, and a run stops at each", async ({ page, view, work }) => {
  work.run(SOURCE, UNOPTIMISED);
  await page.goto(`${await work.serve()}#tab=watch`);
  const field = page.getByRole("textbox", { name: "Watch" });
  await expect(view.runningLine).toBeVisible();
  await field.fill("summ");
  await field.press("Enter");
  await expect(view.panel).toContainText("summ");
  await expect(view.panel).toContainText("Cannot show the writes");
  await field.fill("sum");
  await field.press("Enter");
  const writes = view.region("Writes").getByRole("button");
  await expect(writes).toHaveText([/sum = 10was 0/, /= 50was 10/, /= 140was 50/, /= 300was 140/]);
  await page.keyboard.type("CC");
  await expect(page.locator(".write.running")).toContainText("sum = 140");
  await expect(view.toast).toHaveText("This step writes sum.");

  await page.locator(".local", { hasText: /^i/ }).hover();
  await view.button("Watch i").click();
  await expect(writes.last()).toContainText("i = 4");
  await writes.first().click();
  await page.keyboard.press("c");
  await expect(page.locator(".write.running")).toContainText("i = 1");
});

test("locals open into members, elements, targets and strings", async ({ page, view, work }) => {
  work.run(SOURCE, UNOPTIMISED);
  await page.goto(`${await work.serve()}#breaks=k.c:${lineOf(SOURCE, "// look")}`);
  await expect(view.runningLine).toBeVisible();
  await page.keyboard.press("C");
  const locals = view.region("Local variables");
  for (const name of ["cell", "*cell", "next", "*next"]) {
    await locals.getByRole("button", { name, exact: true }).click();
  }
  await expect(view.local("heat")).toHaveText(["1.5", "2.5"]);
  await expect(locals.locator(".hljs-string")).toHaveText(['"first"', '"last"']);
  await locals.getByRole("button", { name: "row", exact: true }).last().click();
  await view.button("Later parts").click();
  await expect(view.local("[55]")).toHaveText("7");
  await view.local("heat").last().click();
  await expect(view.panel).toContainText("heat = 2.5 goes back to");
  await expect(view.region("State")).not.toContainText("optimised");

  work.run("volatile int v; int main(void) { for (int i = 0; i < 9; ++i) v = i * v; return 0; }");
  await page.goto(`${await work.serve()}#breaks=k.c:1`);
  await expect(view.runningLine).toBeVisible();
  await page.keyboard.type("CC");
  await expect(view.region("State")).toContainText("run again with --flag=-O0");
});

test("a wrong number has a formula, and a global has its writers", async ({ page, view, work }) => {
  work.run(SOURCE, UNOPTIMISED);
  await page.goto(`${await work.serve()}#tab=memory&symbol=c`);
  await view.cells.getByRole("button", { name: "90" }).click();
  const terms = view.region("Formula").locator(".term");
  await expect(terms).toHaveText([
    /^c\[2\] = 90 ← a\[2\] \* b\[2\]/,
    /^a\[2\] = 3/,
    /^b\[2\] = 30/,
  ]);
  await terms.first().getByRole("button").click();
  await expect(view.runningLine).toContainText("// product");

  await view.tab("Summary").click();
  const loops = view.region("Loops").locator("article");
  await expect(loops.nth(0)).toContainText(/parallel reduction\(\+:sum\).*copyout\(c/);
  await expect(loops.nth(1)).toContainText("not parallel");
  await view.region("Writes").getByRole("button", { name: "sum" }).click();
  await view.region("Writers").getByRole("button", { name: ":10" }).click();
  await expect(view.chosenLine).toContainText("// sum");
  await view.button("Show it in Memory").click();
  await view.panel.getByLabel("Variable").selectOption("b");
  await view.button("Readers and writers").click();
  await expect(view.region("Readers")).toContainText("main:9");
  await expect(view.region("Writers").getByRole("button")).toHaveCount(0);
});

test("a long list of writes follows the moment", async ({ page, view, work }) => {
  work.run("volatile int n; int main(void) { while (n < 450) ++n; return 0; }");
  await page.goto(`${await work.serve()}#tab=watch&watch=place%3Dn%26tile%3D0,0`);
  await expect(view.panel).toContainText("writes 401–450 of 450");
  await expect(page.locator(".write.chosen")).toContainText("n = 450");
  await expect(page.locator(".write.chosen")).toBeInViewport();
  await page.keyboard.press("Home");
  await page.keyboard.type("cc");
  await expect(page.locator(".write.running")).toContainText("n = 2");
});
