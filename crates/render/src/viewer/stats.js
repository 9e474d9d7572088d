// Figures across sessions.

function chart(title, rows) {
  const most = Math.max(...rows.map(([number]) => number));
  const row = ([number, name, more]) =>
    h(
      ".entry.chart",
      { tabindex: -1 },
      h(".grow", {}, name, more && h(".muted", {}, more)),
      h(".meter", {}, h("span", { "data-type": "decision", style: { width: `${(100 * number) / most}%` } })),
      h("strong", {}, number.toLocaleString("en")),
    );
  return rows.length > 0 && h(".card", {}, h("h2", {}, title), rows.map(row));
}

function groupRow(group) {
  const facts = [
    ...Object.entries(group.outcomes).map(([outcome, number]) => `${number} ${outcome}`),
    group.tokens && `${count(group.tokens, "token")} in ${group.with_tokens} (${group.measured} measured)`,
    group.cost_usd && `$${group.cost_usd.toFixed(2)} in ${group.with_cost}`,
  ];
  return [group.sessions, group.name, facts.filter(Boolean).join(", ")];
}

async function statsView(given) {
  const stats = await api("/api/stats", given);
  const share = (part, whole) =>
    `${part} of ${whole}${stats.too_few_to_compare ? "" : ` (${Math.round((100 * part) / whole)}%)`}`;
  const kindRow = (kind) => [
    kind.findings,
    kind.kind.replaceAll("_", " "),
    `in ${share(kind.marked, stats.marked)} marked sessions, ${share(kind.unmarked, stats.unmarked)} unmarked`,
  ];
  const fileRow = (paths, sessions) => [sessions, paths.flatMap((path) => [" + ", fileLink(path)]).slice(1)];
  const tooFew = "Too few to compare marked sessions with unmarked ones";
  const element = h(
    "main.page",
    {},
    h("h1", {}, "Stats"),
    filterForm("stats", textField("since", "Since, such as 30d or 2026-05-09", given)),
    h(
      "p.score",
      {},
      h("strong", {}, count(stats.sessions, "session")),
      ` ${stats.observed} seen by hooks, ${stats.marked} marked`,
    ),
    chart(
      "Files changed by the most sessions",
      stats.files.map((file) => fileRow([file.path], file.sessions)),
    ),
    chart(
      "Files changed together",
      stats.changed_together.map((pair) => fileRow(pair.paths, pair.sessions)),
    ),
    chart("Findings by kind", stats.findings.map(kindRow)),
    stats.too_few_to_compare && notice(tooFew, "That takes ten of each. `tracer mark` records a regression."),
    chart("Sessions by model", stats.by_model.map(groupRow)),
    chart("Sessions by week", stats.by_week.map(groupRow)),
  );
  return { title: "Stats", element, move: (by) => stepFocus([...element.querySelectorAll(".entry")], by) };
}
