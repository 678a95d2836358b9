// The bar that every screen has: where the owner is, the way to a phone, and Stop.

import { h } from "../web/dom.js";
import { mayPress, press } from "./buttons.js";
import { page, redraw, sendStop } from "./link.js";

const HINT_MS = 2500;

let phoneCodes = null; // The addresses for a phone, while their dialog is open.
let hasStopped = false;

/** Return the bar's content. */
export function topBar() {
  const { outline, is_rehearsal } = page.news;
  return [
    h("nav", { "aria-label": "Steps" }, h("ol", outline.map(outlineEntry))),
    is_rehearsal ? h("span.rehearsal", "Rehearsal") : null,
    outline.length ? h("button.phone", { "data-look": "quiet", onclick: showCodes }, "Phone") : null,
    // On `pointerdown`, since a finger that slides a little would never make a click.
    h("button.stop", { onpointerdown: stop, onclick: stopByKey, title: "Stop (Esc)" }, "Stop"),
  ];
}

/** Return one step of the outline. It is a button, which works if the owner may go there now. */
function outlineEntry({ name, title, state }, index) {
  const mayGo = ["done", "open"].includes(state) && !page.news.is_pinned && mayPress();
  const props = {
    disabled: !mayGo,
    "aria-label": `Step ${index + 1}: ${title}`,
    "aria-current": state === "current" && "step",
    "data-state": state,
    onclick: () => press(`go to ${name}`),
  };
  return h("li", h("button", props, h("b", state === "done" ? "✓" : index + 1), h("span", title)));
}

/** Stop the arm, and for a moment say so. */
function stop() {
  sendStop();
  hasStopped = true;
  redraw();
  setTimeout(() => {
    hasStopped = false;
    redraw();
  }, HINT_MS);
}

/** Stop the arm for a click that no pointer made. */
function stopByKey(event) {
  if (event.detail === 0) stop();
}

/** Return a line on a Stop that had nothing to stop, or null. */
export function stopHint() {
  const isIdle = hasStopped && !page.news.is_pinned && !page.isLost;
  return isIdle ? h("p.banner", { role: "status" }, "This page is not driving the arm now.") : null;
}

/** Fetch the addresses for a phone, and open their dialog. */
async function showCodes() {
  phoneCodes = await (await fetch("phone")).json();
  redraw();
}

/** Return the dialog that leads a phone to this page, or null while it is shut. */
export function phoneDialog() {
  if (!phoneCodes) return null;
  const close = () => {
    phoneCodes = null;
    redraw();
  };
  const codes = phoneCodes.map(({ address, code }) =>
    h("figure", h("img", { src: code, alt: "QR code" }), h("figcaption", address)),
  );
  const advice = codes.length
    ? "Scan a code with a phone on the same network. Whoever has this address can move the arm."
    : "Only this computer can open the page now. To use a phone, end the program with Ctrl-C, " +
      "and start it again with --listen 0.0.0.0. It goes on from here.";
  return h(
    "div.dialog",
    { role: "dialog", "aria-label": "Use a phone" },
    h("h2", "Use a phone"),
    h("p", advice),
    h("div.codes", codes),
    h("button", { "data-look": "main", onclick: close }, "Close"),
  );
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.repeat) stop();
});
