// The header of a session.

const FINDINGS_IN_HEADER = 3;
/** So many findings of one kind are one line, as in the terminal's review. */
const ALIKE = 4;
const IDLE_AFTER_MS = 10 * 60_000;

/** An open session is "live" only while the server answers and the agent is at work. */
function stateBadge(session, isRemoved) {
  if (isRemoved) return badge("error", "removed from the store");
  if (session.state !== "open" || embedded || !server.isUp) return badge(session.state);
  const times = [session.started_at, session.steps.at(-1)?.timestamp, session.actions.at(-1)?.at];
  const last = times.filter(Boolean).sort().at(-1);
  if (Date.now() - Date.parse(last) < IDLE_AFTER_MS) return badge("open", "live");
  return badge("warning", last ? `idle since ${minute(last)}` : "idle");
}

function sessionFindings(session, goTo) {
  const button = (finding) => h("button", { onclick: () => goTo(placeOfFinding(finding)) }, findingLine(finding));
  const findings = tellingFindings(session.findings, session.state === "untraced");
  const kinds = Map.groupBy(findings, ({ kind, level }) => `${kind} ${level}`);
  const groups = [...kinds.values()].flatMap((alike) => (alike.length >= ALIKE ? [alike] : alike.map((it) => [it])));
  const line = (group) => findingGroup(`alike ${group[0].kind}`, group, button(group[0]), button);
  return longList("findings", groups, FINDINGS_IN_HEADER, "finding", (shown) => shown.map(line));
}

function sessionHeader(session, status, goTo) {
  const { follows, exchanges, steps } = session;
  const size = exchanges.length ? count(exchanges.length, "request") : count(steps.length, "step");
  const facts = [minute(session.started_at), session.author, session.host, session.git?.branch, size];
  const followUp = ({ session_id, request, files }) =>
    remark(
      "warning",
      "follow-up",
      "After its end, ",
      sessionLink(session_id, { path: files[0] }),
      ` changed ${files.join(", ")}`,
      request && [", after the request: ", h("bdi", {}, shortened(request))],
    );
  const markButton = (mark) =>
    h("button", { onclick: () => goTo({ step: mark.step_id, edit: mark.edit, finding: "marked" }) }, markLine(mark));
  const runButton = (words, result) => h("button.quiet", { onclick: () => goTo(placeOfResult(result)) }, words);
  // The served page has these above every view.
  const unreadable = embedded ? session.unreadable : [];
  return [
    h(
      ".head",
      {},
      h(".grow", {}, longText("h1", session.task)),
      session.tests_failing && badge("error", "tests failing"),
      status,
    ),
    factLine(session.session_id, ...facts, session.usage !== "unknown" && session.usage),
    provenanceLine(),
    resultRows(session.results, runButton),
    follows && remark("info", "follow-up", "This went on after session ", sessionLink(follows), " had ended."),
    unreadable.map(({ file, error }) => remark("warning", "unreadable", `${file}: ${error}`)),
    session.marks.map(markButton),
    // A request shows its own.
    exchanges.length === 0 && laterReasons(session.later_reasons),
    sessionFindings(session, goTo),
    session.remarks.map(sentenceLine),
    session.follow_ups.map(followUp),
  ];
}
