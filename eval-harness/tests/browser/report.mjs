// report.html in a real browser. tests/e2e/reports_tools.rs makes the pages and runs this.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { onPage } from "./on_page.mjs";

const { CHANGED_PAGE, JUDGED_PAGE, AWKWARD_PAGE, MIXED_PAGE, VARIANTS_PAGE, AGENT_PAGE, MISSED_PAGE } = process.env;

/** @import { Page } from "playwright-core" */

/** @type {(page: Page) => Promise<string | null>} */
const count = (page) => page.getByRole("status").textContent();
/** @type {(page: Page) => Promise<string[]>} */
const listed = (page) => page.locator("#list summary code").allTextContents();
/** @type {(page: Page) => Promise<string[]>} */
const opened = (page) => page.locator("#list details[open] > summary code").allTextContents();
/** @type {(page: Page, name: string) => ReturnType<Page["locator"]>} */
const row = (page, name) => page.locator("#list summary.row", { has: page.getByText(name, { exact: true }) });
/** @type {(page: Page, query: string) => Promise<string[]>} */
const search = (page, query) => page.getByRole("searchbox").fill(query).then(() => listed(page));
/** @type {(page: Page, selector: string) => Promise<number>} */
const fromTop = (page, selector) => page.locator(selector).first().evaluate((element) => element.getBoundingClientRect().top);
/** @type {(page: Page, filter: string, value: string) => Promise<unknown>} */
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
  await page.getByRole("link", { name: "the last number is #" }).click();
  assert.equal(await count(page), "12 of 60 cases.");
});

onPage("a case opens by keyboard", CHANGED_PAGE, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("t03");
  for (let stop = 0; stop < 15 && !(await page.locator("summary.row:focus").count()); stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  const view = page.locator(".case");
  assert.match(await view.textContent(), /order 4103.*Expected14.*the last number is 33.*Logasked:/s);
  assert.deepEqual([await view.locator("del").textContent(), await view.locator("ins").textContent()], ["14", "33"]);
  await view.getByText("Live call by the system").click();
  assert.ok(await view.getByRole("heading", { name: "Reply" }).isVisible());
});

onPage("a square of the grid opens its case once, at that attempt", CHANGED_PAGE, async (page) => {
  const squares = page.locator('.cell[title^="tickets::t40"] .mark');
  await squares.nth(1).click();
  assert.equal(await page.locator("[aria-pressed=true]").getAttribute("aria-label"), "Attempt 1: pass");
  await squares.nth(2).click();
  assert.equal(await row(page, "tickets::t40").count(), 1);
  assert.match(await page.locator(".case").textContent(), /ask again later/);
  await page.getByRole("button", { name: "Attempt 0: pass" }).click();
  await page.reload();
  assert.match(await page.locator(".case").textContent(), /the same as before/);
});

onPage("the page leads with the changes, each with its command", CHANGED_PAGE, async (page) => {
  const first = page.locator("#changes .card").first();
  assert.ok((await fromTop(page, "#changes .card")) < 400);
  assert.match(await first.textContent(), /regression tickets::t00.*within 1430 days/);
  await first.locator(".command").click();
  assert.equal(await page.evaluate(() => String(getSelection()).trim()), "cargo test --test evals -- tickets::t00 --exact --live");
  await first.getByRole("link").click();
  assert.deepEqual(await opened(page), ["tickets::t00"]);
  await page.getByRole("link", { name: "win (6)" }).click();
  assert.equal(await count(page), "6 of 60 cases.");
});

onPage("reload, Back and Forward keep the search, the filters and the open case", CHANGED_PAGE, async (page) => {
  const shown = async () => [await page.getByRole("searchbox").inputValue(), await page.locator("[name=change]").inputValue(), await count(page), await opened(page)];
  await page.getByRole("searchbox").pressSequentially("refund");
  await choose(page, "change", "regression");
  await row(page, "tickets::t06").click();
  await page.getByRole("link", { name: "Evidence" }).click();
  await page.reload();
  assert.deepEqual(await shown(), ["refund", "regression", "12 of 60 cases.", ["tickets::t06"]]);
  for (const earlier of [["refund", "regression", "12 of 60 cases.", []], ["refund", "", "20 of 60 cases.", []], ["", "", "60 of 60 cases.", []]]) {
    await page.goBack();
    assert.deepEqual(await shown(), earlier);
  }
  await page.goForward();
  assert.deepEqual(await shown(), ["refund", "", "20 of 60 cases.", []]);
});

