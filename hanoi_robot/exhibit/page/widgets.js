// Small pieces that several screens use.

import { hasText, t } from "./i18n.js";
import { goTo, page } from "./store.js";
import { css, diskColour, diskInk } from "/view/palette.js";
import { h } from "/web/dom.js";

// Strokes on a grid of 24.
const ICONS = {
  aim: "M12 19a7 7 0 1 1 0-14 7 7 0 0 1 0 14zM12 2v6M12 16v6M2 12h6M16 12h6",
  back: "M14 5l-7 7 7 7",
  challenge: "M4 4h6v6H4zM14 14h6v6h-6zM4 14h6v6H4zM17 3l4 4-4 4-4-4z",
  closed: "M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10z",
  finish: "M5 6l6 6-6 6M13 6l6 6-6 6",
  flag: "M6 21V4h13l-3 4.5 3 4.5H6",
  hint: "M9 18h6M10 21h4M9 15c0-2-3-3-3-6a6 6 0 0 1 12 0c0 3-3 4-3 6z",
  link: "M3 10a13 13 0 0 1 18 0M7 14a7 7 0 0 1 10 0M12 18v.1",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  mend: "M14 3.5a5 5 0 0 0-3.5 7L4 17a2 2 0 0 0 3 3l6.5-6.5a5 5 0 0 0 7-5.5l-3 3-4-4z",
  pause: "M8.5 5v14M15.5 5v14",
  play: "M9 7h6M6.5 12h11M4 17h16M12 3v4",
  race: "M12 21a8 8 0 1 1 0-16 8 8 0 0 1 0 16zM12 13l3-3M10 2h4",
  resume: "M8 5v14l11-7z",
  shuffle: "M4 4h16v16H4zM8.5 8.5v.1M12 12v.1M15.5 15.5v.1",
  stack: "M8 14V5.5M12 11V3.5M16 11V5.5M19.5 9v5a7 7 0 0 1-12.5 4.5L4 14",
  story: "M12 6c-2-2-6-2-9-1v14c3-1 7-1 9 1 2-2 6-2 9-1V5c-3-1-7-1-9 1v14",
  undo: "M8 4L4 8l4 4M4 8h10a6 6 0 0 1 0 12H9",
};

// Properties that say how a control treats a second tap. See double_taps.js.
export const REPEATABLE = { "data-quick": true };
export const URGENT = { "data-urgent": true };
/** The property of every control that may move the arm or let it fall. */
export const MOVES_ARM = { "data-moves": true };

/** Return the style variables for a disk's paint, and for a number that is written on it. */
export const paintOf = (disk) => ({
  "--colour": css(diskColour(disk)),
  "--on-colour": css(diskInk(disk)),
});

/** Return the whole numbers from `first` to `last`, both included. */
export const range = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Return one of the `ICONS`, as an inline SVG. */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));

/** Return a large value above its label. */
export const statistic = (value, label) => h("div.figure", h("b", value), h("span", label));

/** Return a button that calls `action`. One that is not `enabled` still keeps the focus. */
export function button(label, action, { enabled = true, kind = "plain", symbol, ...props } = {}) {
  const state = enabled ? { onclick: action } : { "aria-disabled": "true" };
  const attributes = { type: "button", ...state, "data-kind": kind, ...props };
  return h("button", attributes, symbol && icon(symbol), label);
}

/** Return a screen's heading, with a button that calls `onBack` unless that is null. */
export function heading(text, onBack = () => goTo("home"), backLabel = t("back")) {
  return h(
    "div.heading",
    onBack && button(backLabel, onBack, { kind: "quiet", symbol: "back" }),
    h("h2", { tabindex: -1 }, text),
  );
}

/** Return the line that shows the page's message if it has one, or else `prompt`. */
export function messageLine(prompt) {
  const { message } = page;
  const props = { role: "status", "data-bad": Boolean(message?.bad) };
  if (!message) return h("p.says", props, prompt);
  return h("p.says", props, t(hasText(message.key) ? message.key : "error.other", message.slots));
}

/** Return a row of buttons of which one is chosen. Each of `options` is [value, label, props?]. */
export function chooser(label, options, chosen, onChoose) {
  const option = ([value, text, props]) =>
    button(text, () => onChoose(value), { "aria-pressed": String(value === chosen), ...props });
  return h("div.chooser", { role: "group", "aria-label": label }, options.map(option));
}
