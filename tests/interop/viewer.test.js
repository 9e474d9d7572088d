import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { scratch, serve, tracer } from "./support.js";

const MARKUP = "<img src=x onerror=alert(1)></script><b>";
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
after(() => browser.close());

function markedUp(t) {
  const root = scratch(t);
  const top = fileURLToPath(new URL("../..", import.meta.url));
  const id = execFileSync("python3", ["-B", "-m", "tests.interop.marked_up", root], { cwd: top, encoding: "utf8" });
  return { root, id: id.trim() };
}

/** Opens a page, runs `walk` on it, and checks that nothing went wrong or left for another address. */
async function visit(url, walk, options = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.setDefaultTimeout(20_000);
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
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

test("walks from the list to a session, a step, a file and its chain", async (t) => {
  await visit(await serve(t, markedUp(t).root), async (page, sees) => {
    await sees(".item", "1,234 tokens");
    await page.getByText(`task ${MARKUP}`).click();
    await sees(".did [data-undeclared]", "<b>.txt");
    assert.equal(await page.locator(".graph .node").count(), 3);
    await page.locator(".row", { hasText: "child" }).click();
    await sees(".panel .code", `code = '${MARKUP}'`);
    await sees(".panel .action", `pytest '${MARKUP}'`);
    await sees(".panel .finding", `broke ${MARKUP}`);
    await page.reload();
    await sees(".panel .reason", `child ${MARKUP}`);

    await page.locator(".panel .snippet a").click();
    await page.locator(".block", { hasText: "first = 1" }).click();
    await sees(".panel", `base ${MARKUP}`);
    await page.locator(".block", { hasText: "last = 3" }).click();
    await sees(".panel", `Lines removed before line 4step_002 child ${MARKUP}`);
    await sees(".panel .finding", `broke ${MARKUP}`);
    await page.locator(".gutter", { hasText: "child" }).click();
    await sees(".chain", `root ${MARKUP}`);
    await page.locator(".chain a").click();
    await sees(".row[aria-selected=true]", `root ${MARKUP}`);
    await page.goBack();
    await sees(".block[aria-current]", "code =");

    await page.getByRole("link", { name: "Review" }).click();
    await sees(".attention", `prompt ${MARKUP}`);
    await sees(".attention", `broke ${MARKUP}`);
    await sees(".card:not(.attention) .entry", `code = '${MARKUP}'`);

    await page.getByRole("link", { name: "Stats" }).click();
    await sees(".chart", "in 1 of 1 marked sessions, 0 of 0 unmarked");
    await sees(".notice", "Too few");
  });
});

test("works from the keyboard, in the dark, in a narrow window", async (t) => {
  const walk = async (page, sees) => {
    await sees(".item", "task");
    await page.keyboard.press("/");
    await page.keyboard.type("CHILD\n");
    await sees("mark", "child");
    for (const key of ["j", "Enter"]) await page.keyboard.press(key);
    await sees(".panel .reason", "child");
    await page.keyboard.press("j");
    await sees(".panel .finding", "orphan step");
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(await background(), "rgb(14, 16, 22)");
    await page.getByLabel("light and dark").click();
    assert.equal(await background(), "rgb(247, 247, 250)");
  };
  await visit(await serve(t, markedUp(t).root), walk, { colorScheme: "dark", viewport: { width: 390, height: 800 } });
});

test("an append arrives live, at 5,000 steps", async (t) => {
  const root = scratch(t);
  const url = await serve(t, root);
  await visit(url, (page, sees) => sees(".notice", "tracer init"));
  const stepId = (number) => `step_${String(number).padStart(3, "0")}`;
  const events = Array.from({ length: 5000 }, (_, index) => ({
    step_id: stepId(index + 1),
    parent_step_id: index ? stepId(index - (index % 3 === 2 ? 1 : 0)) : null,
    type: index % 10 ? "file_modify" : "checkpoint",
    reason: `reason ${index + 1}`,
  }));
  mkdirSync(join(root, ".cursor/traces/20260509/a1b2c3d4"), { recursive: true });
  writeFileSync(
    join(root, ".cursor/traces/20260509/a1b2c3d4/1_t.json"),
    JSON.stringify({ session: { task: "Long" }, events }),
  );
  await visit(`${url}/#/session?id=a1b2`, async (page, sees) => {
    await sees(".row", "reason 1");
    await page.keyboard.press("End");
    await sees(".panel .reason", "reason 5000");
    assert.ok((await page.locator(".row").count()) < 40);
    const params = {
      name: "append_trace",
      arguments: { session_id: "a1b2c3d4", type: "decision", reason: "just now" },
    };
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    await fetch(`${url}/mcp`, {
      method: "POST",
      headers,
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    await sees(".row", "just now");
  });
});

test("an exported page needs nothing else, and has no prompts", async (t) => {
  const { root } = markedUp(t);
  const open = (walk, ...words) => {
    const [file, text] = [join(scratch(t), "page.html"), tracer(root, ...words)];
    assert.doesNotMatch(text, /(prompt|thought) \\u003cimg/);
    writeFileSync(file, text);
    return visit(pathToFileURL(file).href, walk);
  };
  const session = async (page, sees) => {
    await page.locator(".row", { hasText: "child" }).click();
    await sees(".panel .code", `code = '${MARKUP}'`);
  };
  await open(session, "render", "--mode", "html");
  await open((page, sees) => sees(".attention .code", MARKUP), "review", "--format", "html");
  assert.match(tracer(root, "render", "--mode", "html", "--verbose"), /thought: thought \\u003cimg/);
});

test("Swagger UI lists the routes and calls one", async (t) => {
  await visit(`${await serve(t, scratch(t))}/docs`, async (page, sees) => {
    await sees(".opblock", "/api/review");
    await page.locator(".opblock-summary", { hasText: "/health" }).click();
    await page.getByRole("button", { name: "Try it out" }).click();
    await page.getByRole("button", { name: "Execute" }).click();
    await sees(".live-responses-table", "cursor-session-tracer");
  });
});
