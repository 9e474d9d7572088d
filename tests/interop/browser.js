// A real Chromium, shared by the tests of one file.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { scratch } from "./support.js";

export const MARKUP = "<img src=x onerror=alert(1)></script><b>";
export const onPath = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

const executablePath = process.env.CHROMIUM ?? onPath("chromium");
const chromiumBrowser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
after(() => chromiumBrowser.close());

export function markedUp() {
  const root = scratch();
  const top = fileURLToPath(new URL("../..", import.meta.url));
  const id = execFileSync("python3", ["-B", "-m", "tests.interop.marked_up", root], { cwd: top, encoding: "utf8" });
  return { root, id: id.trim() };
}

/**
 * Opens a page, runs `walk` on it, and checks that nothing went wrong or left for another address.
 * With `mayBeRefused`, a request that fails is no fault.
 */
export async function visit(url, walk, { mayBeRefused, ...options } = {}) {
  const page = await chromiumBrowser.newPage(options);
  const faults = [];
  const isFault = (message) =>
    ["error", "warning"].includes(message.type()) && !(mayBeRefused && message.text().startsWith("Failed to load"));
  page.setDefaultTimeout(20_000);
  page.on("console", (message) => isFault(message) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  const own = url.startsWith("file:") ? url : `${new URL(url).origin}/`;
  await page.route("**/*", (route) => {
    if (route.request().url().startsWith(own)) return route.continue();
    faults.push(`a request for ${route.request().url()}`);
    return route.abort();
  });
  const sees = async (selector, text) => {
    await page.locator(selector).filter({ hasText: text }).first().waitFor();
    if (!url.endsWith("/docs")) assert.equal(await page.locator("img, b").count(), 0);
  };
  try {
    await page.goto(url);
    await walk(page, sees);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Whether the element can be seen without scrolling. */
export const isOnScreen = (locator) =>
  locator.evaluate(
    (element) => new Promise((done) => new IntersectionObserver(([it]) => done(it.isIntersecting)).observe(element)),
  );
