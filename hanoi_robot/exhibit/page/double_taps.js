// Keeps the second half of a double tap from doing anything, whatever has come to lie under it.
//
// A tap is a second one if it closely follows another in the same place, or the answer to that one.
// Enter and Space are taps too. Two kinds of control take it all the same:
// - `data-urgent` only ever stills the arm. It ignores just one tap: the quick second half of the
//   one that made it urgent, as "Go on" turns into "Pause".
// - `data-quick` is harmless to repeat, like a digit or a peg, and takes one that follows another.
//
// Tapping on and on works a control once in each `DOUBLE_TAP_MS`. But it never gets through to
// what has taken that control's place, so that somebody who hammers on Pause does not resume.
//
// A finger can also land far from its first tap. So a `data-moves` control, which may move the arm
// or let it fall, ignores every tap that begins just after it appears.

const DOUBLE_TAP_MS = 700;
const URGENT_DOUBLE_TAP_MS = 500;
const NEAR_PX = 32;
const FLASH_MS = 300;
const KEYBOARD_PLACE = { x: -1000, y: -1000 };
const URGENT = "[data-urgent]";
const REPEATABLE = "[data-quick]";

let firstTap = null; // The latest tap that was no second one.
let isSecondTap = false;
let pressedAt = null; // When the finger or key that is now down went down.
let appearances = new Map(); // For each `data-moves` control: how it looks, and since when.

/**
 * Record when each control that may move the arm appeared. Call it after each drawing.
 * A control that is renamed, enabled or shifted has appeared anew.
 */
export function trackControls() {
  const before = appearances;
  appearances = new Map();
  for (const control of document.querySelectorAll("[data-moves]")) {
    const { textContent, ariaDisabled, offsetLeft, offsetTop } = control;
    const look = JSON.stringify([textContent, ariaDisabled, offsetLeft, offsetTop]);
    const known = before.get(control);
    appearances.set(control, known?.look === look ? known : { look, since: performance.now() });
  }
}

/** Restart the double-tap time when a command is answered, since that may change the screen. */
export function noteAnswer() {
  if (firstTap) firstTap.guardsFrom = performance.now();
}

/** Return what is needed to judge a finger or key that goes down at `place`, and the next one. */
function describeTap({ target, timeStamp }, place) {
  const control = target.closest("button, label");
  return {
    ...place,
    at: timeStamp,
    guardsFrom: timeStamp,
    control,
    label: control?.textContent,
    isUrgent: control?.matches(URGENT),
    isRepeatable: control?.matches(REPEATABLE),
  };
}

/** Return whether a tap is the second half of a double tap that began with `first`. */
function follows(tap, first) {
  if (!first || Math.hypot(tap.x - first.x, tap.y - first.y) >= NEAR_PX) return false;
  if (tap.isUrgent) {
    const hasTurnedUrgent = tap.control === first.control && !first.isUrgent;
    return hasTurnedUrgent && tap.at - first.at < URGENT_DOUBLE_TAP_MS;
  }
  if (tap.isRepeatable && first.isRepeatable) return false;
  return tap.at - first.guardsFrom < DOUBLE_TAP_MS;
}

/** Record a finger or key going down at `place`, and decide whether it is a second tap. */
function beginTap(event, place) {
  const tap = describeTap(event, place);
  pressedAt = tap.at;
  isSecondTap = follows(tap, firstTap);
  if (!isSecondTap || tap.isUrgent) {
    firstTap = tap;
  } else if (tap.control !== firstTap.control || tap.label !== firstTap.label) {
    firstTap.guardsFrom = tap.at;
  }
}

/** Count Enter and Space as taps. Any other key ends a double tap. */
function onKeyDown(event) {
  if (["Enter", " "].includes(event.key)) {
    beginTap(event, KEYBOARD_PLACE);
  } else {
    firstTap = null;
    isSecondTap = false;
    pressedAt = null;
  }
}

/** Swallow a click that is a second tap, or that hits a control which has only just appeared. */
function filterClick(event) {
  const control = event.target.closest("button, label:has([type=checkbox])");
  const tappedAt = pressedAt ?? event.timeStamp; // A screen reader clicks with no finger or key.
  const appearance = appearances.get(control);
  const justAppeared = appearance && tappedAt - appearance.since < DOUBLE_TAP_MS;
  pressedAt = null;
  if (!control || !(isSecondTap || justAppeared)) return;
  isSecondTap = false;
  event.preventDefault();
  event.stopPropagation();
  control.animate({ opacity: [0.4, 1] }, FLASH_MS); // Show that the tap was noticed.
}

addEventListener("pointerdown", (event) => beginTap(event, { x: event.x, y: event.y }), true);
addEventListener("keydown", onKeyDown, true);
addEventListener("click", filterClick, true);
