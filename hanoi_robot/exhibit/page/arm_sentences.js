// What the screens say that the arm does or will do. Each sentence rests on facts of the state,
// and none on what somebody has asked for.

import { pegsOf } from "./board.js";
import { formatDate, formatMinutes, t } from "./i18n.js";
import { wasCutShort } from "./turns.js";

const BY_WEEKDAY = { weekday: "long", hour: "numeric", minute: "2-digit" };
const BY_DATE = { month: "long", day: "numeric", hour: "numeric", minute: "2-digit" };
// An opening that is this far off might be taken for the same weekday of this week.
const FAR_OFF_MS = 6 * 86_400_000;

/** Return whether a pause is what holds the arm, so that it will go on when that ends. */
export const isPaused = ({ paused_s, status, energised, checking }) =>
  paused_s !== null && (status === "open" || energised || checking);

/** Return a sentence that says when a resting or closed show is back, or null if unknown. */
export function describeReturn({ status, back_in_s, opens_at, needs_staff }) {
  if (status === "resting") return t("resting.back", { time: formatMinutes(back_in_s) });
  if (status !== "closed" || !opens_at) return null;
  const isFarOff = new Date(opens_at) - Date.now() >= FAR_OFF_MS;
  const when = formatDate(opens_at, isFarOff ? BY_DATE : BY_WEEKDAY);
  return t(needs_staff ? "closed.staff" : "closed.opens", { when });
}

/** Return the warning that a game is about to end. It asks for a move only if that would help. */
export const describeTimeLeft = ({ out_of_time, seconds_left }) =>
  t(out_of_time ? "turn.late" : "turn.idle", { count: seconds_left });

/** Return a sentence that says whether the servos have power, and so whether hands may go near. */
export const describePower = ({ energised }) => t(energised ? "power.on" : "power.off");

/** Return a sentence that says that the arm waits, and what the camera's problem is. */
export const describeCameraWait = (problem) => t("why.camera", { cause: t(`sight.${problem}`) });

/** Return a sentence that says what the arm is doing and why, or "" if there is nothing to say. */
export function describeActivity(state) {
  const { status, paused_s, moving, move, turn, moves_made, moves_total } = state;
  const handsMayBeIn = turn?.mode === "stack" && !["finishing", "done"].includes(turn.phase);
  if (handsMayBeIn) return state.energised && paused_s === null ? t("why.parking") : "";
  if (isPaused(state)) return t("why.paused", { count: paused_s });
  if (state.checking && !state.camera_wait && !move) return t("why.checking");
  if (status !== "open" && !state.checking) return moving ? t("why.parking") : "";
  if (state.camera_wait) return describeCameraWait(state.camera_wait);
  if (move) return describeMove(state);
  if (wasCutShort(turn)) return "";
  const hasArrived = moves_total > 0 && moves_made === moves_total;
  if (hasArrived && !["countdown", "playing"].includes(turn?.phase)) return t("why.done");
  return t(turn?.mode === "play" && turn.phase === "playing" ? "why.waiting" : "why.ready");
}

/** Return whether the move that the arm is making is one that the visitor chose. */
export const followsVisitor = ({ move, goal, turn }) =>
  Boolean(move) && !goal && turn?.mode === "play" && turn.phase !== "preparing";

/** Return a sentence that gives the reason for the move that the arm is making. */
function describeMove(state) {
  const { move, why, goal, arrangement } = state;
  if (why) return t("why.aside", { count: why.disks, peg: why.peg, ...why.so_that });
  if (followsVisitor(state)) return t("why.following", move);
  if (!goal) return t("why.leftOver");
  return t(pegsOf(arrangement).length > 3 ? "why.searched" : "why.free", move);
}
