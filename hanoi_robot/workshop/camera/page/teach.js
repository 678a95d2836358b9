// Draws each screen that the program sends, keeps the picture live, and reports pressed buttons.

import { $, html, post, svg } from "./elements.js";
import { pictureLoaded, showMarking } from "./marking.js";

const POLL_MS = 120;
const RETRY_MS = 1000;
const QUIET_MS = 1000; // How long the owner must not click before a held-back button works.
// The sizes in the sketch of an arrangement.
const PEG_SPACING = 110;
const DISK_HEIGHT = 18;

let screen = { number: -1 };
let holdBackTimer = null;

/** Return a promise that resolves after this many milliseconds. */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Return the element for one of the screen's buttons. Any but Stop disables them all when used. */
function button(name) {
  function onclick(event) {
    if (name !== "stop") {
      if (event.detail > 1) return; // A double click must not answer the next screen too.
      for (const each of document.querySelectorAll("button[name]")) each.disabled = true;
    }
    post("press", { number: screen.number, button: name });
  }
  return html("button", { name, onclick }, screen.buttons[name]);
}

/**
 * Disable the screen's buttons until the pointer and the keys have been quiet for a moment.
 *
 * Somebody who wants the arm to stop may click many times, and the next screen, whose button lets
 * the arm fall, comes between two clicks.
 */
function holdBackButtons() {
  const buttons = [...$("buttons").children];
  for (const each of buttons) each.disabled = true;
  clearTimeout(holdBackTimer);
  holdBackTimer = setTimeout(() => {
    holdBackTimer = null;
    for (const each of buttons) each.disabled = false;
  }, QUIET_MS);
}

/** Show the screen's buttons of these names, held back if they may move the arm. */
function showButtons(names) {
  // Stop stays the same element, so that a press is not lost between two screens.
  const stopStays = names[0] === "stop" && $("buttons").firstChild?.name === "stop";
  if (!stopStays) $("buttons").replaceChildren(...names.map(button));
  clearTimeout(holdBackTimer);
  holdBackTimer = null;
  if (screen.moves_arm) holdBackButtons();
}

/** Return the element for one picture of a gallery, with its caption and any button. */
function figure({ picture, caption, button: name }) {
  const element = html("figure", {}, html("img", { src: picture, alt: "" }));
  element.append(html("figcaption", {}, caption));
  if (name) element.append(button(name));
  return element;
}

/** Sketch an arrangement, given as a list of each peg's name and its disks from the bottom up. */
function drawTowers(towers, pegHeightInDisks) {
  const count = towers.flatMap(([, stack]) => stack).length;
  const floor = DISK_HEIGHT * count + 26;
  const pegHeight = Math.min(pegHeightInDisks * DISK_HEIGHT, floor - 12);
  const shapes = towers.flatMap(([name, stack], index) => {
    const x = PEG_SPACING * (index + 0.5);
    const disks = stack.flatMap((disk, level) => {
      const width = 24 + (76 * disk) / count;
      const y = floor - DISK_HEIGHT * (level + 1);
      return [
        svg("rect", { x: x - width / 2, y, width, height: DISK_HEIGHT, rx: 7 }),
        svg("text", { x, y: y + 14 }, disk),
      ];
    });
    return [
      svg("rect", { class: "peg", x: x - 3, y: floor - pegHeight, width: 6, height: pegHeight }),
      svg("rect", { class: "peg", x: x - 52, y: floor, width: 104, height: 5 }),
      svg("text", { class: "name", x, y: floor + 25 }, name),
      ...disks,
    ];
  });
  $("towers").setAttribute("viewBox", `0 0 ${PEG_SPACING * towers.length} ${floor + 36}`);
  $("towers").ariaLabel = towers.map(([name, stack]) => `${name}: ${stack}`).join("; ");
  $("towers").replaceChildren(...shapes);
}

/** Replace all that the page shows with a new screen from the program. */
function show(next) {
  screen = next;
  for (const id of ["title", "text", "problem"]) $(id).textContent = screen[id] ?? "";
  const gallery = screen.gallery ?? [];
  const inGallery = gallery.map((entry) => entry.button);
  showButtons(Object.keys(screen.buttons).filter((name) => !inGallery.includes(name)));
  $("gallery").replaceChildren(...gallery.map(figure));
  $("stage").hidden = gallery.length > 0;
  drawTowers(screen.towers?.stacks ?? [], screen.towers?.peg_height_in_disks ?? 0);
  showMarking(screen.marking);
}

/** Fetch and show the camera's latest picture, or dim the old one and say why there is none. */
async function refreshPicture() {
  const response = await fetch("picture");
  const lost = response.headers.get("Content-Type") !== "image/jpeg";
  $("lost").textContent = lost ? (await response.json()).problem : "";
  $("stage").classList.toggle("lost", lost);
  if (lost) return;
  const live = $("live");
  const oldUrl = live.src;
  live.src = URL.createObjectURL(await response.blob());
  await live.decode();
  URL.revokeObjectURL(oldUrl);
  $("stage").style.setProperty("--aspect", live.naturalWidth / live.naturalHeight);
  pictureLoaded(live.naturalWidth, live.naturalHeight);
}

/** Poll the program for new screens and pictures, until it sends its last screen. */
async function followProgram() {
  while (!screen.last) {
    try {
      const response = await fetch(`screen?known=${screen.number}`);
      const next = await response.json();
      if (next) show(next);
      if (!screen.gallery) await refreshPicture();
      await pause(POLL_MS);
    } catch {
      $("lost").textContent = "The program does not answer. Look at its terminal.";
      await pause(RETRY_MS);
    }
  }
  $("lost").textContent = "";
}

for (const type of ["pointerdown", "keydown"]) {
  const restartHoldBack = () => {
    if (holdBackTimer) holdBackButtons();
  };
  addEventListener(type, restartHoldBack, { capture: true });
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && screen.buttons?.stop) $("buttons").firstChild.click();
});

followProgram();
