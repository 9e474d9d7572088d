// A branch's diff, grouped by decision, with what nothing explains first.

const DIFF_LINES_SHOWN = 200;
const SHARES = {
  observed: "observed",
  declared: "declared only",
  undeclared: "undeclared",
  unrecorded: "with no record",
};

function pieceBlock(piece) {
  const lines = piece.end > piece.start ? `:${piece.start}-${piece.end}` : piece.start ? `:${piece.start}` : "";
  const what = {
    removed: "lines removed",
    deleted: "deleted",
    renamed: `renamed from ${piece.old_path}`,
    binary: "binary",
    mode: `mode ${piece.modes?.join(" to ")}`,
    submodule: "submodule",
    layout: "layout only",
  }[piece.what];
  const diff = piece.diff ?? [];
  const line = (text) =>
    h(".line", { "data-sign": text[0] }, h("span.number", {}, text[0]), h("span", {}, text.slice(1)));
  const name = ["deleted", "binary", "submodule"].includes(piece.what)
    ? h("span.path", {}, piece.path)
    : fileLink(piece.path, piece.start, piece.path + lines);
  const more = diff.length > DIFF_LINES_SHOWN && h(".muted", {}, count(diff.length - DIFF_LINES_SHOWN, "more line"));
  return h(
    ".snippet",
    {},
    h(
      "header",
      {},
      name,
      what && h("span.muted", {}, what),
      piece.only_spacing && h("span.muted", {}, "white space"),
      piece.cause?.command && h("span.muted", {}, `by ${piece.cause.command}`),
      piece.evidence === "declared" && badge("warning", "declared only"),
    ),
    diff.length > 0 && h(".code", {}, diff.slice(0, DIFF_LINES_SHOWN).map(line), more),
  );
}

function attentionCard(review) {
  const context = (item) =>
    item.session_id &&
    h(
      "p.muted",
      {},
      "In session ",
      viewLink("", "session", { id: item.session_id }, item.session_id),
      item.prompt && `, after the prompt: ${item.prompt}`,
    );
  const group = (title, items, draw) =>
    items.length > 0 && h(".entry", { tabindex: -1 }, section(title, items.map(draw)));
  const groups = [
    group("Findings", review.findings, (finding) => h(".finding", {}, findingLine(finding))),
    group(
      "Marked",
      review.sessions.flatMap((task) => task.marks),
      markLine,
    ),
    group("Undeclared agent edits", review.undeclared, (item) => [pieceBlock(item), context(item)]),
    group("Changes with no record", review.unrecorded, pieceBlock),
    group(
      "Not seen",
      [...review.gaps.map((gap) => gap.message), ...review.sessions.flatMap((task) => task.adr_problem ?? [])],
      (message) => h("p", {}, message),
    ),
  ];
  return groups.some(Boolean) && h(".card.attention", {}, h("h2", {}, "Needs attention"), groups);
}

function lastRunLine({ session_id, last_test_run: run }) {
  const tone = { passed: "completed", unknown: "warning" }[run?.verdict] ?? "error";
  const facts = run && [run.tests && testCounts(run.tests), run.stale && "before the last edit of code"];
  const told = run
    ? [badge(tone, run.verdict), " ", h("code", {}, run.command), " ", facts.filter(Boolean).join(", ")]
    : "no test ran";
  return h("p", {}, `Tests of ${session_id}: `, told);
}

function taskCard(task) {
  const entry = (step) =>
    h(
      ".entry",
      { tabindex: -1, "data-fate": step.fate },
      h(
        ".head",
        {},
        viewLink("", "session", { id: task.session_id, step: step.step_id }, h("code", {}, step.step_id)),
        typeBadge(step.type),
        step.fate === "dropped" && badge("warning", "dropped attempt"),
      ),
      h("p", {}, step.reason),
      step.notes && h("p.notes", {}, step.notes),
      step.pieces.map(pieceBlock),
    );
  return h(".card", {}, h("h2", {}, task.task, " ", badge(task.state)), task.steps.map(entry));
}

async function reviewView(given) {
  const form = !embedded && filterForm("review", textField("range", "Base, or BASE..HEAD", given));
  const review = embedded?.review ?? (await api("/api/review", given).catch((error) => ({ error })));
  const element = h("main.page", {}, h("h1", {}, "Review"), form);
  const view = { title: "Review", element, move: (by) => stepFocus([...element.querySelectorAll(".entry")], by) };
  if (review.error) element.append(notice(review.error.message, review.error.hint));
  else if (!review.files.length)
    element.append(notice(`Nothing differs from ${review.against}`, "Name another base above, such as `HEAD~1`."));
  else build(element, {}, reviewParts(review));
  return view;
}

function reviewParts(review) {
  const shares = Object.entries(SHARES).filter(([name]) => review.share[name] > 0);
  const generated = review.files.filter((file) => file.generated).map((file) => file.path);
  const secret = review.files.filter((file) => file.withheld === "secret").map((file) => file.path);
  const { passes, failed_on } = review.verdict;
  return [
    h(
      "p",
      {},
      passes ? badge("completed", "passes the check") : badge("error", `fails the check: ${failed_on.join(", ")}`),
    ),
    h(
      "p.score",
      {},
      h("strong", {}, `${review.share.explained_percent}%`),
      ` of ${count(review.share.changed, "changed line")} explained`,
    ),
    h(
      ".meter",
      {},
      shares.map(([name]) => h("span", { "data-share": name, style: { flex: review.share[name] } })),
    ),
    factLine(
      `${review.against}..${review.head?.slice(0, 8) ?? "work tree"}`,
      count(review.files.length, "file"),
      ...shares.map(([name, label]) => `${review.share[name]} ${label}`),
      generated.length > 0 && `not counted: ${generated.join(", ")}`,
      secret.length > 0 && `not shown, as they may hold secrets: ${secret.join(", ")}`,
      ...review.reformatted.map(
        ({ cause, paths }) => `${cause.command}: ${count(paths.length, "file")}, formatting only`,
      ),
    ),
    review.sessions.filter((task) => task.observed).map(lastRunLine),
    attentionCard(review),
    review.sessions.filter((task) => task.state !== "untraced").map(taskCard),
    review.uncounted.length > 0 &&
      h(
        "details.card",
        {},
        h("summary", {}, "Not counted: white space, formatting and generated files"),
        review.uncounted.map(pieceBlock),
      ),
  ];
}
