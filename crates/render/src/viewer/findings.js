// Findings, and the results of tests and checks, as a session and a review both show them.

const LEVEL_TONES = { red: "error", contradicted: "error", read_first: "warning", note: "info" };
const RESULT_SIGNS = { good: "✓", warning: "!", error: "✕" };

const findingBadge = (finding) => badge(LEVEL_TONES[finding.level], kindName(finding));
const findingLine = (finding, text = finding.message, ...links) =>
  h(".finding", {}, findingBadge(finding), h("span", {}, withCode(text), links));

/** That a chat with no trace has declared none of its changes is what "untraced" says. */
const tellingFindings = (findings, isUntraced) =>
  findings.filter(({ kind }) => !isUntraced || kind !== "undeclared_change");

/** Where in its session a finding is. */
const placeOfFinding = (finding) => ({ step: finding.step_id, path: finding.path, finding: finding.kind });

/** A finding away from its session names that session, and leads to the place in it. */
const findingLink = (finding, id) =>
  findingLine(finding, finding.message, " ", sessionLink(id, placeOfFinding(finding)));

/** Like findings as one line, which unfolds to a line for each. */
function findingGroup(key, findings, first, draw) {
  if (findings.length === 1) return first;
  const members = (isOpen) => isOpen && findings.map(draw);
  return h(".alike", {}, first, h(".members", {}, foldable(key, `Show all ${findings.length} like it`, members)));
}

/** What ran last, beside what the agent said of it. `lead` wraps the run in the way to it. */
function resultRows(checks, lead) {
  const row = (result) =>
    h(
      ".check",
      { "data-tone": result.tone },
      h("span.sign", { "aria-hidden": true }, RESULT_SIGNS[result.tone]),
      h("span.muted", {}, result.check),
      h("span.evidence", {}, lead(withCode(result.evidence), result)),
      result.claim && h("span.claim", {}, result.claim),
    );
  return checks.map(row);
}

/** Only runs of tests can be found among a session's actions. The other checks lead to its end. */
const placeOfResult = ({ check }) => ({ finding: check === "tests" ? "last_tests" : "last_check" });
