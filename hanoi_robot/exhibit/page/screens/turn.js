// A turn of any mode, as its visitor sees it and as the other screens do.

import { describeCameraWait, describeTimeLeft, followsVisitor } from "../arm_sentences.js";
import { board, countDisks, pegsOf } from "../board.js";
import { formatMinutes, t } from "../i18n.js";
import { endsSoon } from "../messages.js";
import { page, updateLocal } from "../store.js";
import { beginTurn, leaveTurn, myTurn, sendTurnCommand, tapPeg, wasCutShort } from "../turns.js";
import { MOVES_ARM, button, heading, messageLine, statistic } from "../widgets.js";
import { storyTile } from "./menus.js";
import { stackingScreen } from "./stacking.js";
import { h } from "/web/dom.js";

/** Return the screen for the present turn, whether it is this screen's or another's. */
export function turnScreen(state) {
  const { turn } = state;
  if (myTurn() && wasCutShort(turn)) return cutShortScreen(turn);
  if (turn.mode === "stack") return stackingScreen(state);
  if (!myTurn()) return onlookerScreen(state);
  const isDone = turn.phase === "done";
  return [
    heading(turnTitle(turn), leaveTurn, t("turn.leave")),
    messageLine(isDone ? verdict(turn) : prompt(turn)),
    score(turn),
    gameBoard(turn, turn.phase === "playing" && !isSolved(turn) ? tapPeg : null),
    h("div.actions", isDone ? afterGameButtons(state) : helpButtons(turn)),
  ];
}

/** Return the screen that shows another visitor's turn, with nothing to press but the story. */
function onlookerScreen({ turn, watch_only }) {
  return [
    heading(t("watch.heading"), null),
    messageLine(t(watch_only ? "afar.text" : `watch.${turn.mode}`)),
    score(turn),
    gameBoard(turn, null),
    storyTile(),
  ];
}

/** Return the screen that says why the camera ended this visitor's turn. */
function cutShortScreen({ result }) {
  return [
    heading(t(`result.${result}`), leaveTurn, t("turn.leave")),
    h("p.says", { role: "status" }, t(`verdict.${result}`)),
  ];
}

/** Return a turn's heading: its mode while it lasts, and then its winner or result. */
function turnTitle({ mode, phase, result, winner, moves, fewest }) {
  if (phase !== "done") return t(mode);
  if (winner) return t(`result.${winner}`);
  return t(result === "solved" && moves === fewest ? "result.perfect" : `result.${result}`);
}

/** Return the sentence that compares a finished turn with the shortest solution. */
function verdict({ result, moves, fewest }) {
  if (result === "built") return t(fewest ? "verdict.built" : "verdict.there", { count: fewest });
  if (result === "helped") return t("verdict.helped", { count: fewest });
  if (moves === fewest) return t("verdict.perfect", { count: moves });
  return t("verdict.longer", { count: moves - fewest, moves });
}

/** Return the peg on which the whole tower must end, if the goal is a tower. */
const goalPeg = ({ goal }) => pegsOf(goal).find((peg) => goal[peg].length === countDisks(goal));

/** Return the disk that the visitor has lifted with a first tap, if any. */
const liftedDisk = (turn) => turn.board[page.local.from]?.at(-1);

/** Return a turn's hint, unless the visitor has lifted another disk than the one that it is for. */
function hintThatApplies(turn) {
  const lifted = liftedDisk(turn);
  return lifted && lifted !== turn.hint?.disk ? null : turn.hint;
}

/** Return whether the visitor has brought the board to its goal. */
const isSolved = (turn) => countDisks(turn.board) === turn.board[goalPeg(turn)].length;

/** Return whether the visitor can do nothing until the arm has checked itself. */
const waitsForCheck = ({ can_move }) =>
  page.state.checking && page.state.paused_s === null && !can_move;

