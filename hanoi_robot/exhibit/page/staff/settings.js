// The staff's Settings tab. Numbers are chosen from lists, since the exhibit may have no keyboard.

import { LANGUAGES, formatDate, formatNumber, languageName, t, twoDigits } from "../i18n.js";
import { page, update, updateLocal } from "../store.js";
import { button, range } from "../widgets.js";
import { discardDraft, draftOf, dropSavedEdits, editDraft, isUnsaved } from "./drafts.js";
import { keepStaffData, refreshStaffData, sendAsStaff } from "./session.js";
import { h } from "/web/dom.js";

const QUARTER_HOURS = range(0, 23).flatMap((hour) =>
  ["00", "15", "30", "45"].map((minutes) => `${twoDigits(hour)}:${minutes}`),
);
const SPEEDS = range(2, 10).map((tenths) => tenths / 10);
const HOURS_AFTER_BOOT = range(1, 48).map((halves) => halves / 2);
const REST_MINUTES = [0, 1, 2, 3, 5, 10, 15, 20, 30, 60];
const WORK_MINUTES = [5, 10, 15, 20, 30, 45, 60, 120, 240];
const SOLVES_PER_CHECK = [0, 5, 10, 20, 50, 100, 200, 500, 1000];
const WEEKDAYS = range(1, 7);
const ADDRESS_KEYS = ["alert_urls", "heartbeat_url"];
// An address may hold a password, which a browser must neither remember nor spell-check.
const SECRET_FIELD = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

const formatPercent = (share) => formatNumber(share, { style: "percent" });
const formatHours = (count) => t("time.hour", { count, amount: count });
const formatPeriod = (count) => (count ? t("time.minute", { count, amount: count }) : never());
const formatSolves = (count) => (count ? t("settings.solves", { count }) : never());
const never = () => t("settings.never");

/** Return the short name of a weekday, where 1 is Monday, as 1 January 2024 was. */
const weekdayName = (day) => formatDate(`2024-01-0${day}T12:00`, { weekday: "short" });

/** Return the settings as the form shows them: the saved ones, with the unsaved edits on top. */
const shownSettings = () => ({ ...page.staff.settings, ...draftOf("settings") });

/** Record an unsaved edit of one setting. */
const editSetting = (key, value) => editDraft("settings", { [key]: value });

/** Return the Settings tab. It leaves out the settings that the others make irrelevant. */
export function settingsTab({ status: { camera } }) {
  const { hours, rest_min } = shownSettings();
  const enabled = isUnsaved("settings");
  return [
    group("show", [
      textField("title", "input", { maxlength: 80 }),
      textField("notice", "textarea", { maxlength: 300 }),
      dropDown("language", LANGUAGES, languageName),
      dropDown("speed", SPEEDS, formatPercent),
      camera && checkBox("supervised"),
    ]),
    group("day", [
      dropDown("hours", ["always", "clock", "after_boot"], (kind) => t(`settings.hours.${kind}`)),
      hours === "clock" && [
        dropDown("opens", QUARTER_HOURS),
        dropDown("closes", QUARTER_HOURS),
        closedDays(),
      ],
      hours === "after_boot" && dropDown("hours_after_boot", HOURS_AFTER_BOOT, formatHours),
      checkBox("auto_start"),
    ]),
    group("care", [
      dropDown("rest_min", REST_MINUTES, formatPeriod),
      rest_min > 0 && dropDown("work_min", WORK_MINUTES, formatPeriod),
      !camera && [
        dropDown("check_every_solves", SOLVES_PER_CHECK, formatSolves),
        checkBox("check_each_morning"),
      ],
    ]),
    group("alerts", [
      alertAddresses(),
      textField("heartbeat_url", "input", { maxlength: 500, ...SECRET_FIELD }),
      h(
        "div.offer",
        button(t("settings.test"), testAlerts, { enabled: mayTestAlerts() }),
        h("p", t("settings.test.how")),
      ),
    ]),
    h(
      "div.actions.save",
      button(t("settings.save"), saveSettings, { enabled, kind: "main" }),
      button(t("discard"), () => discardDraft("settings"), { enabled }),
    ),
  ];
}

