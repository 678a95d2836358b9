// Each joint's drift over the days: a chart of the zeros, one of the sags, and the same as a table.
// Only the lines are SVG, and they stretch to fit. The labels are text, and so keep their size.

import { formatDate, formatNumber, t, textOr } from "../i18n.js";
import { h } from "/web/dom.js";

const DAY_FORMAT = { month: "short", day: "numeric" };
const DATE_FORMAT = { year: "numeric", ...DAY_FORMAT };
const DAYS_IN_TABLE = 30;
const MOST_DOTTED_DAYS = 14;
const HEADROOM = 1.2;
const ZEROS = { name: "zeros", key: "zeros_deg", limit: "zero_deg", unit: "°", digits: 1 };
const SAGS = { name: "sags", key: "sags_percent", limit: "sag_percent", unit: "%", digits: 0 };

const jointName = (joint) => textOr(`joint.${joint}`, joint);
const noonOf = (day) => new Date(`${day.date}T12:00`);
const jointsOf = (days, { key }) => Object.keys(days.at(-1)[key]);

/** Return an amount of a measure with its sign and unit: "+1.5°". */
function signed(value, { unit, digits }) {
  return formatNumber(value, { maximumFractionDigits: digits, signDisplay: "exceptZero" }) + unit;
}

/** Return both charts and the table. `days` is oldest first, and has at least one. */
export function driftHistory(days, bound) {
  const measures = [ZEROS, SAGS].filter((measure) => jointsOf(days, measure).length);
  const region = { tabindex: 0, role: "region", "aria-label": t("chart.table") };
  return h(
    "div.history",
    measures.map((measure) => chart(days, measure, bound[measure.limit])),
    h(
      "details",
      h("summary", t("chart.table")),
      h("div.scrolls", region, measures.map((measure) => table(days, measure))),
    ),
  );
}

/** Return one measure's chart: a line for each joint, between the bounds at either `limit`. */
function chart(days, measure, limit) {
  const joints = jointsOf(days, measure);
  const values = days.flatMap((day) => Object.values(day[measure.key]));
  const reach = HEADROOM * Math.max(limit, ...values.map(Math.abs));
  const percentDown = (value) => 50 - (50 * value) / reach;
  const levels = [limit, 0, -limit];
  const label = (level) => h("span", { "--down": percentDown(level) }, signed(level, measure));
  const rule = (level) =>
    h(level ? "path.bound" : "path.axis", { d: `M0 ${percentDown(level)}H100` });
  const line = (joint) => jointLine(days, joint, (day) => percentDown(day[measure.key][joint]));
  const stretching = { viewBox: "0 0 100 100", preserveAspectRatio: "none" };
  const ends = days.length > 1 ? [days[0], days.at(-1)] : days;
  return h(
    "figure.chart",
    h("figcaption", h("h3", t(`chart.${measure.name}`))),
    h(
      "div.plot",
      { role: "img", "aria-label": describe(days, measure, limit) },
      h("div.levels", levels.map(label)),
      h("svg", stretching, levels.map(rule), joints.map(line)),
      h("div.dates", ends.map((day) => h("span", formatDate(noonOf(day), DATE_FORMAT)))),
    ),
    legend(days, measure),
  );
}

/** Return the property that gives a joint the same colour and dashes in every chart. */
const lookOf = (days, joint) => ({ "data-joint": jointsOf(days, ZEROS).indexOf(joint) });

/** Return a joint's line, with a dot on each of a few days, or else on the latest. */
function jointLine(days, joint, percentDown) {
  const first = noonOf(days[0]);
  const span = noonOf(days.at(-1)) - first;
  const percentAcross = (day) => (span ? (100 * (noonOf(day) - first)) / span : 50);
  const points = days.map((day) => `${percentAcross(day)} ${percentDown(day)}`);
  const dotted = days.length > MOST_DOTTED_DAYS ? points.slice(-1) : points;
  return h(
    "g",
    lookOf(days, joint),
    h("path.line", { d: `M${points.join("L")}` }),
    h("path.dots", { d: dotted.map((point) => `M${point}h0`).join("") }),
  );
}

/** Return the key to a chart, which also gives each joint's latest figure. */
function legend(days, measure) {
  const frame = { viewBox: "0 0 32 8", "aria-hidden": "true" };
  const sample = (path, look) => h("svg", { ...frame, ...look }, h(path, { d: "M0 4H32" }));
  const entry = (joint) =>
    h(
      "li",
      sample("path.line", lookOf(days, joint)),
      jointName(joint),
      h("b", signed(days.at(-1)[measure.key][joint], measure)),
    );
  const bound = h("li", sample("path.bound", {}), t("chart.bound"));
  return h("ul.legend", jointsOf(days, measure).map(entry), bound);
}

/** Return in words what a chart shows: its days, its bound, and where each line starts and ends. */
function describe(days, measure, limit) {
  const [first] = days;
  const last = days.at(-1);
  const overview = t("chart.overview", {
    from: formatDate(noonOf(first), DATE_FORMAT),
    to: formatDate(noonOf(last), DATE_FORMAT),
    bound: formatNumber(limit) + measure.unit,
  });
  const course = (joint) =>
    t("chart.course", {
      joint: jointName(joint),
      from: signed(first[measure.key][joint], measure),
      to: signed(last[measure.key][joint], measure),
    });
  return [overview, ...jointsOf(days, measure).map(course)].join(" ");
}

/** Return a table of one measure, with a row for each of the latest days, newest first. */
function table(days, measure) {
  const joints = jointsOf(days, measure);
  const headings = [t("figures.date"), ...joints.map(jointName)];
  const row = (day) =>
    h(
      "tr",
      h("th", { scope: "row" }, formatDate(noonOf(day), DAY_FORMAT)),
      joints.map((joint) => h("td", signed(day[measure.key][joint], measure))),
    );
  return h(
    "table",
    h("caption", t(`chart.${measure.name}`)),
    h("thead", h("tr", headings.map((text) => h("th", { scope: "col" }, text)))),
    h("tbody", days.slice(-DAYS_IN_TABLE).reverse().map(row)),
  );
}
