import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { parseFlowchart } from "./mermaid.js";
import { scratch, tracer } from "./support.js";

const TYPES = ["decision", "file_read", "file_modify", "file_create", "file_delete", "tool_call", "checkpoint", "x]"];
const AWKWARD = [
  "`code` first",
  'say "hi" [a] {b} (c) |d|',
  "Vec<String> & <br/> <script>alert(1)</script>",
  "#123; #quot; &amp;",
  "end",
  "a --> b; click a call x()",
  "direction TB",
  "%%{init: {'theme':'dark'}}%% %% comment",
  "$$x^2$$ fa:fa-car",
  "back\\slash\\",
  "**bold** _it_ snake_case",
  "1. item",
  "- item",
  "style a fill:#f00;",
  "认证 🚀 مستند ﬂ°°60¶ß",
  "accTitle: x",
  "---",
  "@{ shape: circle }",
  ":::evil",
];

function diagramOf(steps) {
  const root = scratch();
  const folder = join(root, ".cursor/traces/20260509/a1b2c3d4");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "1_t.json"), JSON.stringify({ session: { task: AWKWARD.join(" ") }, events: steps }));
  return tracer(root, "render", "--mode", "mermaid");
}

const stepId = (index) => `step_${String(index + 1).padStart(3, "0")}`;
const chain = (reasons) =>
  reasons.map((reason, index) => ({
    step_id: stepId(index),
    parent_step_id: index ? stepId(index - 1) : null,
    type: TYPES[index % TYPES.length],
    reason,
    files_modified: [reason],
  }));

test("awkward text parses, and comes out as it went in", async () => {
  const { nodes, edges } = await parseFlowchart(diagramOf(chain(AWKWARD)));
  assert.deepEqual([nodes.size, edges.length], [AWKWARD.length + 1, AWKWARD.length]);
  AWKWARD.forEach((reason, index) => assert.equal(nodes.get(stepId(index)).lines[1], reason));
  assert.equal(new Set(TYPES.map((_, index) => nodes.get(stepId(index)).shape)).size, TYPES.length);
});

test("seeded random text, ids and parents parse", async () => {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const pieces = [..."\"'`<>[]{}()|#;&%\\/\n\r\t\0\x1b-=.:@*_~ ", ...AWKWARD];
  const text = () => Array.from({ length: below(8) }, () => pieces[below(pieces.length)]).join("");
  for (let round = 0; round < 20; round++) {
    const steps = Array.from({ length: 30 }, () => ({
      step_id: below(3) ? stepId(below(30)) : text(),
      parent_step_id: stepId(below(30)),
      type: below(2) ? TYPES[below(TYPES.length)] : text(),
      reason: text(),
    }));
    assert.equal((await parseFlowchart(diagramOf(steps))).nodes.size, steps.length + 1);
  }
});

test("a long session stays within the limits", async () => {
  for (const reason of ["", AWKWARD.join(" ")]) {
    const text = diagramOf(chain(Array(2000).fill(reason)));
    assert.ok(text.length < 50_000);
    assert.match((await parseFlowchart(text)).nodes.get("left_out").lines[0], /of 2000 left out/);
  }
});
