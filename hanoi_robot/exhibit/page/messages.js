// How long the answer to a tap may stand in the place of a screen's prompt.

import { page, update } from "./store.js";

const SHOWN_MS = 6000;
const WARNING_S = 15;

let timedMessage = null;
let timer = null;

/** Return whether it is time to warn that a turn will end. */
export const endsSoon = (turn) =>
  ["playing", "stacking"].includes(turn?.phase) && turn.seconds_left <= WARNING_S;

/** Return a string that changes whenever the state calls for another prompt. */
const promptKey = ({ status, paused_s, turn }) =>
  [status, paused_s === null, turn?.id, turn?.phase].join();

/** Return whether a new state has a new prompt, which the last message must not hide. */
export function isMessageOutdated(before, state) {
  if (!before || page.screen === "staff") return false; // Staff have a line for messages alone.
  const beginsWarning = endsSoon(state.turn) && !endsSoon(before.turn);
  return promptKey(before) !== promptKey(state) || beginsWarning;
}

/** Have a visitor's new message disappear after a while, so that the next one does not find it. */
export function scheduleMessageExpiry() {
  if (page.message === timedMessage) return;
  timedMessage = page.message;
  clearTimeout(timer);
  if (timedMessage && !page.staff) timer = setTimeout(() => update({ message: null }), SHOWN_MS);
}
