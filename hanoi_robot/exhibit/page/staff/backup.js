// The part of the staff's page that downloads a backup.

import { t } from "../i18n.js";
import { page, showError, update } from "../store.js";
import { button } from "../widgets.js";
import { sendAsStaff } from "./session.js";
import { h } from "/web/dom.js";

/** Return a heading, what a backup is, and the button that downloads one. */
export const backupOffer = () => [
  h("h3", t("backup.title")),
  h("p", t("backup.how")),
  button(t("backup.download"), downloadBackup),
];

/** Fetch a backup, and have the browser save it under today's date. */
async function downloadBackup() {
  update({ message: null });
  const archive = await sendAsStaff("GET", "backup.zip");
  if (!archive) {
    if (page.message?.key === "error.cannot_save") showError("backup.failed");
    return;
  }
  const today = new Date().toLocaleDateString("sv"); // Swedish dates are written as in ISO 8601.
  const link = document.createElement("a");
  link.href = URL.createObjectURL(archive);
  link.download = `hanoi-backup-${today}.zip`;
  link.click();
  URL.revokeObjectURL(link.href);
}
