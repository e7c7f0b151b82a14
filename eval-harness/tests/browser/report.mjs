// report.html in a real browser. tests/e2e/reports_tools.rs makes the pages and runs this.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CHROMIUM, CHANGED_PAGE, JUDGED_PAGE, AWKWARD_PAGE } = process.env;
const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());

/** A test on a page that must load nothing else and log no error. */
function onPage(name, file, body, options = {}) {
  test(name, async () => {
    const page = await browser.newPage({ offline: true, ...options });
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => trouble.push(message.text()));
    await page.goto(pathToFileURL(file).href);
    await body(page);
    assert.deepEqual(trouble, []);
    await page.close();
  });
}

const count = (page) => page.getByRole("status").textContent();
const listed = (page) => page.locator("#list summary code").allTextContents();
const choose = (page, filter, value) => page.locator(`select[name=${filter}]`).selectOption(value);

onPage("the decision comes first, and the gravest cases", CHANGED_PAGE, async (page) => {
  assert.match(await page.locator("main > :first-child h1").textContent(), /Gate: block.*12 regressions, 6 wins/);
  assert.match(await page.locator("#result").textContent(), /before83\.3% \(200\/240\).*now72\.5% \(174\/240\)/);
  assert.equal(await page.locator("#slices .track").count(), 6);
  assert.equal(await page.locator("#grid .mark").count(), 240);
  assert.equal((await listed(page))[0], "tickets::t00");
  await page.locator("#list").getByRole("button", { name: "Show more (35 left)" }).click();
  assert.equal((await listed(page)).length, 50);
});

onPage("search finds names, inputs and outputs", CHANGED_PAGE, async (page) => {
  for (const words of ["t03", "REFUND 4103", "within 33 days"]) {
    await page.getByRole("searchbox").fill(words);
    assert.ok((await listed(page)).includes("tickets::t03") && (await listed(page)).length < 20, words);
  }
  await page.getByRole("searchbox").fill("nowhere");
  assert.equal(await count(page), "0 of 60 cases.");
});

onPage("filters combine, and the grid follows", CHANGED_PAGE, async (page) => {
  await choose(page, "change", "win");
  assert.equal(await count(page), "6 of 60 cases.");
  await choose(page, "tag", "billing");
  assert.deepEqual(await listed(page), ["tickets::t50", "tickets::t53"]);
  assert.equal(await page.locator("#grid .cell").count(), 2);
  await page.getByRole("button", { name: "Clear" }).click();
  await page.getByText("60 of 60 cases.").waitFor();
  await choose(page, "outcome", "fail");
  assert.equal(await count(page), "18 of 60 cases.");
  await page.getByRole("button", { name: "the last number is #" }).click();
  assert.equal(await count(page), "12 of 60 cases.");
});

onPage("a case opens by keyboard", CHANGED_PAGE, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("t03");
  for (let stop = 0; stop < 10 && !(await page.locator("summary:focus").count()); stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  const opened = page.locator(".case");
  assert.match(await opened.textContent(), /order 4103.*Expected14.*the last number is 33.*Logasked:/s);
  assert.deepEqual([await opened.locator("del").textContent(), await opened.locator("ins").textContent()], ["14", "33"]);
  await opened.getByText("Live call by the system").click();
  assert.ok(await opened.getByRole("heading", { name: "Reply" }).isVisible());
});

onPage("a square of the grid opens its case, with every attempt", CHANGED_PAGE, async (page) => {
  await page.locator('.cell[title^="tickets::t40"]').click();
  assert.match(await page.locator(".case").textContent(), /ask again later/);
  await page.getByRole("button", { name: "Attempt 0: pass" }).click();
  assert.match(await page.locator(".case").textContent(), /the same as before/);
});

onPage("a judge's calibration is drawn", JUDGED_PAGE, async (page) => {
  assert.match(await page.locator("#decision").textContent(), /uncalibrated: still a draft/);
  assert.match(await page.locator("#judges").textContent(), /1 of 2 agree.*Judged failpass10fail10.*false accept: rude/);
});

const narrowAndDark = { colorScheme: "dark", viewport: { width: 360, height: 700 } };
onPage("awkward text is shown as text, on a narrow dark screen", AWKWARD_PAGE, async (page) => {
  for (const row of [0, 1, 2]) await page.locator("#list summary.row").nth(row).click();
  assert.ok((await page.locator(".case pre").first().textContent()).includes(String.raw`</script><!-- ]]> &amp; a|b \|`));
  await page.getByText("Some of this case is cut").waitFor();
  assert.equal(await page.locator("img, #evidence b").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(20, 23, 28)");
}, narrowAndDark);
