// What staff have edited and not yet saved, by tab. It outlives a sign-out, idling and a reload.

import { page, update } from "../store.js";

const isEqual = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Return a tab's unsaved edits, as an object that may be empty. */
export const draftOf = (tab) => page.drafts[tab] ?? {};

/** Return whether a tab has unsaved edits. */
export const isUnsaved = (tab) => Object.keys(draftOf(tab)).length > 0;

/** Replace a tab's unsaved edits, and drop any message. */
const setDraft = (tab, draft) =>
  update({ drafts: { ...page.drafts, [tab]: draft }, message: null });

/** Forget a tab's unsaved edits. */
export const discardDraft = (tab) => setDraft(tab, {});

/** Add changes to a tab's unsaved edits. */
export const editDraft = (tab, changes) => setDraft(tab, { ...draftOf(tab), ...changes });

/** Forget a tab's edits that equal `saved`. One that was made during the save thus stays. */
export function dropSavedEdits(tab, saved) {
  const left = Object.entries(draftOf(tab)).filter(([key, value]) => !isEqual(value, saved[key]));
  setDraft(tab, Object.fromEntries(left));
}

/** Forget an unsaved arrangement once the arm moves: somebody has confirmed another one. */
export function dropStaleDisksDraft({ moving }) {
  if (moving && isUnsaved("disks")) discardDraft("disks");
}
