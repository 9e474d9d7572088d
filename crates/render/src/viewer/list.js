// The sessions, and search.

const PAGE_SIZE = 50;
const OUTCOMES = ["completed", "partial", "aborted", "open", "untraced"];
const AGES = { "1d": "Last day", "7d": "Last week", "30d": "Last month" };

async function listView(given) {
  const choice = (name, label, options) =>
    h(
      "select",
      { name, "aria-label": label },
      [["", label], ...options].map(([value, text]) => h("option", { value, selected: value === given[name] }, text)),
    );
  const outcomes = OUTCOMES.map((outcome) => [outcome, outcome]);
  const filters = filterForm(
    "",
    textField("q", "Search reasons, tasks and prompts", given),
    textField("file", "File or folder", given),
    !given.q && choice("outcome", "Any outcome", outcomes),
    choice("since", "Any time", Object.entries(AGES)),
  );
  const results = await (given.q?.trim() ? matchList(given) : sessionList(given));
  const element = h("main.page", {}, h("h1", {}, "Sessions"), filters, results);
  return { element, move: (by) => stepFocus([...element.querySelectorAll("a.item")], by) };
}

async function sessionList(given) {
  const { sessions, total, unreadable } = await api("/api/sessions", given);
  const offset = Number(given.offset ?? 0);
  const page = (to, text) => h("a.button", { href: linkTo("", { ...given, offset: to }) }, text);
  const nothing = Object.keys(given).length
    ? notice("No session matches", "Loosen the filters.")
    : notice("No sessions yet", "Run `tracer init`, then give the agent a task. `tracer demo` records an example.");
  return [
    unreadable.map(({ file, error }) => h(".finding", {}, badge("warning", "unreadable"), `${file}: ${error}`)),
    sessions.length ? h(".card", {}, sessions.map(sessionItem)) : nothing,
    total > PAGE_SIZE &&
      h(
        "nav.pages",
        {},
        offset > 0 && page(Math.max(0, offset - PAGE_SIZE), "Newer"),
        `${offset + 1} to ${offset + sessions.length} of ${count(total, "session")}`,
        offset + PAGE_SIZE < total && page(offset + PAGE_SIZE, "Older"),
      ),
  ];
}

function sessionItem(session) {
  const state = session.untraced ? "untraced" : (session.outcome ?? "open");
  const tokens = (session.cursor_stats.tokens_in ?? 0) + (session.cursor_stats.tokens_out ?? 0);
  const facts = [minute(session.started_at), count(session.event_count, "step"), count(session.file_count, "file")];
  return h(
    "a.item",
    { href: linkTo("session", { id: session.session_id }) },
    h(
      ".grow",
      {},
      h(".title.cut", {}, session.task),
      factLine(session.session_id, ...facts, tokens && count(tokens, "token")),
    ),
    session.findings.length > 0 && badge(session.findings[0].severity, count(session.findings.length, "finding")),
    session.marks.length > 0 && badge("error", "regression"),
    badge(state),
  );
}

function factLine(id, ...facts) {
  const known = facts.filter(Boolean).map((fact) => h("span", {}, fact));
  return h(".facts", {}, h("code", {}, id), known);
}

async function matchList(given) {
  const { matches, total } = await api("/api/search", { q: given.q, file: given.file, since: given.since });
  const marked = (parts) => parts.map((part, index) => (index % 2 ? h("mark", {}, part) : part));
  const item = (match) =>
    h(
      "a.item",
      { href: linkTo("session", { id: match.session_id, step: match.step_id }) },
      h(
        ".grow",
        {},
        h(".clamp", {}, marked(match.parts)),
        factLine(
          match.session_id,
          match.step_id,
          minute(match.at),
          match.paths.slice(0, 3).join(", "),
          match.notes.slice(0, 80),
        ),
      ),
      typeBadge(match.type),
    );
  if (!total) return notice("No match", "Every word must occur in one task, step or prompt, so try fewer.");
  return [h(".card", {}, matches.map(item)), h("nav.pages", {}, `The best ${matches.length} of ${total}`)];
}
