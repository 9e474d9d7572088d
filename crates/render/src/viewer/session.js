// One session: the graph, beside what the agent said and what it did.

const ACTIONS_IN_ROW = 5;
const FINDINGS_IN_HEADER = 3;
const POLL_MS = 1000;
const narrow = matchMedia("(max-width: 760px)");

/** One row for each step, after one for what came before the first. */
function timelineRows(session) {
  const { nodes, width } = layOutGraph(session.steps);
  const rows = session.steps.map((step, place) => ({ step, place, node: nodes[place], actions: [], findings: [] }));
  const byId = new Map(rows.map((row) => [row.step.step_id, row]));
  const title = rows.length ? "Before the first step" : "No step was declared";
  const opening = { title, place: -1, actions: [], findings: [] };
  session.actions.forEach((action) => (rows[action.step ?? action.after] ?? opening).actions.push(action));
  session.findings.forEach((finding) => byId.get(finding.step_id)?.findings.push(finding));
  const asFinding = (mark) => ({ severity: "error", kind: "regression", message: mark.note });
  session.marks.forEach((mark) => byId.get(mark.step_id)?.findings.push(asFinding(mark)));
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

/** Reads are folded, and what disagrees or failed is the last to be left out. */
function briefActions(actions) {
  const reads = new Set(actions.filter((action) => action.kind === "read").map((action) => action.path));
  const firstRead = actions.find((action) => action.kind === "read");
  const folded = actions
    .filter((action) => action === firstRead || !["read", "thought", "turn_end"].includes(action.kind))
    .map((action) =>
      action === firstRead && reads.size > 1 ? { ...action, text: `read ${count(reads.size, "file")}` } : action,
    );
  if (folded.length <= ACTIONS_IN_ROW) return folded;
  const urgency = (action) => 2 * Number(action.undeclared) + Number(action.ok === false);
  const kept = new Set(folded.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, ACTIONS_IN_ROW - 1));
  return [
    ...folded.filter((action) => kept.has(action)),
    { kind: "read", text: `and ${folded.length - kept.size} more` },
  ];
}

function rowElement(row, width, isPicked, pick) {
  const { step } = row;
  const marks = row.findings.map((finding) => badge(finding.severity, finding.kind.replaceAll("_", " ")));
  const said = step
    ? [h(".head", {}, h("code", {}, step.step_id), typeBadge(step.type), marks), h("p.clamp", {}, step.reason)]
    : h("span.muted", {}, row.title);
  return h(
    ".row",
    {
      role: "option",
      "aria-selected": String(isPicked),
      onclick: () => pick(row.place),
      style: { top: `${row.top}px`, height: `${row.height}px` },
    },
    h(".graph", {}, step && graphCell(row.node, width, row.height)),
    h(".said", {}, said),
    h(".did", {}, row.brief.map(actionLine)),
  );
}

function sessionHeader(session, pickFinding) {
  const facts = [`${minute(session.started_at)} UTC`, session.git?.branch, count(session.steps.length, "step")];
  const findings = session.findings.map((finding) =>
    h("button.finding", { onclick: () => pickFinding(finding) }, findingLine(finding)),
  );
  const more = findings.splice(FINDINGS_IN_HEADER);
  return [
    h(
      ".head",
      {},
      h("h1.clamp", {}, session.task),
      badge(session.state, session.state === "open" && !embedded ? "live" : session.state),
    ),
    factLine(session.session_id, ...facts, session.usage !== "unknown" && session.usage),
    !session.observed &&
      h(".finding", {}, badge("info", "not observed"), "No hook saw this session, so this is the agent's own account."),
    session.unreadable.map(({ file, error }) => h(".finding", {}, badge("warning", "unreadable"), `${file}: ${error}`)),
    session.marks.map(markLine),
    findings,
    more.length > 0 && h("details", {}, h("summary", {}, count(more.length, "more finding")), more),
  ];
}

async function sessionView(given, signal) {
  const routeOf = (id) => `/api/sessions/${encodeURIComponent(id)}`;
  let session = embedded?.session ?? (await api(routeOf(given.id ?? "latest")));
  let layout, picked;
  const [header, panel, canvas] = [h("header.summary"), h("aside.panel", { "aria-live": "polite" }), h(".canvas")];
  const scroller = h(".scroller", { role: "listbox", tabindex: 0, "aria-label": "Steps", onscroll: drawRows }, canvas);
  const columns = h(".columns", {}, h("span"), h("span", {}, "What it said"), h("span", {}, "What it did"));
  const timeline = h(".timeline", {}, header, columns, scroller);
  const rowAt = (place) => layout.rows[place - layout.rows[0].place];

  function drawRows() {
    const [from, to] = [scroller.scrollTop - 400, scroller.scrollTop + innerHeight + 400];
    const visible = layout.rows.filter((row) => row.top + row.height > from && row.top < to);
    fill(
      canvas,
      visible.map((row) => rowElement(row, layout.width, row.place === picked, pick)),
    );
  }

  function pick(place) {
    const row = rowAt(place);
    if (!row) return;
    picked = place;
    // A place is used only where the step's id would find another.
    const isUnique = session.steps.findLastIndex((step) => step.step_id === row.step?.step_id) === place;
    remember("session", {
      id: session.session_id,
      step: isUnique ? row.step?.step_id : null,
      at: isUnique && row.step ? null : place,
    });
    fill(panel, stepPanel(session, row, pick)).scrollTop = 0;
    scroller.scrollTop = Math.min(row.top, Math.max(scroller.scrollTop, row.top + row.height - scroller.clientHeight));
    drawRows();
  }

  function pickFinding({ step_id, path }) {
    const isIt = (row) =>
      step_id
        ? row.step?.step_id === step_id
        : row.actions.some((action) => action.kind !== "read" && action.path === path);
    pick(layout.rows.findLast(isIt)?.place);
  }

  function draw() {
    layout = timelineRows(session);
    timeline.style.setProperty("--graph", `${layout.width}px`);
    canvas.style.height = `${layout.height}px`;
    fill(header, sessionHeader(session, pickFinding));
    drawRows();
  }

  async function poll() {
    const grown = await api(routeOf(session.session_id), { version: session.version }).catch(() => null);
    if (signal.aborted) return;
    if (grown) {
      const wasAtEnd = scroller.scrollTop + scroller.clientHeight >= layout.height - 4;
      const before = JSON.stringify(rowAt(picked));
      session = grown;
      draw();
      if (wasAtEnd) scroller.scrollTop = layout.height;
      if (JSON.stringify(rowAt(picked)) !== before)
        fill(panel, stepPanel(session, rowAt(picked) ?? layout.rows[0], pick));
    }
    setTimeout(poll, POLL_MS);
  }

  draw();
  narrow.addEventListener("change", draw, { signal });
  if (!embedded) setTimeout(poll, POLL_MS);
  const named = session.steps.findLastIndex((step) => step.step_id === given.step);
  return {
    title: session.task,
    element: h("main.split", {}, timeline, panel),
    shown: () => pick([Number(given.at), named < 0 ? 0 : named, -1].find(rowAt)),
    move: (by) => pick(Math.max(layout.rows[0].place, Math.min(layout.rows.at(-1).place, picked + by))),
  };
}
