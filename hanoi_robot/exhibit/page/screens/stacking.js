// The supervised mode. Hands are invited only when the state says that the servos are off.

import { board } from "../board.js";
import { t } from "../i18n.js";
import { endsSoon } from "../messages.js";
import { describeSimulatedTable, simulatedTable } from "../simulated_table.js";
import { page } from "../store.js";
import { leaveTurn, myTurn, sendTurnCommand } from "../turns.js";
import { MOVES_ARM, button, heading, messageLine } from "../widgets.js";
import { h } from "/web/dom.js";

/** Return the screen of a turn at stacking the real disks. Other screens get only a warning. */
export function stackingScreen({ turn, arrangement, paused_s, checking, simulated_table }) {
  const { phase, problem, seconds_left, can_go } = turn;
  if (!myTurn()) return [heading(t("watch.heading"), null), messageLine(t("watch.stack"))];
  const disksAreSeen = ["countdown", "finishing", "done"].includes(phase);
  const goProps = { enabled: can_go, kind: "main", key: "go", ...MOVES_ARM };
  const table = phase === "stacking" ? simulated_table : null;
  const putDisk = (body) => sendTurnCommand("POST", "/put_disk", body);
  const detail = stackingDetail(turn, paused_s !== null, table);
  const headline = checking && phase === "finishing" ? "stack.checking" : `stack.${phase}`;
  return [
    heading(t("stack"), leaveTurn, t("turn.leave")),
    h("h3.hands", { role: "status", "data-phase": phase }, t(headline)),
    h("p.says", { role: "status", "data-bad": Boolean(problem) }, detail),
    h(
      "div.table",
      { "data-phase": phase },
      disksAreSeen && board(arrangement),
      table && simulatedTable(table, putDisk),
      phase === "countdown" && h("b.countdown", { key: seconds_left }, seconds_left),
    ),
    endsSoon(turn) && h("p", t("stack.idle", { count: seconds_left })),
    page.message && messageLine(),
    !disksAreSeen && button(t("stack.go"), () => sendTurnCommand("POST", "/go"), goProps),
  ];
}

/** Return the instruction, problem or result that suits a stacking turn now, or null. */
function stackingDetail({ phase, problem, fewest }, paused, table) {
  if (paused) return t("turn.paused");
  if (problem) return t("stack.problem", { cause: t(`sight.${problem}`) });
  if (table) return describeSimulatedTable(table, "simulated.stack");
  if (phase === "stacking") return t("stack.how");
  if (phase === "done") return t("verdict.built", { count: fewest });
  if (["countdown", "finishing"].includes(phase)) return t("stack.plan", { count: fewest });
  return null;
}