onPage("an address opens a case far down the list, and survives nonsense", CHANGED_PAGE, async (page) => {
  await page.goto("about:blank");
  await page.goto(`${pathToFileURL(CHANGED_PAGE)}#tag=gone&order=constructor&search=%&search=x&case=nobody`);
  assert.equal(await count(page), "0 of 60 cases.");
  await page.goto("about:blank");
  await page.goto(`${pathToFileURL(CHANGED_PAGE)}#tag=gone&case=tickets::t49`);
  assert.deepEqual([await count(page), await opened(page)], ["60 of 60 cases.", ["tickets::t49"]]);
  assert.ok(Math.abs(await fromTop(page, "#list details[open]")) < 50);
});

onPage("search takes phrases, reads prompts and not figures, and leaves cases open", CHANGED_PAGE, async (page) => {
  await row(page, "tickets::t03").click();
  assert.deepEqual(await search(page, '"within 33 days"'), ["tickets::t03"]);
  assert.deepEqual(await search(page, "days within 33"), ["tickets::t03", "tickets::t33"]);
  for (const absent of ['"days within 33"', "tickets 3", "ms", "tokens", "(["]) assert.deepEqual(await search(page, absent), [], absent);
  await search(page, "“polite clerk”");
  assert.deepEqual([await count(page), await opened(page)], ["60 of 60 cases.", ["tickets::t03"]]);
});

onPage("a count of failures links to those cases", CHANGED_PAGE, async (page) => {
  await page.getByRole("link", { name: "13 of 20" }).click();
  assert.equal(await count(page), "13 of 60 cases.");
});

onPage("green goes to the better text, and a key says so", CHANGED_PAGE, async (page) => {
  const [green, red] = ["rgb(220, 245, 226)", "rgb(255, 228, 227)"];
  for (const [name, colours, key] of [["t00", [green, red], "Before only (better)"], ["t50", [red, green], "Now only (better)"]]) {
    await row(page, `tickets::${name}`).click();
    const diff = page.locator(".case .diff").last();
    const colour = (/** @type {string} */ tag) => diff.locator(tag).first().evaluate((element) => getComputedStyle(element).backgroundColor);
    assert.deepEqual([await colour("del"), await colour("ins")], colours);
    assert.ok((await diff.locator(".key").textContent()).includes(key));
  }
});

onPage("unresolved, removed, moved, timed-out, new and priced cases are told apart", MIXED_PAGE, async (page) => {
  for (const [name, line, inside] of [
    ["gone", /removed/, /Beforeyes/],
    ["q2", /unresolved/, /unknown the service is down/],
    ["q3", /regression.*T/, /outcometimeout/],
    ["q4", /critical.*critical failure/, /10 tokens in, 5 out, \$0\.002/],
    ["q7", /regression/, /only the starts are compared/],
    ["renamed", /moved/, /it was set::old/],
    ["new", /added, passes/, /Outputyes/],
  ]) {
    const summary = row(page, `set::${name}`);
    assert.match(await summary.textContent(), line);
    await summary.click();
    assert.match(await summary.locator("+ .case").textContent(), inside);
  }
  assert.equal(await row(page, "set::new").locator(".badge.good").count(), 1);
  assert.equal(await page.locator("#list .flag").count(), 1);
  assert.match(await page.locator("#cost").textContent(), /\$0\.002 an attempt/);
});

onPage("all that fail can be listed, sources searched, and names sorted as numbers", MIXED_PAGE, async (page) => {
  await choose(page, "order", "by name");
  assert.deepEqual((await listed(page)).slice(8, 12), ["set::q7", "set::q10", "set::q20", "set::q100"]);
  assert.deepEqual(await search(page, "sandwiches"), ["set::q5"]);
  await search(page, "");
  await choose(page, "outcome", "failing");
  assert.deepEqual(await listed(page), ["set::q2", "set::q3", "set::q4", "set::q7"]);
});

