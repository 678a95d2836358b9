// This screen's turn with the arm, and the commands that need it.

import { goTo, page, send, showError, update, updateLocal } from "./store.js";

const TOKEN_BYTES = 24;

/** Return a random token in hexadecimal. */
function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(TOKEN_BYTES));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// The screen chooses the token of its turns, so neither a lost answer nor a reload loses one.
sessionStorage.token ??= newToken();
const { token } = sessionStorage;

let latestCommand = Promise.resolve();
let unanswered = 0;

/** Return the state's turn if it is this screen's, or else null. */
export const myTurn = (state = page.state) =>
  state?.turn && token.startsWith(state.turn.tag) ? state.turn : null;

/** Return whether the camera ended a turn early. */
export const wasCutShort = (turn) => ["rearranged", "unseen"].includes(turn?.result);

/**
 * Call a route under /turn with this screen's token. Return the answer, or null if refused.
 * Each call waits for the one before, or on a slow network one move could overtake another.
 */
export function sendTurnCommand(method, path, body) {
  update({ message: null });
  unanswered += 1;
  latestCommand = Promise.allSettled([latestCommand])
    .then(() => send(method, `/turn${path}`, { body, token }))
    .finally(() => (unanswered -= 1));
  return latestCommand;
}

/** Ask for a turn. If it begins although the answer is lost, take down the error message. */
export async function beginTurn(body) {
  const previousId = myTurn()?.id;
  await sendTurnCommand("POST", "", { ...body, token });
  if (myTurn() && myTurn().id !== previousId) update({ message: null });
}

/** End this screen's turn. */
export function leaveTurn() {
  updateLocal({ leaving: true });
  sendTurnCommand("DELETE", "");
}

/** Reset the screen when its turn begins or ends, and say so if the end was unexpected. */
export function followTurn(stateBefore) {
  const previous = myTurn(stateBefore);
  const current = myTurn();
  if (previous?.id === current?.id || page.screen === "staff") return;
  const { leaving } = page.local;
  goTo("home");
  if (current || leaving || previous.phase === "done" || previous.mode === "stack") return;
  update({ message: { key: "turn.over" } });
}

/** Say why a move was not made: the game is paused, or too far ahead of the arm. */
const refuseMove = () => showError(page.state.paused_s === null ? "turn.early" : "turn.paused");

/** Handle a tap on a peg: the first lifts its top disk, and the second says where that goes. */
export async function tapPeg(peg) {
  const turn = myTurn();
  const { from } = page.local;
  // Until a move is answered, the board may not show the disk that it has put on this peg.
  const isEmpty = !turn.board[peg].length && !unanswered;
  if (!from && isEmpty) return showError("illegal.empty_peg", { from: peg });
  // A quick player lifts the next disk before reading that the last move was not made.
  const message = page.message?.key === "turn.early" ? page.message : null;
  update({ message, local: { from: from ? null : peg } });
  if (!from || from === peg) return;
  if (!turn.can_move) return refuseMove();
  const outcome = await sendTurnCommand("POST", "/move", { from, to: peg });
  if (page.message?.key === "error.busy" && myTurn()?.phase === "playing") return refuseMove();
  if (outcome?.illegal) showError(`illegal.${outcome.illegal.reason}`, outcome.illegal);
}
