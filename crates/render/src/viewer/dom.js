// Small helpers. Text reaches the page only through `append`, which never reads it as markup.

const embedded = JSON.parse(document.getElementById("data")?.textContent ?? "null");

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach(([key, text]) => element.style.setProperty(key, text));
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** `h("a.chip.warning", {href}, "text")`. A selector is never built from stored text. */
function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), { class: classes.join(" ") || null, ...attributes }, children);
}

function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  return build(element, {}, children);
}

function queryString(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value || value === 0)).toString();
  return text && `?${text}`;
}

const linkTo = (view, parameters = {}) => `#/${view}${queryString(parameters)}`;

/** An exported page has no other views, so there a link is only its text. */
const viewLink = (selector, view, parameters, ...children) =>
  embedded ? h(`span${selector}`, {}, children) : h(`a${selector}`, { href: linkTo(view, parameters) }, children);
const fileLink = (path, line, text = path) => viewLink(".path", "file", { path, line }, text);

/** Keeps a choice in the address without a new entry in the history. */
const remember = (view, parameters) => history.replaceState(null, "", linkTo(view, parameters));

async function api(route, parameters = {}) {
  const response = await fetch(route + queryString(parameters)).catch(() => {
    throw Object.assign(new Error("tracer does not answer"), { hint: "Is `tracer serve` still running?" });
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { hint: answer.hint });
  return answer;
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const clock = (time) => time?.slice(11, 19) ?? "";
const minute = (time) => (time ? `${time.slice(0, 10)} ${time.slice(11, 16)}` : "");
const badge = (tone, text = tone) => h("span.badge", { "data-tone": tone }, text);
const typeBadge = (type) => h("span.type", { "data-type": type }, type.replace("file_", ""));
const section = (title, ...children) => h("section", {}, h("h3", {}, title), children);

function notice(title, hint) {
  const parts = (hint ?? "").split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
  return h(".notice", {}, h("h2", {}, title), h("p", {}, parts));
}

const findingLine = (finding) => [
  badge(finding.severity, finding.kind.replaceAll("_", " ")),
  h("span", {}, finding.message),
];

/** A form whose named fields become the parameters of a view. */
function filterForm(view, ...fields) {
  const submit = (event) => {
    event.preventDefault();
    location.hash = linkTo(view, Object.fromEntries(new FormData(event.currentTarget)));
  };
  return h("form.filters", { onsubmit: submit, onchange: submit }, fields, h("button", { hidden: true }));
}

const textField = (name, label, given) =>
  h("input", { name, placeholder: label, "aria-label": label, value: given[name], autocomplete: "off" });

/** Moves the focus through a view's items. */
function stepFocus(items, by) {
  const next = items[items.indexOf(document.activeElement) + by] ?? items[0];
  next?.focus();
}

const markLine = (mark) =>
  h(".finding", {}, badge("error", "regression"), h("span", {}, mark.step_id && `${mark.step_id}: `, mark.note));
