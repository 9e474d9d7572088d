// What a search has found.

/** How much of a long text is shown on each side of a match. */
const AROUND_MATCH = 90;
const PATHS_IN_MATCH = 3;

/** Every second part is a match. */
function highlighted(parts) {
  return parts.map((part, index) => {
    if (index % 2) return h("mark", {}, part);
    const [isFirst, isLast, letters] = [index === 0, index === parts.length - 1, [...part]];
    if (letters.length <= 2 * AROUND_MATCH) return part;
    const afterMatch = isFirst && !isLast ? [] : letters.slice(0, AROUND_MATCH);
    const beforeMatch = isLast ? [] : letters.slice(-AROUND_MATCH);
    return [...afterMatch, " … ", ...beforeMatch].join("");
  });
}

function matchItem(match) {
  const isMatch = (parts) => parts.length > 1;
  const paths = match.path_parts.toSorted((a, b) => isMatch(b) - isMatch(a)).slice(0, PATHS_IN_MATCH);
  const isAction = !match.step_id && !["task", "mark"].includes(match.type);
  return h(
    "a.item",
    { href: linkTo("session", { id: match.session_id, step: match.step_id, time: isAction && match.at }) },
    h(
      ".grow",
      {},
      h(match.type === "command" ? "code.words" : ".words", {}, highlighted(match.parts)),
      isMatch(match.note_parts) && h(".words.notes", {}, highlighted(match.note_parts)),
      match.type !== "task" && h(".task.cut", {}, "In: ", h("bdi", {}, match.task)),
      factLine(match.session_id, match.step_id, minute(match.at), ...paths.map(highlighted)),
    ),
    typeBadge(match.type),
  );
}

function matchList({ matches, total }, given) {
  const hint = "Every word must occur in one text, such as a step or a command. Try fewer words or filters.";
  return [
    matches.length ? h(".card", {}, matches.map(matchItem)) : [notice("No match", hint), pullHint()],
    pageLinks(given, matches.length, total, "result", ["Better", "Further"]),
  ];
}
