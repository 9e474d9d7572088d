// The rows of a session: what the agent said, beside what it did. Their heights are known beforehand,
// so that only those on screen need exist.

const ACTIONS_IN_ROW = 5;
const narrow = matchMedia("(max-width: 760px)");

/** One row for each step, after one for what came before the first. */
function timelineRows(session) {
  const { nodes, width } = layOutGraph(session.steps);
  const rows = session.steps.map((step, place) => ({
    step,
    place,
    node: nodes[place],
    actions: [],
    findings: [],
    marks: [],
  }));
  const byId = new Map(rows.map((row) => [row.step.step_id, row]));
  const title = rows.length ? "Before the first step" : "No step was declared";
  const opening = { title, place: -1, actions: [], findings: [], marks: [] };
  session.actions.forEach((action) => (rows[action.step ?? action.after] ?? opening).actions.push(action));
  session.findings.forEach((finding) => byId.get(finding.step_id)?.findings.push(finding));
  session.marks.forEach((mark) => byId.get(mark.step_id)?.marks.push(mark));
  // A mark also shows on the steps that follow from the marked one.
  for (const row of rows) row.marks.push(...(rows[row.step.parent]?.marks ?? []));
  const all = opening.actions.length || !rows.length ? [opening, ...rows] : rows;
  let top = 0;
  for (const row of all) {
    row.brief = briefActions(row.actions);
    const actions = 24 * row.brief.length;
    Object.assign(row, { top, height: narrow.matches ? 86 + actions : Math.max(row.step ? 92 : 50, 24 + actions) });
    top += row.height;
  }
  return { rows: all, width, height: top };
}

const isFailedTest = (action) => action.ran_tests && action.ok === false;

/** Reads are folded. The last failed test is always kept, and then what disagrees or failed. */
function briefActions(actions) {
  const reads = new Set(actions.filter((action) => action.kind === "read").map((action) => action.path));
  const firstRead = actions.find((action) => action.kind === "read");
  const folded = actions
    .filter((action) => action === firstRead || !["read", "thought", "turn_end"].includes(action.kind))
    .map((action) =>
      action === firstRead && reads.size > 1 ? { ...action, text: `read ${count(reads.size, "file")}` } : action,
    );
  if (folded.length <= ACTIONS_IN_ROW) return folded;
  const vital = [folded.findLast(isFailedTest), folded.findLast((action) => action.ran_tests)];
  const urgency = (action) =>
    vital.includes(action) ? 3 : action.undeclared || action.kind === "gap" ? 2 : Number(action.ok === false);
  const kept = new Set(folded.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, ACTIONS_IN_ROW - 1));
  return [
    ...folded.filter((action) => kept.has(action)),
    { kind: "read", text: `and ${folded.length - kept.size} more` },
  ];
}

function rowElement(row, layout, isPicked, pick) {
  const { step, place } = row;
  const isMarked = row.marks.some((mark) => mark.step_id === step.step_id);
  const badges = [
    row.marks.length > 0 && badge("error", isMarked ? "regression" : "follows a regression"),
    row.findings.map((finding) => badge(finding.severity, kindName(finding))),
  ];
  const said = step
    ? [h(".head", {}, h("code", {}, step.step_id), typeBadge(step.type), badges), h("p.clamp", {}, step.reason)]
    : h("span.muted", {}, row.title);
  return h(
    ".row",
    {
      id: `row${place}`,
      role: "option",
      "aria-selected": String(isPicked),
      "aria-posinset": place - layout.rows[0].place + 1,
      "aria-setsize": layout.rows.length,
      onclick: () => pick(place),
      style: { top: `${row.top}px`, height: `${row.height}px` },
    },
    h(".graph", {}, step && graphCell(row.node, layout.width, row.height)),
    h(".said", {}, said),
    h(
      ".did",
      {},
      row.brief.map((action) => actionLine(action)),
    ),
  );
}

/** The row and the action that an address or a finding means. */
function locate(rows, { step, at, time, path, finding }) {
  const changes = (action) => ["edit", "delete"].includes(action.kind);
  const isOfPath = (action) => path && changes(action) && action.path === path;
  const last = (isIt) => {
    const row = rows.findLast((row) => row.actions.some(isIt));
    return row && { row, action: row.actions.findLast(isIt) };
  };
  const whole = (row) => row && { row, action: row.actions.findLast(isOfPath) };
  return (
    whole(rows.find((row) => String(row.place) === at)) ??
    whole(step ? rows.findLast((row) => row.step?.step_id === step) : undefined) ??
    last((action) => action.at === time) ??
    last((action) => finding === "failing_at_end" && isFailedTest(action)) ??
    last((action) => isOfPath(action) && action.undeclared) ??
    last(isOfPath) ??
    whole(rows.findLast((row) => Object.values(FILE_LISTS).some((list) => row.step?.[list].includes(path)))) ??
    last((action) => finding === "untested_change" && changes(action)) ??
    last((action) => finding === "undeclared_change" && action.undeclared) ??
    // What is said of a session as a whole was found at its end.
    whole(finding ? rows.at(-1) : (rows.find((row) => row.step) ?? rows[0]))
  );
}

const placeOfFinding = (finding) => ({ step: finding.step_id, path: finding.path, finding: finding.kind });
