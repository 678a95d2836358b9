// The server's own reports are English, and name codes, commands and files. Staff get a translated
// sentence, and the report is folded away below it.

import { t, textOr } from "../i18n.js";
import { h } from "/web/dom.js";

/** Return a report and any code, folded away. Null if there is no report. */
export function technicianNote(report, code) {
  if (!report) return null;
  const parts = report.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
  return h(
    "details.technician",
    { key: report },
    h("summary", t("technician")),
    h("p", { lang: "en", dir: "ltr" }, code && [h("code", code), " "], parts),
  );
}

/** Return the box for one of the status's warnings. */
export function warningBox({ key, message }) {
  const sentence = textOr(`warning.${key}`, t("obstacle.other"));
  return h("div.warning", h("p", sentence), technicianNote(message));
}

/** Return a fault's name, what to do about it, and its report. */
export function describeFault({ code, message }) {
  return [
    h("h3", textOr(`fault.${code}`, t("status.out_of_order"))),
    h("p", textOr(`fault.${code}.how`, t("obstacle.other"))),
    technicianNote(message, code),
  ];
}
