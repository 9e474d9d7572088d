// Asks the server, and watches it. This is the only place that polls.

const POLL_MS = 1000;
const PATIENCE_MS = 30_000;
/** What the server gives in one answer. */
const PAGE_SIZE = 50;

/** An exported page holds its data, and has no server. */
const embedded = JSON.parse(document.getElementById("data")?.textContent ?? "null");
/** As of the last poll. */
const server = { isUp: true, version: null, sessions: null };

function queryString(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value || value === 0)).toString();
  return text && `?${text}`;
}

/** An error has the HTTP `status`, unless the server did not answer. */
async function api(route, parameters = {}, signal = undefined) {
  const response = await fetch(route + queryString(parameters), { signal }).catch(() => {
    throw Object.assign(new Error("tracer does not answer"), { hint: "Is `tracer serve` still running?" });
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { hint: answer.hint, status: response.status });
  return answer;
}

async function askState() {
  const state = await api("/api/state", {}, AbortSignal.timeout(PATIENCE_MS)).catch(() => null);
  Object.assign(server, state, { isUp: state !== null });
}

/** One poll waits for the work of the last, so that slow answers do not pile up. */
async function watch(afterPoll) {
  for (;;) {
    await new Promise((done) => setTimeout(done, POLL_MS));
    if (document.hidden) continue;
    await askState();
    await afterPoll().catch(reportError);
  }
}

/** A view of one answer, which is asked for again whenever the store changes. */
async function liveView(ask, draw, items) {
  let answer = await ask();
  const element = h(".stack", {}, draw(answer));
  async function refresh() {
    const [before, now] = [answer, await ask()];
    answer = now;
    if (JSON.stringify(now) !== JSON.stringify(before)) refill(element, draw(now));
  }
  return { element, refresh, move: (by) => stepFocus([...element.querySelectorAll(items)], by) };
}
