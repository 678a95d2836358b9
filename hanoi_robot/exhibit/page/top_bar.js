// The bar across the top. It is on every screen, and so is its pause button.

import { API } from "./api.js";
import { isPaused } from "./arm_sentences.js";
import { t } from "./i18n.js";
import { languageControl } from "./language_menu.js";
import { goTo, page, send } from "./store.js";
import { MOVES_ARM, URGENT, button } from "./widgets.js";
import { h } from "/web/dom.js";

/** Return the bar's contents: the logo, the title, and the staff, language and pause buttons. */
export function topBar(language) {
  const { state, online } = page;
  const logo = state?.appearance.logo;
  const padlock = {
    enabled: Boolean(state) && online,
    kind: "quiet",
    symbol: "lock",
    "aria-label": t("staff"),
    title: t("staff"),
  };
  return [
    logo && h("img.logo", { src: `${API}/logo?tag=${logo}`, alt: "" }),
    h("h1", state?.title || t("title")),
    page.screen !== "staff" && button(null, () => goTo("staff"), padlock),
    languageControl(language),
    state && !state.watch_only && pauseButton(state),
  ];
}

/** Return the button that pauses or resumes the arm, or null if there is nothing to pause. */
function pauseButton(state) {
  if (isPaused(state)) {
    const props = { kind: "resume", symbol: "resume", ...MOVES_ARM };
    return button(t("resume"), () => send("POST", "/resume"), props);
  }
  if (state.status !== "open" && !state.moving && !state.checking) return null;
  const props = { kind: "pause", symbol: "pause", ...URGENT };
  return button(t("pause"), () => send("POST", "/pause"), props);
}
