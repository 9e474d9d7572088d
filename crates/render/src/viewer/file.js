// One file, with a gutter coloured by decision.

const HUES = [265, 195, 140, 35, 320, 225, 85, 170];

async function fileView(given) {
  const form = filterForm(
    "file",
    textField("path", "A file, such as src/auth.py", given),
    textField("rev", "Commit", given),
  );
  if (!given.path) {
    const hint = "Type its path above, or follow a link from a step.";
    return { element: h("main.page", {}, h("h1", {}, "File"), form, notice("Which file?", hint)) };
  }
  const [, path, typedLine] = given.path.match(/^(.*?)(?::(\d+))?$/s);
  const file = await api("/api/why", { path, rev: given.rev });
  const panel = h("aside.panel", { "aria-live": "polite" });
  const decisions = new Map();
  let picked = -1;

  const blocks = file.ranges.map((range, index) => {
    const key = `${range.session_id}/${range.step_id}`;
    if (range.evidence === "observed" && !decisions.has(key)) decisions.set(key, HUES[decisions.size % HUES.length]);
    const kind = range.evidence === "observed" && !range.step_id ? "undeclared" : range.evidence;
    const label = { observed: range.reason, undeclared: "Undeclared", declared: "Declared, file level", none: "" }[
      kind
    ];
    const lines = file.lines.slice(range.start - 1, range.end);
    return h(
      ".block",
      { "data-evidence": kind, style: { "--hue": decisions.get(key) ?? 0 }, onclick: () => pick(index) },
      h(".gutter.cut", {}, label),
      h("pre.numbers", {}, lines.map((_, offset) => range.start + offset).join("\n")),
      h("pre.text", {}, lines.join("\n")),
    );
  });

  function pick(index, line = file.ranges[index]?.start, block = "nearest") {
    if (!blocks[index]) return;
    blocks[picked]?.removeAttribute("aria-current");
    picked = index;
    blocks[index].setAttribute("aria-current", true);
    blocks[index].scrollIntoView({ block, inline: "start" });
    remember("file", { path, rev: given.rev, line });
    fill(panel, rangePanel(file.ranges[index], file));
  }

  const line = Number(given.line ?? typedLine);
  const explained = file.ranges
    .map((range, index) => (range.evidence === "none" ? -1 : index))
    .filter((index) => index >= 0);
  const asked = file.ranges.findIndex((range) => range.start <= line && line <= range.end);
  const source = blocks.length
    ? h(".scroller", { tabindex: 0 }, h(".source", {}, blocks))
    : notice("This file is empty");
  return {
    title: file.path,
    element: h("main.split", {}, h(".timeline", {}, h("header.summary", {}, form), source), panel),
    shown: () => (asked < 0 ? pick(explained[0] ?? 0, undefined, "center") : pick(asked, line, "center")),
    move: (by) =>
      pick(by > 0 ? explained.find((index) => index > picked) : explained.findLast((index) => index < picked)),
  };
}

function rangePanel(range, file) {
  const stepLink = (step, id = range.session_id) =>
    viewLink("", "session", { id, step: step.step_id }, step.step_id ?? id);
  const removalSection = (removal) =>
    section(
      `Lines removed before line ${removal.line}`,
      h("p", {}, stepLink(removal, removal.session_id), " ", removal.reason ?? "By an undeclared edit"),
      removal.marks.map(markLine),
    );
  const [tone, evidence] = {
    observed: range.step_id
      ? ["completed", "A hook saw this step write these lines."]
      : ["error", "A hook saw the agent write these lines, and no step says why."],
    declared: [
      "warning",
      "This step lists the file. That is file-level evidence only: no hook saw which lines it changed.",
    ],
    none: ["plain", "No record says that an agent wrote these lines."],
  }[range.evidence];
  const inferred = range.inferred && " They were found by comparing versions.";
  const commit = range.commit && `${range.commit.id.slice(0, 8)} ${range.commit.summary} (${range.commit.author})`;
  const text = (title, value) => value && section(title, h("p", {}, value));
  const lines = range.start === range.end ? `Line ${range.start}` : `Lines ${range.start} to ${range.end}`;
  return [
    h(".head", {}, h("h2", {}, lines), badge(tone, range.evidence), range.session_id && stepLink(range)),
    h("p.muted", {}, evidence, inferred),
    range.marks.map(markLine),
    range.reason && h("p.reason", {}, range.reason),
    range.alternatives.map((other) => text(`Or ${other.step_id}, which also lists this file`, other.reason)),
    chainList(range.chain.slice(1), stepLink),
    text("Prompt", range.prompt),
    text("Thought", range.thought),
    text("White space changed later", range.respaced_by && (range.respaced_by.reason ?? "By an undeclared edit")),
    file.removals.filter((removal) => range.start <= removal.line && removal.line <= range.end + 1).map(removalSection),
    range.task &&
      section("Task", h("p", {}, range.task), factLine(range.session_id, range.state, range.model, minute(range.at))),
    range.other_files.length > 0 &&
      section(
        "Changed with it",
        range.other_files.map((path) => h(".file", {}, fileLink(path))),
      ),
    text("Commit", commit ?? (file.tracked ? "Not committed yet" : "Not in git")),
  ];
}
