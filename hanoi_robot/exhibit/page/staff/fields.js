// The fields of the Settings tab. Any of them can be marked with what is wrong with it.

import { hasText, t } from "../i18n.js";
import { page, updateLocal } from "../store.js";
import { draftOf, editDraft } from "./drafts.js";
import { technicianNote } from "./technician_note.js";
import { h } from "/web/dom.js";

// With these refusals, the server's report has a command that a technician needs.
const NEED_A_TECHNICIAN = ["refusal.needs_alerts", "refusal.failed_speed"];

/** Return the settings as the form shows them: the saved ones, with the unsaved edits on top. */
export const shownSettings = () => ({ ...page.staff.settings, ...draftOf("settings") });

/** Record an unsaved edit of one setting, and take its mark away. */
export function editSetting(key, value) {
  editDraft("settings", { [key]: value });
  if (markOf(key)) updateLocal({ marks: { ...page.local.marks, [key]: null } });
}

/** Mark just these fields, each with a message, and bring the first into sight. */
export function markFields(marks) {
  updateLocal({ marks });
  document.querySelector(".field[data-marked]")?.scrollIntoView({ block: "center" });
}

const markOf = (key) => page.local.marks?.[key];

/** Return a setting's controls, above what is wrong with them if they are marked. */
export function field(key, ...controls) {
  const mark = markOf(key);
  const why = mark && t(hasText(mark.key) ? mark.key : "refusal.invalid", mark.slots);
  return h(
    "div.field",
    { key, "data-marked": Boolean(mark) },
    controls,
    mark && h("p.wrong", { id: `wrong-${key}`, role: "alert" }, why),
    mark && NEED_A_TECHNICIAN.includes(mark.key) && technicianNote(mark.report),
  );
}

/** Return a field with one control, which is the element `tag`, beside its label. */
export function labelledRow(key, tag, props, ...children) {
  const invalid = markOf(key) && { "aria-invalid": "true", "aria-describedby": `wrong-${key}` };
  const control = h(tag, { ...props, ...invalid }, children);
  return field(key, h("label.row", h("span", t(`settings.${key}`)), control));
}

/** Return a labelled `input` or `textarea` for a text setting. */
export function textField(key, tag, props) {
  const oninput = (event) => editSetting(key, event.target.value);
  return labelledRow(key, tag, { oninput, ".value": shownSettings()[key], ...props });
}

/** Return a labelled tick box for a setting that is on or off. */
export function checkBox(key) {
  const onchange = (event) => editSetting(key, event.target.checked);
  const props = { type: "checkbox", onchange, ".checked": shownSettings()[key] };
  return labelledRow(key, "input", props);
}

/** Return a labelled list of a setting's values. One that was set through the API is listed too. */
export function dropDown(key, usualValues, format = String) {
  const selected = shownSettings()[key];
  const values = [...new Set([...usualValues, page.staff.settings[key], selected])];
  const option = (value) =>
    h("option", { key: value, ".selected": value === selected }, format(value));
  const onchange = (event) => editSetting(key, values[event.target.selectedIndex]);
  return labelledRow(key, "select", { onchange }, values.map(option));
}

/** Return a field with a row of buttons under its label. */
export function buttonRow(key, buttons) {
  const label = t(`settings.${key}`);
  const row = h("div.chooser", { role: "group", "aria-label": label }, buttons);
  return field(key, h("span", label), row);
}

/** Return a list with an item taken out if it is there, or else added. */
export const toggled = (list, item) =>
  list.includes(item) ? list.filter((each) => each !== item) : [...list, item];
