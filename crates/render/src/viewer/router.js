// The address decides what is shown. A page keeps its form while its results come and go, and each
// entry of the history keeps its scroll and what was opened in it.
//
// A page is `{title, isSplit, fields, open}`. `open(given)` gives a view, of which only `element` is required:
//   scroller   the part that scrolls, if it is not the stage
//   shown()    once it is on screen
//   move(by)   for the keyboard
//   refresh()  when the store has changed
//   tick()     after every poll

const stage = h("main.stage");
const visits = new Map();
let [page, view, visit, form, results] = [null, {}, { opened: new Set() }];
/** The version of the store that the view shows, and the number of the latest navigation. */
let [shownVersion, navigations] = [null, 0];
let isSubmitting = false;

const linkTo = (name, parameters = {}) => `#/${name}${queryString(parameters)}`;

/** An exported page has no other pages, so there a link is only its text. */
const pageLink = (selector, name, parameters, ...children) =>
  embedded ? h(`span${selector}`, {}, children) : h(`a${selector}`, { href: linkTo(name, parameters) }, children);
const fileLink = (path, where = {}, text = path) => pageLink(".path", "file", { path, ...where }, text);
const sessionLink = (id, where = {}, text = id) => pageLink(".id", "session", { id, ...where }, text);

/** Keeps a choice in the address without a new entry in the history. */
const remember = (name, parameters) => history.replaceState(history.state, "", linkTo(name, parameters));

function address() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)(.*)$/s);
  const only = embedded && (embedded.review ? "review" : "session");
  return { name: only ?? name, given: Object.fromEntries(new URLSearchParams(query)) };
}

function enterVisit() {
  if (!history.state) history.replaceState(Math.random(), "");
  if (!visits.has(history.state)) visits.set(history.state, { opened: new Set() });
  visit = visits.get(history.state);
}

function submit(event) {
  event.preventDefault();
  const target = linkTo(address().name, Object.fromEntries(new FormData(form)));
  isSubmitting = true;
  if (target === location.hash) route();
  else location.hash = target;
}

function enterPage(next) {
  page = next;
  const fields = !embedded && page.fields?.();
  form =
    fields &&
    h("form.filters", { role: "search", onsubmit: submit, onchange: submit }, fields, h("button", { hidden: true }));
  results = h(".results");
  stage.classList.toggle("is-split", Boolean(page.isSplit));
  fill(stage, page.title && h(".top", {}, h("h1", {}, page.title), form), results);
}

function failedView(error) {
  // The answer may be another once the server is back, or the store has changed.
  const retry = () => route({ keepsForm: true });
  const element = h(".stack", { role: "alert" }, notice(error.message, error.hint), pullHint());
  return { element, refresh: retry, tick: () => !error.status && server.isUp && error.hint && retry() };
}

async function route({ keepsForm = isSubmitting } = {}) {
  const [{ name, given }, number] = [address(), ++navigations];
  [view, isSubmitting] = [{}, false];
  enterVisit();
  const next = PAGES.get(name) ?? UNKNOWN_PAGE;
  if (next !== page) enterPage(next);
  showTabs(name);
  if (form && !keepsForm) {
    for (const field of form.querySelectorAll("[name]")) field.value = given[field.name] ?? "";
  }
  results.setAttribute("aria-busy", true);
  if (!embedded) await askState();
  const version = server.version;
  const opened = await next.open(given).catch(failedView);
  if (number !== navigations) return;
  const { scroll } = visit;
  [view, shownVersion] = [opened, version];
  document.title = [(view.title ?? page.title)?.slice(0, 80), "tracer"].filter(Boolean).join(" · ");
  fill(results, view.element).removeAttribute("aria-busy");
  stage.scrollTo(0, 0);
  view.shown?.();
  if (scroll) (view.scroller ?? stage).scrollTo(scroll);
}

function keepScroll({ target }) {
  if (view.element && target === (view.scroller ?? stage))
    visit.scroll = { top: target.scrollTop, left: target.scrollLeft };
}

async function keepUp() {
  const [current, { version }] = [view, server];
  await current.tick?.();
  if (!server.isUp || version === shownVersion || current !== view) return;
  // If it fails, the next poll tries again.
  const isDone = await current.refresh?.().then(
    () => true,
    () => false,
  );
  if (isDone && current === view) shownVersion = version;
}
