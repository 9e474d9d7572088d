// The address decides the view, and the keyboard moves within it.

const VIEWS = new Map([
  ["", listView],
  ["session", sessionView],
  ["file", fileView],
  ["review", reviewView],
  ["stats", statsView],
]);
const TABS = [
  ["", "Sessions"],
  ["file", "File"],
  ["review", "Review"],
  ["stats", "Stats"],
];
const MOVES = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1, End: Infinity, Home: -Infinity };

const tabs = h("nav");
const stage = h(".stage");
let [view, leaving] = [{}, new AbortController()];

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, asked, query] = location.hash.match(/^#?\/?([^?]*)(.*)$/s);
  const name = embedded ? (embedded.review ? "review" : "session") : asked;
  const tab = ([to, text]) =>
    h("a", { href: linkTo(to), "aria-current": to === name.replace("session", "") && "page" }, text);
  fill(tabs, !embedded && TABS.map(tab));
  const open = VIEWS.get(name) ?? (() => Promise.reject(new Error("There is no such page")));
  const next = await open(Object.fromEntries(new URLSearchParams(query)), signal).catch((error) => ({
    element: h("main.page", {}, notice(error.message, error.hint)),
  }));
  if (signal.aborted) return;
  view = next;
  document.title = view.title ? `${view.title.slice(0, 80)} · tracer` : "tracer";
  fill(stage, view.element);
  view.shown?.();
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

function onKey(event) {
  const isTyping = event.target.matches("input, select");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && stage.querySelector("input")) stage.querySelector("input").select();
  else if (Object.hasOwn(MOVES, event.key) && view.move) view.move(MOVES[event.key]);
  else return;
  event.preventDefault();
}

const logo = svg(
  "svg",
  { width: 22, height: 22, viewBox: "0 0 22 22", "aria-hidden": true },
  svg("path", { class: "edge", d: "M6 6 V10 Q6 16 16 16" }),
  svg("path", { class: "node", "data-type": "decision", d: "M6 1 L11 6 L6 11 L1 6Z" }),
  svg("path", { class: "node", "data-type": "file_modify", d: "M13 13 H19 V19 H13Z" }),
);
const keys = h("span.keys", {}, h("kbd", {}, "j"), h("kbd", {}, "k"), "to move");
const theme = h("button.button", { onclick: switchTheme, "aria-label": "Switch between light and dark" }, "◐");
document.body.append(h("header.bar", {}, h("span.brand", {}, logo, "tracer"), tabs, h(".grow"), keys, theme), stage);
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
route();
