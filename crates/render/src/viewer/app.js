// The bar, the theme and the keyboard, around the pages.

const PAGES = new Map([
  ["", listPage],
  ["session", sessionPage],
  ["file", filePage],
  ["review", reviewPage],
  ["stats", statsPage],
]);
const UNKNOWN_PAGE = { open: async () => ({ element: notice("There is no such page") }) };
const MOVES = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1, End: Infinity, Home: -Infinity };
const THEME_KEY = "tracer-theme";

const tabs = h("nav", { "aria-label": "Views" });
const outage = h(".outage", { role: "status" });

function showTabs(current) {
  const tab = ([name, { title }]) =>
    title && h("a", { href: linkTo(name), "aria-current": name === current.replace("session", "") && "page" }, title);
  fill(tabs, !embedded && [...PAGES].map(tab));
}

function showOutage() {
  const words = server.isUp
    ? ""
    : "tracer does not answer, so this page may be out of date. Is `tracer serve` still running?";
  if (Boolean(words) !== outage.hasChildNodes()) fill(outage, withCode(words));
}

/** A browser may refuse storage. The theme then lasts as long as the page. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, dataset.theme));
}

function onKey(event) {
  const isTyping = event.target.matches("input, select");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  // In the panel, the arrows scroll.
  const isMove = Object.hasOwn(MOVES, event.key) && (event.key.length === 1 || !event.target.closest(".panel"));
  if (event.key === "/" && form) form.querySelector("input").select();
  else if (isMove && view.move) view.move(MOVES[event.key]);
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
build(document.documentElement, { "data-theme": withStorage((storage) => storage.getItem(THEME_KEY)) }, []);
document.body.append(
  h("header.bar", {}, h("span.brand", {}, logo, "tracer"), tabs, h(".grow"), keys, theme),
  outage,
  stage,
);
history.scrollRestoration = "manual";
stage.addEventListener("scroll", keepScroll, { capture: true });
addEventListener("hashchange", () => route());
addEventListener("keydown", onKey);
narrow.addEventListener("change", () => route({ keepsForm: true }));
route();
if (!embedded) watch(() => (showOutage(), keepUp()));
