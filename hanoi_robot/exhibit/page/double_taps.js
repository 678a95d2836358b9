// Keeps the second half of a double tap from doing anything, whatever has come to lie under it.
//
// A tap is a second one if it closely follows another in the same place, or the answer to that one.
// Enter and Space are taps too. Two kinds of control take it all the same:
// - `data-urgent` only ever stills the arm, and must never be ignored.
// - `data-quick` is harmless to repeat, like a digit or a peg, and takes one that follows its own.
//
// A finger can also land far from its first tap. So a `data-moves` control, which may move the arm
// or let it fall, ignores every tap that begins just after it appears.

const DOUBLE_TAP_MS = 700;
const NEAR_PX = 32;
const FLASH_MS = 300;
const KEYBOARD_PLACE = { x: -1000, y: -1000 };
const URGENT = "[data-urgent]";
const URGENT_OR_REPEATABLE = "[data-urgent], [data-quick]";

let lastTap = null;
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
  if (lastTap) lastTap.at = performance.now();
}

/** Record a finger or key going down at `place`, and decide whether it is a second tap. */
function beginTap({ target, timeStamp }, place) {
  const control = target.closest("button, label");
  const isNear = lastTap && Math.hypot(place.x - lastTap.x, place.y - lastTap.y) < NEAR_PX;
  const exempt = control === lastTap?.control ? URGENT_OR_REPEATABLE : URGENT;
  isSecondTap = isNear && timeStamp - lastTap.at < DOUBLE_TAP_MS && !control?.matches(exempt);
  pressedAt = timeStamp;
  lastTap = { ...place, at: timeStamp, control: isSecondTap ? null : control };
}

/** Count Enter and Space as taps. Any other key ends a double tap. */
function onKeyDown(event) {
  if (["Enter", " "].includes(event.key)) {
    beginTap(event, KEYBOARD_PLACE);
  } else {
    lastTap = null;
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
