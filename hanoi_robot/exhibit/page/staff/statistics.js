// The staff's Figures tab: today's counts, the days before, their export, and recent faults.

import { formatDate, formatNumber, t, textOr } from "../i18n.js";
import { button, statistic } from "../widgets.js";
import { sendAsStaff } from "./session.js";
import { technicianNote } from "./technician_note.js";
import { h } from "/web/dom.js";

const COUNTS = [
  "plays",
  "challenges",
  "races",
  "solves",
  "moves",
  "pauses",
  "faults",
  "retries",
  "uptime_h",
  "powered_h",
];
const DAYS_SHOWN = 14;
const DAY_FORMAT = { month: "short", day: "numeric" };

const label = (name) => t(`figures.${name}`);
const toTenths = (value) => formatNumber(value, { maximumFractionDigits: 1 });

/** Return the Figures tab. */
export function statisticsTab({ figures: { today, days, faults } }) {
  return [
    h("h3", label("today")),
    h(
      "div.score",
      COUNTS.map((name) => statistic(toTenths(today[name]), label(name))),
    ),
    h("div.scrolls", { tabindex: 0, role: "region", "aria-label": label("date") }, daysTable(days)),
    button(label("export"), () => downloadCsv(today.date)),
    h("h3", label("recent")),
    faults.length ? h("ul.faults", faults.map(faultItem)) : h("p", label("faultless")),
  ];
}

/** Return a table of the latest days' counts, with a row for each day. */
function daysTable(days) {
  const headings = ["date", ...COUNTS].map((name) => h("th", label(name)));
  const row = (day) =>
    h(
      "tr",
      h("th", { scope: "row" }, formatDate(`${day.date}T12:00`, DAY_FORMAT)),
      COUNTS.map((name) => h("td", toTenths(day[name]))),
    );
  return h("table", h("thead", h("tr", headings)), h("tbody", days.slice(0, DAYS_SHOWN).map(row)));
}

/** Return a list item with a past fault's time, name and message. */
function faultItem({ at, code, message }) {
  const when = formatDate(at, { ...DAY_FORMAT, hour: "2-digit", minute: "2-digit" });
  return h(
    "li",
    h("b", `${when} · ${textOr(`fault.${code}`, code)}`),
    technicianNote(message, code),
  );
}

/** Fetch every day's counts as CSV, and have the browser save them under today's date. */
async function downloadCsv(today) {
  const csv = await sendAsStaff("GET", "figures.csv");
  if (!csv) return;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(csv);
  link.download = `hanoi-figures-${today}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}
