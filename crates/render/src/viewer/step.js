// The panel that tells one step's story.

const PARENTS_SHOWN = 12;
const LINES_SHOWN = 60;
const FILE_LISTS = {
  modified: "files_modified",
  created: "files_created",
  deleted: "files_deleted",
  read: "files_read",
};

function actionLine(action) {
  const tone = action.undeclared ? "error" : action.ok === false ? "error" : action.ok ? "completed" : "plain";
  return h(
    ".action",
    { "data-kind": action.kind, "data-undeclared": action.undeclared, title: action.text },
    action.undeclared && badge("error", "undeclared"),
    h("span.what", {}, action.text),
    action.result && h("span.result", { "data-tone": tone }, action.result),
    action.tests && h("span.muted", {}, testCounts(action.tests)),
    action.cause?.command && h("span.muted", {}, `by ${action.cause.command}`),
  );
}

/** A step's parents, the nearest first, and always its root. */
function chainList(parents, link) {
  const shown =
    parents.length > PARENTS_SHOWN ? [...parents.slice(0, PARENTS_SHOWN - 1), null, parents.at(-1)] : parents;
  const item = (step) =>
    step
      ? h("li", { "data-type": step.type }, h(".head", {}, link(step), typeBadge(step.type)), h("p", {}, step.reason))
      : h("li.muted", {}, count(parents.length - PARENTS_SHOWN, "more step"));
  return parents.length > 0 && section("Follows from", h("ol.chain", {}, shown.map(item)));
}

function codeBlock({ path, start, lines }) {
  const line = (text, index) => h(".line", {}, h("span.number", {}, start + index), h("span", {}, text));
  const more = lines.length > LINES_SHOWN && h(".muted", {}, count(lines.length - LINES_SHOWN, "more line"));
  return h(
    ".snippet",
    {},
    h("header", {}, fileLink(path, start, `${path}:${start}`)),
    h(".code", {}, lines.slice(0, LINES_SHOWN).map(line), more),
  );
}

function stepPanel(session, row, pick) {
  const { step, place, actions, findings } = row;
  const seen = actions.length > 0 && section("What the hooks saw", actions.slice(0, 500).map(actionLine));
  if (!step) return [h("h2", {}, row.title), seen];
  const parents = [];
  for (let at = step.parent; at !== null; at = session.steps[at].parent) parents.push({ ...session.steps[at], at });
  const parentLink = (parent) => h("button.link", { onclick: () => pick(parent.at) }, parent.step_id);
  const files = Object.entries(FILE_LISTS).flatMap(([verb, list]) =>
    step[list].slice(0, 200).map((path) => h(".file", {}, h("span.muted", {}, verb), fileLink(path))),
  );
  return [
    h(
      ".head",
      {},
      h("code", {}, step.step_id),
      typeBadge(step.type),
      h("span.muted", {}, `${clock(step.timestamp)} UTC`),
    ),
    h("p.reason", {}, step.reason),
    step.notes && h("p.notes", {}, step.notes),
    findings.map((finding) => h(".finding", {}, findingLine(finding))),
    chainList(parents, parentLink),
    files.length > 0 && section("Files", files),
    actions.some((action) => action.kind === "edit" && action.step === place) && survivingSection(session, step, place),
    seen,
  ];
}

function survivingSection(session, step, place) {
  const body = h(".muted", {}, "Looking…");
  const found = embedded
    ? Promise.resolve({ surviving: embedded.surviving.filter((run) => run.step_id === step.step_id) })
    : api(`/api/sessions/${encodeURIComponent(session.session_id)}/surviving`, { step: place });
  found.then(
    ({ surviving }) =>
      surviving.length
        ? body.replaceWith(...surviving.map(codeBlock))
        : fill(body, "None, in the files that can be shown."),
    (error) => fill(body, error.message),
  );
  return section("Its lines that survive", body);
}

function testCounts(counts) {
  const kinds = ["failed", "passed", "skipped"].filter((kind) => counts[kind] > 0);
  return kinds.map((kind) => `${counts[kind]} ${kind}`).join(", ") || "no test ran";
}
