// The screen's buttons and their keys. One tap is one press, however the finger bounces.

import { h } from "../web/dom.js";
import { keep, page, redraw, sendPress } from "./link.js";

const DOUBLE_TAP_MS = 500; // A second tap this soon would answer a screen that nobody has read.
const QUIET_MS = 1000; // How long the owner must not tap before a held-back button works.

let isResting = false; // From a press until a double tap is over.
let isSending = false;
let holdBackTimer = null;

/** Say whether the screen can be answered from this tab now. */
export function mayPress() {
  const isBusy = isResting || isSending || holdBackTimer !== null;
  return page.news.is_asking && !page.news.is_watching && !page.isLost && !isBusy;
}

/** Answer the screen with the button of this name, unless it is too soon for that. */
export async function press(name) {
  if (!mayPress()) return;
  isResting = true;
  isSending = true;
  setTimeout(() => {
    isResting = false;
    redraw();
  }, DOUBLE_TAP_MS);
  const sent = sendPress(name, Boolean(page.local.isTicked));
  page.news.is_asking = false; // Until the program says otherwise.
  redraw();
  await sent;
  isSending = false;
}

/**
 * Return one of the screen's buttons. `content` takes the place of its label, and a view gives
 * `enabled: false` for one that must wait for the owner's input. Other props go to the element.
 */
export function button(name, { enabled = true, ...props } = {}, ...content) {
  const { label, look, key, only_if } = page.screen.buttons[name];
  const isUsable = enabled && mayPress() && (!only_if || page.local.isTicked);
  const all = {
    key: name,
    name,
    type: "button",
    "data-look": look,
    "data-key": key || null,
    disabled: !isUsable,
    onclick: () => press(name),
    ...props,
  };
  return h("button", all, content.length ? content : label);
}

/** Return the row of the screen's buttons, after any tick box. `isBlocked` takes a name. */
export function buttonRow(isBlocked) {
  const entries = Object.entries(page.screen.buttons).filter(([, { look }]) => look !== "in view");
  const statement = entries.map(([, { only_if }]) => only_if).find(Boolean);
  const buttons = entries.map(([name]) => button(name, { enabled: !isBlocked(name) }));
  return [statement ? tickBox(statement) : null, h("div.buttons", buttons)];
}

/** Return the box that must be ticked before a button works. */
function tickBox(statement) {
  const props = {
    type: "checkbox",
    disabled: !mayPress(),
    ".checked": Boolean(page.local.isTicked),
    onchange(event) {
      holdBack(); // The second half of a double tap must not land on the button.
      keep({ isTicked: event.target.checked });
    },
  };
  return h("label.tick", h("input", props), statement);
}

/** Hold a new screen's buttons back, if it asks for that. */
export function guardNewScreen() {
  clearTimeout(holdBackTimer);
  holdBackTimer = null;
  if (page.screen.held_back) holdBack();
}

/**
 * Disable the buttons until the pointer and the keys have been quiet for a moment.
 *
 * Somebody who wants the arm to stop may tap many times, and the next screen, whose button lets
 * the arm fall, comes between two taps.
 */
function holdBack() {
  clearTimeout(holdBackTimer);
  holdBackTimer = setTimeout(() => {
    holdBackTimer = null;
    redraw();
  }, QUIET_MS);
}

/** Click the button that a key stands for. A key that is held down counts once. */
function onKey(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea");
  const isOwnKey = event.key === "Enter" && event.target.matches(":is(button, a):focus-visible");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && !isTyping && event.key === "Enter") event.preventDefault();
  if (isTyping || isOwnKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const element = document.querySelector(`button[data-key="${CSS.escape(key)}"]`);
  if (!element) return;
  event.preventDefault();
  if (!event.repeat) element.click();
}

addEventListener("keydown", onKey);
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, () => holdBackTimer !== null && holdBack(), { capture: true });
}
