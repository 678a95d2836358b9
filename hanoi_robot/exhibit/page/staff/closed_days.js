// The days on which the show stays closed: weekdays, and dates that are tapped in a calendar.

import {
  firstWeekday,
  formatDate,
  formatDateRange,
  formatList,
  formatNumber,
  t,
  twoDigits,
  weekdayName,
} from "../i18n.js";
import { page, updateLocal } from "../store.js";
import { REPEATABLE, button, range } from "../widgets.js";
import { buttonRow, editSetting, field, shownSettings, toggled } from "./fields.js";
import { h } from "/web/dom.js";

const WEEK = 7;
const MONTHS_AHEAD = 23;
const DATE_FORMAT = { year: "numeric", month: "short", day: "numeric" };

const dateOf = (iso) => new Date(`${iso}T12:00`);
const isoOf = (date) =>
  `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
const daysAfter = (date, days) =>
  new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);

/** Return a row of seven buttons, each of which closes or reopens the show on a weekday. */
export function closedDaysField() {
  const { closed_days: closed } = shownSettings();
  const dayButton = (day) => {
    const toggle = () => editSetting("closed_days", toggled(closed, day).sort());
    return button(weekdayName(day), toggle, { "aria-pressed": String(closed.includes(day)) });
  };
  return buttonRow("closed_days", range(1, WEEK).map(dayButton));
}

/** Return the list of closed dates, which opens into a calendar. An edit drops past ones. */
export function closedDatesField() {
  // Yesterday counts, since an evening show keeps its date after midnight.
  const yesterday = isoOf(daysAfter(new Date(), -1));
  const closed = shownSettings().closed_dates.filter((iso) => iso >= yesterday);
  const summary = h("summary", t("settings.closed_dates"), " · ", h("b", describeDates(closed)));
  return field("closed_dates", h("details", summary, h("p", t("dates.how")), calendar(closed)));
}

/** Return dates in words, with each run of days as one range. */
function describeDates(dates) {
  const runs = [];
  for (const iso of [...new Set(dates)].sort()) {
    const run = runs.at(-1);
    if (run && isoOf(daysAfter(run.last, 1)) === iso) run.last = dateOf(iso);
    else runs.push({ first: dateOf(iso), last: dateOf(iso) });
  }
  const ranges = runs.map(({ first, last }) => formatDateRange(first, last, DATE_FORMAT));
  return ranges.length ? formatList(ranges) : t("dates.none");
}

/** Return one month, with a button for each day, and with buttons that turn to other months. */
function calendar(closed) {
  const { monthsAhead = 0 } = page.local;
  const today = new Date();
  const first = new Date(today.getFullYear(), today.getMonth() + monthsAhead, 1);
  const last = new Date(first.getFullYear(), first.getMonth() + 1, 0);
  const weekdays = range(0, WEEK - 1).map((place) => ((firstWeekday() - 1 + place) % WEEK) + 1);
  const blanks = weekdays.indexOf(first.getDay() || WEEK);
  const dayButton = (day) => {
    const date = daysAfter(first, day - 1);
    const iso = isoOf(date);
    const toggle = () => editSetting("closed_dates", toggled(closed, iso).sort());
    return button(formatNumber(day), toggle, {
      enabled: iso >= isoOf(today),
      "aria-label": formatDate(date, { dateStyle: "long" }),
      "aria-pressed": String(closed.includes(iso)),
    });
  };
  return h(
    "div.month",
    turnTo(monthsAhead - 1, "‹", t("dates.earlier")),
    h("h3", formatDate(first, { year: "numeric", month: "long" })),
    turnTo(monthsAhead + 1, "›", t("dates.later")),
    weekdays.map((day) => h("span", weekdayName(day))),
    range(1, blanks).map(() => h("span")),
    range(1, last.getDate()).map(dayButton),
  );
}

/** Return a button that shows the month which is so many after this one. */
function turnTo(monthsAhead, symbol, label) {
  const enabled = monthsAhead >= 0 && monthsAhead <= MONTHS_AHEAD;
  const props = { enabled, kind: "quiet", "aria-label": label, ...REPEATABLE };
  return button(symbol, () => updateLocal({ monthsAhead }), props);
}
