// What visitors see while they cannot have the arm.

import { describeReturn } from "../arm_sentences.js";
import { t } from "../i18n.js";
import { heading, icon } from "../widgets.js";
import { stackingTile, storyTile } from "./menus.js";
import { h } from "/web/dom.js";

const SYMBOLS = { resting: "race", closed: "closed", waiting: "mend", out_of_order: "mend" };

/** Return the screen for a show that is resting, closed, waiting for staff or out of order. */
export function noticeScreen(state) {
  if (state.checking) return checkingScreen();
  const { status } = state;
  const staffNotice = status === "resting" ? "" : state.notice;
  // The staff's notice replaces our text, unless ours warns people not to reach in.
  const showsOurText = !staffNotice || status === "out_of_order";
  const whenBack = describeReturn(state);
  return [
    icon(SYMBOLS[status]),
    heading(t(`${status}.heading`), null),
    state.check_failed && h("p", t("checking.failed")),
    showsOurText && h("p", t(`${status}.text`)),
    staffNotice && h("p", staffNotice),
    whenBack && h("p.when", whenBack),
    state.can_stack && !state.watch_only ? stackingTile() : storyTile(),
  ];
}

/** Return the screen for an arm that checks itself, and so is neither asleep nor waiting. */
function checkingScreen() {
  const title = heading(t("checking.heading"), null);
  return [icon("aim"), title, h("p", t("checking.text")), storyTile()];
}

/** Return the screen that is shown while the server cannot be reached. */
export function offlineScreen() {
  return [icon("link"), heading(t("offline.heading"), null), h("p", t("offline.text"))];
}
