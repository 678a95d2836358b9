// What the camera sees, the missed grips, and the pictures of faults. Pictures need the session's
// token, so they are fetched, and are forgotten with the session.

import { request } from "../api.js";
import { formatDate, t } from "../i18n.js";
import { page, updateLocal } from "../store.js";
import { chooser, statistic } from "../widgets.js";
import { fetchPicture, keepStaffData } from "./session.js";
import { technicianNote } from "./technician_note.js";
import { h } from "/web/dom.js";

const POLL_MS = 350;
const TIME_FORMAT = {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
};

/** Return the camera's report with its picture as `src`. After a failure there is no picture. */
async function fetchSight() {
  try {
    const report = await request("GET", "/staff/camera", { token: page.staff.token });
    const src = report.problem === "no_picture" ? null : await fetchPicture("camera/view");
    return { ...report, src };
  } catch {
    return { ...page.staff?.sight, problem: "no_picture", src: null };
  }
}

/** Keep the camera's view fresh while it is on the screen, and forget it when it is not. */
async function pollCamera() {
  if (page.staff && document.querySelector(".view") && !document.hidden) {
    keepStaffData("sight", await fetchSight());
  } else if (page.staff) {
    page.staff.sight = null;
  }
  setTimeout(pollCamera, POLL_MS);
}
pollCamera();

/** Return a sentence that says what the camera makes of the table. */
function describeSight({ problem, checking, working }) {
  if (problem) return t(`sight.${problem}`);
  if (checking) return t("sight.checking");
  return t(working ? "sight.working" : "sight.clear");
}

/** Return the camera's live picture, under a sentence that says what it makes of the table. */
export function cameraView() {
  const { sight } = page.staff;
  return h(
    "div.view",
    h("p", sight ? describeSight(sight) : t("camera.wait")),
    sight?.src && h("img", { src: sight.src, alt: t("camera.view") }),
  );
}

/** Return the Camera tab: the live view, the missed grips at each peg, and pictures of faults. */
export function cameraTab({ sight }) {
  const { retries = {}, advice, pictures = [] } = sight ?? {};
  const { shown } = page.local;
  const options = pictures.map((name) => [name, timeOfPicture(name)]);
  return [
    cameraView(),
    h("h3", t("camera.retries")),
    h(
      "div.score",
      Object.entries(retries).map(([peg, count]) => statistic(count, peg)),
    ),
    advice && h("div.warning", h("p", t("camera.advice")), technicianNote(advice)),
    h("h3", t("camera.pictures")),
    pictures.length
      ? chooser(t("camera.pictures"), options, shown?.name, showFaultPicture)
      : sight && h("p", t("figures.faultless")),
    shown?.src && h("img.kept", { src: shown.src, alt: t("camera.pictures") }),
  ];
}

/** Fetch the saved picture that has this file name, and show it. */
async function showFaultPicture(name) {
  const src = await fetchPicture(`camera/pictures/${name}`).catch(() => null);
  if (page.staff) updateLocal({ shown: { name, src } });
}

/** Return the formatted time of a picture, whose file name begins YYYYMMDD-HHMMSS. */
function timeOfPicture(name) {
  const isoTime = name.replace(/^(....)(..)(..)-(..)(..)(..).*/, "$1-$2-$3T$4:$5:$6");
  return formatDate(isoTime, TIME_FORMAT);
}
