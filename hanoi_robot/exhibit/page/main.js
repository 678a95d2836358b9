// Ties the page together: the live stream, the choice of screen, the keys and the idle timer.

import { followStream } from "./api.js";
import { describeStacks } from "./board.js";
import { trackControls } from "./double_taps.js";
import { setLanguage, t } from "./i18n.js";
import { LiveView, caption } from "./live_view.js";
import { isMessageOutdated, scheduleMessageExpiry } from "./messages.js";
import { challengeScreen, homeScreen, setUpScreen } from "./screens/menus.js";
import { noticeScreen, offlineScreen } from "./screens/notice.js";
import { storyScreen } from "./screens/story.js";
import { turnScreen } from "./screens/turn.js";
import { dropStaleDisksDraft } from "./staff/drafts.js";
import { staffScreen } from "./staff/screen.js";
import { refreshStaffData, signOutAndGoHome } from "./staff/session.js";
import { onUpdate, page, update } from "./store.js";
import { topBar } from "./top_bar.js";
import { followTurn, leaveTurn, myTurn } from "./turns.js";
import { h, patch } from "/web/dom.js";

// A screen's name is also its section's class, and the body's `data-screen`.
const SCREENS = {
  home: homeScreen,
  setUp: setUpScreen,
  challenge: challengeScreen,
  turn: turnScreen,
  story: storyScreen,
  notice: noticeScreen,
  offline: offlineScreen,
  staff: staffScreen,
};
const IDLE_MS = 180_000;
// The exhibit's own screen passes from visitor to visitor. A phone keeps its owner's language.
const IS_KIOSK = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);

const byId = (id) => document.getElementById(id);
const liveView = new LiveView(byId("stage"));
let idleTimer = null;

/** Return the name of the screen to show. A turn or a notice may override the visitor's choice. */
function currentScreen({ state, online, screen }) {
  if (!state || !online) return "offline";
  if (screen === "staff" || screen === "story") return screen;
  if (myTurn() && state.status !== "out_of_order") return "turn"; // A result outlasts the show.
  if (state.status !== "open") return "notice";
  if (state.turn && state.turn.phase !== "done") return "turn";
  return screen;
}

/** Bring the whole page up to date with the store. */
function render() {
  const { state } = page;
  const language = page.language ?? state?.language ?? "en";
  const screen = currentScreen(page);
  setLanguage(language);
  document.title = state?.title || t("title");
  patch(byId("bar"), topBar(language));
  patch(byId("caption"), screen === "offline" ? [] : caption(state));
  byId("stage").ariaLabel = `${t("stage")} ${state ? describeStacks(state.arrangement) : ""}`;
  renderPanel(screen);
  trackControls();
  scheduleMessageExpiry();
}

/** Draw a screen in the panel. If the focused control has gone, focus the heading. */
function renderPanel(screen) {
  const panel = byId("panel");
  const hadFocus = panel.contains(document.activeElement);
  patch(panel, [h(`section.${screen}`, SCREENS[screen](page.state))]);
  if (screen !== document.body.dataset.screen) {
    document.body.dataset.screen = screen;
    panel.scrollTop = 0;
  }
  if (hadFocus && document.activeElement === document.body) panel.querySelector("h2").focus();
}

/** Take a new state from the stream, and drop whatever it makes stale. */
function onState(state) {
  const before = page.state;
  liveView.loadRig(state.boot);
  if (!page.online && page.message?.bad) page.message = null; // It was about the lost connection.
  if (isMessageOutdated(before, state)) page.message = null;
  const hasRestarted = state.boot !== before?.boot;
  update({ state, online: true, staff: hasRestarted ? null : page.staff });
  followTurn(before);
  dropStaleDisksDraft(state);
  refreshStaffData();
}

/** Restart the timer after which an untouched screen is reset for the next visitor. */
function restartIdleTimer() {
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => {
    signOutAndGoHome();
    update({ language: IS_KIOSK ? null : page.language });
  }, IDLE_MS);
}

/** Click the peg that has a key's name, or else the one whose place in the row is that digit. */
function pressPeg(key) {
  const pegs = [...document.querySelectorAll("[data-peg]")];
  const named = pegs.find((peg) => peg.dataset.peg.toLowerCase() === key.toLowerCase());
  const peg = named ?? pegs[Number(key) - 1];
  peg?.click();
}

/** Escape leaves the turn or goes home. Outside a form field, another key may press a peg. */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key !== "Escape") {
    if (!event.target.matches("input, textarea, select")) pressPeg(event.key);
  } else if (currentScreen(page) === "turn" && myTurn()) {
    leaveTurn();
  } else {
    signOutAndGoHome();
  }
}

addEventListener("keydown", onKey);
addEventListener("keydown", restartIdleTimer);
addEventListener("pointerdown", restartIdleTimer);
addEventListener("contextmenu", (event) => {
  // A long press would open the browser's menu, and with it a way out of the page.
  if (IS_KIOSK && !page.staff) event.preventDefault();
});

onUpdate(render);
render();
restartIdleTimer();
followStream({
  onState,
  onScene: (scene) => liveView.show(scene),
  onLost: () => update({ online: false }),
});