/** Send the unsaved edits, and say whether any that were made meanwhile are still unsaved. */
async function saveSettings() {
  const sent = draftOf("settings");
  const alert_urls = sent.alert_urls?.filter((line) => line.trim());
  const saved = await sendAsStaff("PATCH", "settings", { ...sent, alert_urls });
  if (!saved) return;
  keepStaffData("settings", saved);
  dropSavedEdits("settings", sent);
  update({ message: { key: isUnsaved("settings") ? "settings.partly" : "settings.saved" } });
  refreshStaffData();
}

/** Return whether a test may be sent. It uses the saved addresses, so none may be half edited. */
const mayTestAlerts = () =>
  !page.local.testing && !ADDRESS_KEYS.some((key) => key in draftOf("settings"));

/** Have the server send a test alert and a heartbeat, and show what became of them. */
async function testAlerts() {
  update({ message: { key: "settings.testing" } });
  updateLocal({ testing: true });
  const outcomes = await sendAsStaff("POST", "alerts/test");
  updateLocal({ testing: false });
  if (!outcomes || !page.staff) return;
  const slots = {
    alerts: { key: `test.${outcomes.alerts}` },
    heartbeat: { key: `test.${outcomes.heartbeat}` },
  };
  const bad = Object.values(outcomes).includes("failed");
  update({ message: { key: "settings.tested", slots, bad } });
}

/** Return a titled group of the form's fields. */
const group = (name, fields) => h("fieldset", h("legend", t(`settings.${name}`)), fields);

/** Return a setting's control, with its label. */
const row = (key, control) => h("label.row", { key }, h("span", t(`settings.${key}`)), control);

/** Return the text box for the alert addresses, which has one on each line. */
function alertAddresses() {
  const oninput = (event) => editSetting("alert_urls", event.target.value.split("\n"));
  const lines = shownSettings().alert_urls.join("\n");
  return row("alert_urls", h("textarea", { rows: 3, oninput, ".value": lines, ...SECRET_FIELD }));
}

/** Return a labelled `input` or `textarea` for a text setting. */
function textField(key, tag, props) {
  const oninput = (event) => editSetting(key, event.target.value);
  return row(key, h(tag, { oninput, ".value": shownSettings()[key], ...props }));
}

/** Return a labelled tick box for a setting that is on or off. */
function checkBox(key) {
  const onchange = (event) => editSetting(key, event.target.checked);
  return row(key, h("input", { type: "checkbox", onchange, ".checked": shownSettings()[key] }));
}

/** Return a labelled list of a setting's values. One that was set through the API is listed too. */
function dropDown(key, usualValues, format = String) {
  const values = [...new Set([...usualValues, page.staff.settings[key]])];
  const selected = shownSettings()[key];
  const option = (value) => h("option", { ".selected": value === selected }, format(value));
  const onchange = (event) => editSetting(key, values[event.target.selectedIndex]);
  return row(key, h("select", { onchange }, values.map(option)));
}

/** Return a row of seven buttons, each of which closes or reopens the show on a weekday. */
function closedDays() {
  const { closed_days: closed } = shownSettings();
  const dayButton = (day) => {
    const isClosed = closed.includes(day);
    const toggled = isClosed ? closed.filter((each) => each !== day) : [...closed, day].sort();
    const props = { "aria-pressed": String(isClosed) };
    return button(weekdayName(day), () => editSetting("closed_days", toggled), props);
  };
  const label = t("settings.closed_days");
  return h(
    "div.days",
    h("span", label),
    h("div.chooser", { role: "group", "aria-label": label }, WEEKDAYS.map(dayButton)),
  );
}
