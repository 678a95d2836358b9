// How a visitor changes the language: one button for two languages, and a menu for more.

import { languageName, localeOf, offeredLanguages, t } from "./i18n.js";
import { page, update } from "./store.js";
import { button, chooser } from "./widgets.js";
import { h } from "/web/dom.js";

const GLOBE = "M12 21a9 9 0 1 1 0-18 9 9 0 0 1 0 18zM3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18";

let isOpen = false;

export const isLanguageMenuOpen = () => isOpen;

/** Open or close the menu, and redraw if that changes it. */
function setOpen(open) {
  if (open === isOpen) return;
  isOpen = open;
  update({});
}

export const closeLanguageMenu = () => setOpen(false);

/** Switch the page to a language. */
function choose(language) {
  isOpen = false;
  update({ language });
}

/** Return the bar's control for leaving the `current` language, or null if there is no other. */
export function languageControl(current) {
  const offered = offeredLanguages(page.state);
  if (offered.length > 2) return menu(offered, current);
  const other = offered.find((code) => code !== current);
  if (!page.state || !other) return null;
  return button(languageName(other), () => choose(other), { lang: localeOf(other) });
}

/** Return a button with a globe, and while it is open, each language under its own name. */
function menu(offered, current) {
  const frame = { viewBox: "0 0 24 24", "aria-hidden": "true" };
  const globe = h("svg.icon", frame, h("path", { d: GLOBE }));
  const props = { "aria-label": t("languages"), "aria-expanded": String(isOpen) };
  const options = offered.map((code) => [code, languageName(code), { lang: localeOf(code) }]);
  return h(
    "div.languages",
    button([globe, h("span", languageName(current))], () => setOpen(!isOpen), props),
    isOpen && chooser(t("languages"), options, current, choose),
  );
}

addEventListener("pointerdown", ({ target }) => {
  if (!target.closest(".languages")) closeLanguageMenu();
});
