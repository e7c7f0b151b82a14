// What the tests of every page share: one browser, and a page that must stay quiet.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

/**
 * A test on a page that must load nothing else and log no error.
 * @type {(name: string, file: string, body: (page: Page) => Promise<void>, options?: BrowserContextOptions) => void}
 */
export function onPage(name, file, body, options = {}) {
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