onPage("variants are called by their names", VARIANTS_PAGE, async (page) => {
  assert.match(await page.locator("#decision").textContent(), /large against default/);
  assert.match(await page.locator("#result").textContent(), /default100\.0%.*large50\.0%/);
  assert.match(await page.locator("#changes .command").textContent(), /set::a --exact --variant=large --against=default$/);
  await row(page, "set::a").click();
  assert.match(await page.locator(".case .diff").textContent(), /^defaultyeslargeno/);
});

onPage("scores, parts and labels are drawn before and now", AGENT_PAGE, async (page) => {
  const scores = page.locator("#scores");
  assert.match(await scores.textContent(), /scorebeforemean 0\.\d+.*nowmean 0\.\d+.*daysbefore83\.3%now73\.3%/);
  const repay = scores.locator(".matrix tr", { has: page.locator("td:first-child", { hasText: "repay" }) });
  assert.deepEqual(await repay.locator("td").allTextContents(), ["repay", "16 → 18", "0", "4 → 2"]);
  assert.equal(await repay.locator(".good").count(), 2);
  await row(page, "tickets::t00").click();
  assert.match(await page.locator(".case").textContent(), /Parts.*daysfail.*Values and parts.*days100\.0%0\.0%/s);
});

onPage("a transcript shows each step, and where it left the accepted one", AGENT_PAGE, async (page) => {
  assert.match(await page.locator("#changes .card").first().textContent(), /departsat step 2.*find_order.*guess_date/);
  assert.equal((await search(page, "guess_date")).length, 16);
  await row(page, "tickets::t00").click();
  const steps = await page.locator(".transcript .step").allTextContents();
  assert.equal(steps.length, 3);
  assert.match(steps[1], /^2 assistantHere it leaves.*find_order.*guess_date\(\{"order":4100\}\)result: <b>shipped<\/b>$/);
});

onPage("a failed attempt shows what it did to its workspace", AGENT_PAGE, async (page) => {
  await row(page, "tickets::t00").click();
  assert.match(await page.locator(".workspace").textContent(), /A copy is in .*added letter\.txt/);
  assert.match((await page.locator(".workspace ins").allTextContents()).join(""), /^\+Dear customer,\n\+We are sorry.*30 days\.\n$/);
});

onPage("an edited request is drawn as a diff, with its bill", MISSED_PAGE, async (page) => {
  const first = page.locator("#changes .card").first();
  assert.match(await first.textContent(), /request changed.*in \d+ cases?, about \d+ calls?, about \$0\.00/);
  assert.ok((await first.locator("ins").count()) > 0);
  assert.match(await page.locator("#next .command").first().textContent(), /--live$/);
});

const phone = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };
onPage("on a phone a change is on the first screen, and the list follows its filters", CHANGED_PAGE, async (page) => {
  assert.ok((await fromTop(page, "#changes .card")) < 600);
  await page.getByRole("link", { name: "Cases", exact: true }).tap();
  assert.ok((await fromTop(page, "#list summary")) < 600);
  await row(page, "tickets::t00").tap();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
}, phone);

onPage("a judge's calibration is drawn", JUDGED_PAGE, async (page) => {
  assert.match(await page.locator("#decision").textContent(), /uncalibrated: still a draft/);
  assert.match(await page.locator("#judges").textContent(), /1 of 2 agree.*Judged failpass10fail10.*false accept: rude/);
  assert.match(await page.locator("#judges .card").textContent(), /Linetone\.csv:3InputHiOutputGo awayLabelfail.*it reads well/);
});

const narrowAndDark = { colorScheme: "dark", viewport: { width: 360, height: 700 } };
onPage("awkward text is shown as text, on a narrow dark screen", AWKWARD_PAGE, async (page) => {
  for (const at of [0, 1, 2]) await page.locator("#list summary.row").nth(at).click();
  assert.ok((await page.locator(".case pre").first().textContent()).includes(String.raw`</script><!-- ]]> &amp; a|b \|`));
  await page.getByText("Some of this case is cut").waitFor();
  assert.equal(await page.locator("img, #evidence b").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(20, 23, 28)");
}, narrowAndDark);
