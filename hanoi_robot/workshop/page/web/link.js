// The page's link to the program: its latest news, and the requests that a tab can make.

const BUSY_POLL_MS = 90; // While the program is at work, as when the arm moves.
const IDLE_POLL_MS = 400;
const PATIENCE_MS = 2500; // The program then takes this tab for gone, and holds the arm still.

// Not kept over a reload, since a duplicated tab would inherit it.
const TAB = crypto.getRandomValues(new Uint32Array(2)).join("-");

/** What the page is drawn from. A view keeps in `local` what lasts as long as its screen. */
export const page = {
  news: { number: -1, outline: [], live: {} },
  screen: { title: "Starting…", text: "", buttons: {}, data: {} },
  isLost: false,
  local: {},
};

let listener = () => {};
let calls = Promise.resolve();
let wake = () => {};

/** Have the page drawn again. */
export const redraw = () => listener();

/** Change what a view keeps for its screen, and draw the page again. */
export function keep(changes) {
  Object.assign(page.local, changes);
  redraw();
}

/** Post to one of the program's routes. Return its JSON, or throw an Error with its message. */
async function post(route, body = null) {
  const response = await fetch(`${route}?tab=${TAB}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

/** Call one of the screen's functions. Calls reach the program one at a time, and in order. */
export function call(name, argument) {
  const answer = calls.then(() => post(`call/${name}`, argument));
  calls = answer.catch(() => {});
  return answer;
}

/** Return the address of one of the screen's files. */
export const fileUrl = (name) => `file/${encodeURIComponent(name)}`;

/** Answer the screen that is showing, once what was typed on it has arrived. Nothing is retried. */
export async function sendPress(button, ticked) {
  const { number, time_s: seen_s } = page.news;
  await calls;
  await post("press", { number, button, seen_s, ticked }).catch(() => {});
  wake();
}

/** Stop the arm. */
export const sendStop = () => post("stop").then(wake, () => {});

/** Take the arm from the tab that has it. */
export const takeOver = () => post("take-over").then(wake, () => {});

/** Go back to the page from which this one was opened, if there is one. */
function goOut() {
  if (page.news.way_out) location.replace(page.news.way_out);
}

/** Fetch the program's news once. Return whether it has a new screen. */
async function fetchNews() {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(`news?tab=${TAB}&known=${page.news.number}`, { signal });
    if (response.status === 404) goOut();
    if (!response.ok) throw new Error(response.statusText);
    page.news = await response.json();
    page.isLost = false;
  } catch {
    page.isLost = true;
    return false;
  }
  if (!page.news.screen) return false;
  page.screen = page.news.screen;
  page.local = {};
  return true;
}

/** Follow the program until its last screen. Call `onScreen` for each new one, and then `draw`. */
export async function follow(onScreen, draw) {
  listener = draw;
  addEventListener("pagehide", () => navigator.sendBeacon(`leave?tab=${TAB}`));
  while (!page.screen.is_last) {
    const woken = new Promise((resolve) => {
      wake = resolve;
    });
    if (await fetchNews()) onScreen();
    draw();
    const isIdle = page.news.is_asking || page.isLost;
    const pause = new Promise((resolve) => {
      setTimeout(resolve, isIdle ? IDLE_POLL_MS : BUSY_POLL_MS);
    });
    await Promise.race([woken, pause]);
  }
  goOut();
}