/** Return the sentence that tells the visitor what to do now, or what to wait for. */
function prompt(turn) {
  const { mode, phase, winner } = turn;
  const hint = hintThatApplies(turn);
  if (page.state.camera_wait) return describeCameraWait(page.state.camera_wait);
  if (waitsForCheck(turn)) return t("turn.checking");
  if (mode === "challenge" && phase === "preparing") return t("turn.settling");
  if (mode === "challenge") return t("turn.building", { count: turn.fewest });
  if (phase === "finishing" && followsVisitor(page.state)) return t("turn.yoursFirst");
  if (phase !== "playing") return t(`turn.${phase}`, { peg: goalPeg(turn) });
  if (page.state.paused_s !== null) return t("turn.paused");
  if (isSolved(turn)) return t(mode === "race" ? "turn.judging" : "turn.caughtUp");
  if (endsSoon(turn)) return describeTimeLeft(turn);
  if (!turn.can_move) return t("turn.wait");
  if (hint) return t("turn.hinted", hint);
  if (liftedDisk(turn)) return t("turn.put", { disk: liftedDisk(turn) });
  return t(winner === "robot" ? "turn.beaten" : "turn.pick", { peg: goalPeg(turn) });
}

/** Return the row of counts for a game or a race. A challenge has none. */
function score(turn) {
  if (turn.mode === "challenge") return null;
  const isRace = turn.mode === "race";
  return h(
    "div.score",
    statistic(turn.moves, t(myTurn() ? "score.yours" : "score.theirs")),
    isRace && statistic(turn.robot_moves, t("score.robot")),
    statistic(turn.fewest, t("score.fewest")),
    isRace
      ? statistic(formatMinutes(turn.seconds), t("score.time"))
      : statistic(turn.hints, t("score.hints")),
  );
}

/** Return a turn's board, or a challenge's goal, with any countdown. `onPeg` takes taps on pegs. */
function gameBoard(turn, onPeg) {
  const { mode, phase } = turn;
  const lifted = onPeg ? liftedDisk(turn) : null;
  const hint = hintThatApplies(turn);
  const options = { onPeg, lifted, goal: goalPeg(turn), litPeg: lifted ? hint?.to : hint?.from };
  return h(
    "div.table",
    { "data-phase": phase },
    mode === "challenge" ? board(turn.goal) : board(turn.board, options),
    phase === "countdown" && h("b.countdown", { key: turn.seconds_left }, turn.seconds_left),
  );
}

/** Return the undo, hint and finish buttons that the turn's mode has. */
function helpButtons(turn) {
  const { mode, phase, can_undo } = turn;
  if (mode === "challenge") return [];
  const isPlaying = phase === "playing" && !isSolved(turn);
  return [
    helpButton("undo", { enabled: can_undo, ...MOVES_ARM }),
    helpButton("hint", { enabled: isPlaying }),
    mode === "play" && helpButton("finish", { enabled: isPlaying, ...MOVES_ARM }),
  ];
}

/** Return a button that puts back any lifted disk and sends the turn's command `name`. */
function helpButton(name, props) {
  const onclick = () => {
    updateLocal({ from: null });
    sendTurnCommand("POST", `/${name}`);
  };
  return button(t(`turn.${name}`), onclick, { symbol: name, ...props });
}

/** Return the buttons for a finished turn: play again, perhaps with one more disk, or go home. */
function afterGameButtons({ turn, arrangement, status }) {
  const { mode } = turn;
  if (mode === "challenge" || status !== "open") {
    return button(t("turn.home"), leaveTurn, { kind: "main" });
  }
  const disks = countDisks(turn.goal);
  const offersHarder = turn.result === "solved" && disks < countDisks(arrangement);
  const again = (label, count, kind) =>
    button(label, () => beginTurn({ mode, disks: count }), { kind, key: count, ...MOVES_ARM });
  return [
    again(t("turn.again"), disks, offersHarder ? "plain" : "main"),
    offersHarder && again(t("turn.harder", { count: disks + 1 }), disks + 1, "main"),
  ];
}
