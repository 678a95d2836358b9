// A screen that passes from visitor to visitor, unlike a phone, which is its owner's.

import { page } from "./store.js";

const ZOOM_KEPT_MS = 15_000;
const LEAST_ZOOM = 1.01;

/** Whether this is the exhibit's own screen, or another whose address ends in `?kiosk`. */
export const IS_KIOSK =
  ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname) ||
  new URLSearchParams(location.search).has("kiosk");

let timer = null;

/** From now on, undo a pinch once nobody has touched the screen for a while. */
export function undoForgottenZoom() {
  Object.assign(page, JSON.parse(sessionStorage.placeBeforeZoom ?? "{}"));
  delete sessionStorage.placeBeforeZoom;
  visualViewport.addEventListener("resize", restartTimer);
  addEventListener("pointerdown", restartTimer);
  addEventListener("keydown", restartTimer);
  restartTimer();
}

/** Begin the wait afresh if the page is zoomed, or else end it. */
function restartTimer() {
  clearTimeout(timer);
  if (visualViewport.scale > LEAST_ZOOM) timer = setTimeout(undoZoom, ZOOM_KEPT_MS);
}

/** Open the page anew at the same screen. No script can set the zoom, and a reload keeps it. */
function undoZoom() {
  // That would sign staff out, and with no server it would end on the browser's error page.
  if (page.staff || !page.online) return restartTimer();
  const { screen, local } = page;
  if (screen !== "staff") sessionStorage.placeBeforeZoom = JSON.stringify({ screen, local });
  location.replace(location.pathname + location.search);
}
