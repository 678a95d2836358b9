// All that the page knows. `update` alters it and redraws the page.

import { ApiError, request } from "./api.js";
import { noteAnswer } from "./double_taps.js";

export const page = {
  state: null, // The API's, as last received.
  online: true,
  language: sessionStorage.language || null, // A visitor's choice, which overrides the state's.
  screen: "home", // Where the visitor has gone. A turn or a notice may come before it.
  local: {}, // What that screen remembers. It is forgotten on leaving.
  message: null, // {key, slots, bad}, kept as a key so that it follows the language.
  staff: null, // While staff are signed in: their token, and what they have fetched.
  drafts: JSON.parse(sessionStorage.drafts ?? "{}"), // Their unsaved edits.
};

let redraw;

/** Set the function that redraws the page after each `update`. */
export function onUpdate(listener) {
  redraw = listener;
}

/** Merge changes into the page's data, and redraw. The language and drafts outlive a reload. */
export function update(changes) {
  Object.assign(page, changes);
  if ("language" in changes) sessionStorage.language = page.language ?? "";
  if ("drafts" in changes) sessionStorage.drafts = JSON.stringify(page.drafts);
  redraw();
}

/** Merge changes into the present screen's own data, and redraw. */
export const updateLocal = (changes) => update({ local: { ...page.local, ...changes } });

/** Switch to a screen, with `local` as its own data, and drop any message. */
export const goTo = (screen, local = {}) => update({ screen, local, message: null });

/** Show the text that has this key as an error message. */
export const showError = (key, slots) => update({ message: { key, slots, bad: true } });

/** Call the API and return its answer. If it refuses, show why and return null. */
export async function send(method, path, options) {
  try {
    return await request(method, path, options);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.code === "not_staff") update({ staff: null, local: {} });
    update({ message: error.asMessage() });
    return null;
  } finally {
    if (method !== "GET") noteAnswer();
  }
}
