// The staff's Disks tab: saying where the disks are, by hand or through the camera.

import { arrange, arrangementEditor, countDisks, pegOf, pegsOf } from "../board.js";
import { t } from "../i18n.js";
import { describeSimulatedTable, simulatedTable } from "../simulated_table.js";
import { page, update, updateLocal } from "../store.js";
import { MOVES_ARM, REPEATABLE, button } from "../widgets.js";
import { cameraView } from "./camera.js";
import { discardDraft, draftOf, dropSavedEdits, editDraft, isUnsaved } from "./drafts.js";
import { performAction } from "./session.js";
import { h } from "/web/dom.js";

const MAIN_BUTTON = { kind: "main", ...MOVES_ARM };

/** Return the Disks tab: a request to park first, the camera's Look button, or the editor. */
export function disksTab({ status }) {
  const { actions } = status;
  const blindNote = status.camera ? null : t("disks.blind");
  if (!actions.includes("disks")) {
    const park = () => performAction("POST", "park");
    return [
      blindNote && h("p", blindNote),
      h("p", t("disks.parkFirst")),
      actions.includes("park") && button(t("action.park"), park, MAIN_BUTTON),
    ];
  }
  if (actions.includes("look") && !page.local.typing && !isUnsaved("disks")) return lookControls();
  return disksEditor(status, blindNote);
}

/** Return the editor in which staff enter where the disks are, and how many there are. */
function disksEditor(status, blindNote) {
  const { arrangement, max_disks, in_doubt } = status;
  const { stacks = arrangement } = draftOf("disks");
  const count = countDisks(stacks);
  const chosen = Math.min(page.local.chosen ?? in_doubt?.disk ?? count, count);

  /**
   * Keep an edit as the draft, unless it is back to what the arm believes. The server is told too,
   * or another screen, which has no draft, could start the arm on the disks as they were.
   */
  function onEdit(edited) {
    updateLocal({ chosen: edited.chosen, typing: true });
    editDraft("disks", { stacks: edited.stacks });
    dropSavedEdits("disks", { stacks: arrangement });
    if (status.known && isUnsaved("disks")) performAction("POST", "doubt_disks");
  }

  /** Return a button that changes the number of disks. A new one goes under the largest. */
  function resizeButton(label, newCount) {
    const pegFor = (disk) => pegOf(stacks, Math.min(disk, count));
    const resize = () =>
      onEdit({ stacks: arrange(pegsOf(stacks), newCount, pegFor), chosen: newCount });
    const enabled = newCount >= 1 && newCount <= max_disks;
    return button(label, resize, { enabled, ...REPEATABLE });
  }

  return [
    h("p", blindNote, " ", doubtNote(status), " ", t("disks.how", { disk: chosen })),
    arrangementEditor({ stacks, chosen }, onEdit),
    h(
      "div.actions",
      resizeButton(t("fewer"), count - 1),
      resizeButton(t("more"), count + 1),
      button(t("action.disks"), () => confirmDisks(stacks), MAIN_BUTTON),
      button(t("discard"), () => discardDraft("disks"), { enabled: isUnsaved("disks") }),
    ),
    isUnsaved("disks") && h("p.warning", t("disks.unsaved")),
  ];
}

/** Tell the server where the disks are. Then go to the Arm tab, unless staff have moved on. */
async function confirmDisks(stacks) {
  const { tab } = page.local;
  const accepted = await performAction("PUT", "disks", { arrangement: stacks });
  if (!accepted) return;
  dropSavedEdits("disks", { stacks });
  if (isStillOn(tab) && !isUnsaved("disks")) update({ local: { tab: "arm" } });
}

/** Have the camera read the disks. If it can, go to the Arm tab, unless staff have moved on. */
async function lookAtDisks() {
  const { tab } = page.local;
  const seen = await performAction("POST", "look");
  if (seen && isStillOn(tab)) update({ local: { tab: "arm" } });
}

/** Return whether staff are still signed in, and still on this tab. */
const isStillOn = (tab) => Boolean(page.staff) && page.local.tab === tab;

/** Return the camera's view, with buttons to have it look or to enter the disks by hand. */
function lookControls() {
  const table = page.state.simulated_table;
  const putDisk = (body) => performAction("POST", "put_disk", body);
  return [
    h("p", table ? describeSimulatedTable(table, "simulated.look") : t("disks.look")),
    table && simulatedTable(table, putDisk),
    h(
      "div.actions",
      button(t("action.look"), lookAtDisks, MAIN_BUTTON),
      button(t("disks.type"), () => updateLocal({ typing: true })),
    ),
    cameraView(),
  ];
}

/** Return a warning that one disk, or any, may not be where it is drawn. Null if all are known. */
function doubtNote({ known, in_doubt }) {
  if (in_doubt) return h("b", t("disks.doubt", in_doubt));
  return known ? null : h("b", t("disks.unknown"));
}
