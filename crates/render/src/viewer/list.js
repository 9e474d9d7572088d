// The sessions.

const OUTCOMES = Object.fromEntries(["completed", "partial", "aborted", "open", "untraced"].map((it) => [it, it]));
const AGES = { "1d": "Last day", "7d": "Last week", "30d": "Last month" };

const listPage = {
  title: "Sessions",
  fields: () => [
    textField("q", "Search reasons, prompts, commands, marks"),
    textField("file", "File or folder"),
    choiceField("outcome", "Any outcome", OUTCOMES),
    choiceField("since", "Any time", AGES),
  ],
  open(given) {
    const [route, draw] = given.q?.trim() ? ["/api/search", matchList] : ["/api/sessions", sessionList];
    return liveView(
      () => api(route, given),
      (answer) => draw(answer, given),
      "a.item",
    );
  },
};

function sessionList({ sessions, total, advice }, given) {
  const start = "Run `tracer init`, then give the agent a task. `tracer demo` records an example.";
  const nothing = server.sessions
    ? notice("No session matches", "Loosen the filters.")
    : notice("No sessions yet", start);
  return [
    sessions.length ? h(".card", {}, sessions.map(sessionItem)) : [nothing, pullHint(), advice.map(sentenceLine)],
    pageLinks(given, sessions.length, total, "session", ["Newer", "Older"]),
  ];
}

function sessionItem(session) {
  const { marks, cursor_stats: usage } = session;
  const findings = tellingFindings(session.findings, session.untraced);
  const state = session.untraced ? "untraced" : (session.outcome ?? "open");
  const tokens = (usage.tokens_in ?? 0) + (usage.tokens_out ?? 0);
  const facts = [
    minute(session.started_at),
    session.host,
    !session.untraced && count(session.event_count, "step"),
    count(session.file_count, "file"),
    tokens && count(tokens, "token"),
    session.follows && `follow-up of ${session.follows}`,
  ];
  return h(
    "a.item",
    { href: linkTo("session", { id: session.session_id }) },
    h(".grow", {}, h(".title.clamp", {}, session.task), factLine(session.session_id, ...facts)),
    h(
      ".badges",
      {},
      session.tests_failing && badge("error", "tests failing"),
      findings.length > 0 && badge(findings[0].severity, count(findings.length, "finding")),
      marks.length > 0 && badge("error", "regression"),
      badge(state),
    ),
  );
}
