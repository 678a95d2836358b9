// The staff's Settings tab. Numbers are chosen from lists, since the exhibit may have no keyboard.

import { formatList, formatNumber, t, twoDigits } from "../i18n.js";
import { page, update, updateLocal } from "../store.js";
import { button, range } from "../widgets.js";
import { backupOffer } from "./backup.js";
import { accentField, logoField } from "./branding.js";
import { closedDatesField, closedDaysField } from "./closed_days.js";
import { discardDraft, draftOf, dropSavedEdits, isUnsaved } from "./drafts.js";
import {
  checkBox,
  dropDown,
  editSetting,
  labelledRow,
  markFields,
  shownSettings,
  textField,
} from "./fields.js";
import { languageFields } from "./languages.js";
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
const ADDRESS_KEYS = ["alert_urls", "heartbeat_url"];
// An address may hold a password, which a browser must neither remember nor spell-check.
const SECRET_FIELD = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

const formatPercent = (share) => formatNumber(share, { style: "percent" });
const formatHours = (count) => t("time.hour", { count, amount: count });
const formatPeriod = (count) => (count ? t("time.minute", { count, amount: count }) : never());
const formatSolves = (count) => (count ? t("settings.solves", { count }) : never());
const never = () => t("settings.never");

/** Return the Settings tab. It leaves out the settings that the others make irrelevant. */
export function settingsTab({ status: { camera } }) {
  const { hours, rest_min } = shownSettings();
  const enabled = isUnsaved("settings");
  return [
    group("show", [
      textField("title", "input", { maxlength: 80 }),
      textField("notice", "textarea", { maxlength: 300 }),
      dropDown("speed", SPEEDS, formatPercent),
      camera && checkBox("supervised"),
    ]),
    group("museum", [languageFields(), logoField(), accentField()]),
    group("day", [
      dropDown("hours", ["always", "clock", "after_boot"], (kind) => t(`settings.hours.${kind}`)),
      hours === "clock" && [
        dropDown("opens", QUARTER_HOURS),
        dropDown("closes", QUARTER_HOURS),
        closedDaysField(),
      ],
      hours === "after_boot"
        ? dropDown("hours_after_boot", HOURS_AFTER_BOOT, formatHours)
        : closedDatesField(),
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
      button(t("discard"), discardEdits, { enabled }),
    ),
    backupOffer(),
  ];
}

/** Forget the unsaved edits, and what was wrong with them. */
function discardEdits() {
  markFields({});
  discardDraft("settings");
}

/** Send the unsaved edits, and say whether any that were made meanwhile are still unsaved. */
async function saveSettings() {
  const sent = draftOf("settings");
  const alert_urls = sent.alert_urls?.filter((line) => line.trim());
  const saved = await sendAsStaff("PATCH", "settings", { ...sent, alert_urls });
  if (!saved) return showRefusal();
  markFields({});
  keepStaffData("settings", saved);
  dropSavedEdits("settings", sent);
  update({ message: { key: isUnsaved("settings") ? "settings.partly" : "settings.saved" } });
  refreshStaffData();
}

/** If the server's refusal is about one setting, put it beside that field, and name it on top. */
function showRefusal() {
  const refusal = page.message;
  if (!page.staff?.settings || !(refusal?.field in page.staff.settings)) return;
  const slots = { setting: { key: `settings.${refusal.field}` } };
  update({ message: { key: "settings.refused", slots, bad: true } });
  markFields({ [refusal.field]: refusal });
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
  markFields(unreachedAddresses(outcomes));
}

/** Return a message for each of the address fields that a test did not get through to. */
function unreachedAddresses({ failed_addresses: numbers, heartbeat }) {
  const saved = page.staff.settings?.alert_urls ?? [];
  const addresses = formatList(numbers.map((number) => `${number} (${saved[number - 1]})`));
  const slots = { count: numbers.length, addresses };
  return {
    alert_urls: numbers.length > 0 && { key: "test.unreached", slots },
    heartbeat_url: heartbeat === "failed" && { key: "test.noHeartbeat" },
  };
}

/** Return a titled group of the form's fields. */
const group = (name, fields) => h("fieldset", h("legend", t(`settings.${name}`)), fields);

/** Return the text box for the alert addresses, which has one on each line. */
function alertAddresses() {
  const oninput = (event) => editSetting("alert_urls", event.target.value.split("\n"));
  const lines = shownSettings().alert_urls.join("\n");
  const props = { rows: 3, oninput, ".value": lines, ...SECRET_FIELD };
  return labelledRow("alert_urls", "textarea", props);
}
