// The staff's Drift tab: the last check, the buttons that check or record, and the history.

import { formatDate, formatNumber, t, textOr } from "../i18n.js";
import { page, updateLocal } from "../store.js";
import { MOVES_ARM, button, statistic } from "../widgets.js";
import { driftHistory } from "./drift_chart.js";
import { fetchPicture, performAction } from "./session.js";
import { technicianNote, warningBox } from "./technician_note.js";
import { h } from "/web/dom.js";

const TIME_FORMAT = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
const TENTHS = { minimumFractionDigits: 1, maximumFractionDigits: 1 };

/** Return the Drift tab. Without a camera it only says so. */
export function driftTab({ drift, status }, state) {
  const { record, last_check, errand, days, bound } = drift;
  if (record === "no_camera") return [recordBox(record)];
  const warnings = status.warnings.filter(({ key }) => ["drift_growing", "drift_dot"].includes(key));
  return [
    h("div", { role: "status" }, progress(errand, status, state)),
    record === "ready" ? lastCheckBox(last_check) : recordBox(record),
    warnings.map(warningBox),
    record === "ready" && figures(drift),
    last_check?.has_picture && picture(last_check.at),
    bound && days.length > 0 && driftHistory(days, bound),
    controls(record, status, state),
  ];
}

/** Return a line on what the arm is doing, or on how the staff's errand ended if that is news. */
function progress(errand, { fault }, { checking }) {
  const { action, stage, problem } = errand ?? {};
  const isRecording = action === "record_drift";
  const line = (...text) => h("p.warning", text);
  if (checking) {
    const doing = isRecording && stage === "running" ? "drift.recording" : "drift.checking";
    return line(t(doing), " ", t("drift.keepOut"));
  }
  if (!page.local.hasAsked) return null;
  if (stage === "cannot_see") return line(t("drift.unseen", { cause: t(`sight.${problem}`) }));
  if (stage === "cancelled") return line(t("drift.cancelled"));
  if (stage === "done" && isRecording) return line(t("drift.recorded"));
  if (stage !== "failed" || !isRecording) return null;
  return h("div.warning", h("p", t("drift.unrecorded")), technicianNote(fault?.message));
}

/** Return the box that says why the arm does not check itself. */
function recordBox(record) {
  return h("div.condition", h("h3", t(`record.${record}`)), h("p", t(`record.${record}.how`)));
}

/** Return the box with the last check's time and outcome, and what to do about it. */
function lastCheckBox(check) {
  if (!check) return h("div.condition", h("h3", t("drift.unchecked")), h("p", t("drift.when")));
  return h(
    check.passed ? "div.condition" : "div.condition.fault",
    h("h3", textOr(`outcome.${check.outcome}`, check.outcome)),
    h("p", t("drift.at", { when: formatDate(check.at, TIME_FORMAT) })),
    !check.passed && h("p", textOr(`outcome.${check.outcome}.how`, null)),
    technicianNote(check.message),
  );
}

/** Return how far off the last check found the hand, beside the alarm. */
function figures({ last_check, alarm_mm }) {
  const inMm = (mm) => t("drift.mm", { mm: formatNumber(mm, TENTHS) });
  const foundMm = last_check?.mm ?? null;
  return h(
    "div.score",
    foundMm !== null && statistic(inMm(foundMm), t("drift.found")),
    statistic(inMm(alarm_mm), t("drift.alarm")),
  );
}

/** Return the picture of the check that was made `at` a time, once it has been fetched. */
function picture(at) {
  if (page.local.picture?.at !== at) loadPicture(at);
  const { src } = page.local.picture;
  return src && h("img.checked", { src, alt: t("drift.picture") });
}

/** Fetch the last check's picture, and show it unless a later one is wanted by then. */
async function loadPicture(at) {
  page.local.picture = { at, src: null }; // The page is being drawn, so this must not redraw it.
  const src = await fetchPicture("drift/picture").catch(() => null);
  if (page.local.picture?.at === at) updateLocal({ picture: { at, src } });
}

/** Return the buttons that move the arm. A record defines the right aim, so a tick unlocks it. */
function controls(record, { actions }, { checking }) {
  const { aimIsRight = false } = page.local;
  const isFree = actions.includes("record_drift");
  const onchange = (event) => updateLocal({ aimIsRight: event.target.checked });
  const tickBox = h("input", { type: "checkbox", onchange, ".checked": aimIsRight });
  const recordLabel = t(record === "missing" ? "drift.recordFirst" : "action.record_drift");
  return h(
    "div.errands",
    !isFree && !checking && h("p.warning", t("drift.notNow")),
    record === "ready" &&
      h(
        "div.offer",
        errandButton(t("action.check_drift"), "check_drift", actions.includes("check_drift")),
        h("p", t("drift.check.how")),
      ),
    h("h3", t("drift.record")),
    h("p", t("drift.record.how")),
    h("label.sure", MOVES_ARM, tickBox, t("drift.record.sure")),
    errandButton(recordLabel, "record_drift", isFree && aimIsRight),
  );
}

/** Return a button that sends the arm on an errand, and brings the line about it into sight. */
function errandButton(label, action, enabled) {
  const onclick = async () => {
    if (!(await performAction("POST", action))) return;
    updateLocal({ hasAsked: true });
    document.getElementById("panel").scrollTop = 0;
  };
  return button(label, onclick, { enabled, ...MOVES_ARM });
}
