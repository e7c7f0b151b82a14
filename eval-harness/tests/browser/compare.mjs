// The page of a comparison in a real browser. tests/e2e/variants.rs makes the pages and runs this.

import assert from "node:assert/strict";
import { onPage } from "./on_page.mjs";

const { COMPARED_PAGE, UNRESOLVED_PAGE } = process.env;

/** @param {import("playwright-core").Page} page */
const listed = (page) => page.locator("summary code").allTextContents();

onPage("the choice comes first, and the plot puts cheap to the left and good on top", COMPARED_PAGE, async (page) => {
  assert.match(await page.locator("#result").textContent(), /not shown to be worse is small.*no proven difference/);
  assert.equal(await page.locator("#next .command").count(), 3);
  const dot = (/** @type {string} */ name) => page.locator("svg g", { hasText: name }).locator("circle").boundingBox();
  const [large, small, tiny] = [await dot("default"), await dot("small"), await dot("tiny (worse)")];
  assert.ok(tiny.x < small.x && small.x < large.x && large.y < small.y && small.y < tiny.y);
});

onPage("a case opens with its outputs side by side, and the address keeps it", COMPARED_PAGE, async (page) => {
  assert.deepEqual((await listed(page)).slice(4, 6), ["tickets::t9", "tickets::t13"]);
  await page.getByLabel("Show").selectOption("small is worse");
  await page.getByText("tickets::t31").click();
  await page.waitForURL(/case=/);
  await page.reload();
  assert.deepEqual(await listed(page), ["tickets::t9", "tickets::t31"]);
  const outputs = page.locator(".answer pre");
  await outputs.first().waitFor();
  assert.deepEqual(await outputs.allTextContents(), ["billing", "shipping", "shipping"].map((team) => `Ticket 31 is about money that was taken twice, so it goes to <b>${team}</b>.`));
  assert.equal((await outputs.first().boundingBox()).y, (await outputs.last().boundingBox()).y);
  await page.goBack();
  assert.equal((await listed(page)).length, 40);
  await page.getByRole("searchbox").fill("ticket 25 is");
  assert.deepEqual(await listed(page), ["tickets::t25"]);
});

onPage("on a phone nothing but the table is wider than the screen", COMPARED_PAGE, async (page) => {
  await page.getByText("tickets::t31").click();
  await page.locator(".answer").first().waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
}, { viewport: { width: 375, height: 700 } });

onPage("an incomplete comparison chooses nothing", UNRESOLVED_PAGE, async (page) => {
  assert.match(await page.locator(".choice").textContent(), /^The comparison is incomplete \(120 unresolved\)/);
  assert.match(await page.locator("#next").textContent(), /--live/);
});
