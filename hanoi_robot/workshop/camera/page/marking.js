// Lets the owner mark the pegs on the live picture, by clicking, dragging and the arrow keys.
// Marks are in the picture's pixels, whose centres are whole numbers.

import { $, post, svg } from "./elements.js";

const MAGNIFIER_ZOOM = 6;
const NUDGES = {
  ArrowLeft: [-0.5, 0],
  ArrowRight: [0.5, 0],
  ArrowUp: [0, -0.5],
  ArrowDown: [0, 0.5],
};
// A press this near a mark, in screen pixels, picks it up. Less is allowed while marks are missing.
const GRAB_PX = 20;
const GRAB_WHILE_MARKING_PX = 8;

let marking = null; // What the program asks for, or null on any other screen.
let clicks = [];
let chosen = -1; // The index of the mark that dragging and the arrow keys move.
let dragging = false;
let pointer = null;
let outlines = []; // The towers, as the program draws them from a complete set of marks.
let pictureWidth = 0; // The image's own is 0 while its next picture loads.
let editCount = 0;
let sending = Promise.resolve();

/** Start marking as a screen's `marking` asks, or hide the marks if it has none. */
export function showMarking(asked) {
  marking = asked ?? null;
  $("marking").hidden = !marking;
  $("marks").toggleAttribute("hidden", !marking);
  if (!marking) return;
  clicks = marking.clicks;
  chosen = clicks.length - 1;
  marksChanged();
}

/** Fit the marks and the magnifier to a newly loaded picture of this size. */
export function pictureLoaded(width, height) {
  const isFirst = pictureWidth === 0;
  pictureWidth = width;
  $("marks").setAttribute("viewBox", `-0.5 -0.5 ${width} ${height}`);
  if (marking && isFirst) drawMarks();
  drawMagnifier();
}

/** Return how many of the picture's pixels one pixel of the screen shows, or 1 before any loads. */
function pixelsPerScreenPixel() {
  return pictureWidth / $("live").clientWidth || 1;
}

/** Return the picture's pixel that is under a pointer event. */
function pixelAt(event) {
  const box = $("live").getBoundingClientRect();
  const scale = pixelsPerScreenPixel();
  return [(event.clientX - box.left) * scale - 0.5, (event.clientY - box.top) * scale - 0.5];
}

/** Return the sentence that asks for the next mark or, once all are made, for a check of them. */
function prompt() {
  const next = marking.wanted[clicks.length];
  if (next) return `Click the ${next.spot} of ${marking.thing} ${next.peg}: ${next.description}.`;
  return outlines.length ? `Do the drawn towers stand on the ${marking.thing}s?` : "";
}

/** Draw the marks and the towers' outlines, and enable Next only if the marks were accepted. */
function drawMarks() {
  const unit = pixelsPerScreenPixel();
  const marks = clicks.flatMap(([x, y], index) => {
    const { peg, spot } = marking.wanted[index];
    return [
      svg("circle", { cx: x, cy: y, r: 7 * unit, class: index === chosen ? "chosen" : "" }),
      svg("text", { x: x + 11 * unit, y, "font-size": 15 * unit }, `${peg} ${spot}`),
    ];
  });
  $("marks").replaceChildren(...outlines.map((points) => svg("polygon", { points })), ...marks);
  $("prompt").textContent = prompt();
  $("undo").disabled = clicks.length === 0;
  $("buttons").firstChild.disabled = outlines.length === 0;
  drawMagnifier();
}

/** Show the picture enlarged, with cross-hairs on the pointer or else on the chosen mark. */
function drawMagnifier() {
  const centre = pointer ?? clicks[chosen];
  if (!centre || !$("live").naturalWidth) return;
  const { width, height } = $("magnifier");
  const pen = $("magnifier").getContext("2d");
  pen.reset();
  pen.translate(width / 2, height / 2);
  pen.scale(MAGNIFIER_ZOOM, MAGNIFIER_ZOOM);
  pen.drawImage($("live"), -0.5 - centre[0], -0.5 - centre[1]);
  pen.resetTransform();
  pen.fillStyle = "#ff2d55";
  pen.fillRect(width / 2 - 0.5, 0, 1, height);
  pen.fillRect(0, height / 2 - 0.5, width, 1);
}

/** Redraw the marks and send them to the program. Draw its answer unless they change again. */
function marksChanged() {
  editCount += 1;
  const edit = editCount;
  outlines = [];
  $("problem").textContent = "";
  drawMarks();
  sending = sending // One request at a time, so that the program ends up with the latest marks.
    .then(async () => {
      if (edit !== editCount || dragging) return;
      const answer = await post("marks", clicks);
      if (edit !== editCount || !marking) return;
      outlines = answer.outlines ?? [];
      $("problem").textContent = answer.problem ?? "";
      drawMarks();
    })
    .catch(() => {}); // The page's polling reports that the program has gone.
}

/** Return the index of the mark that a press at this pixel picks up, or -1 if it picks up none. */
function markNear([x, y]) {
  const next = marking.wanted[clicks.length];
  // From above, a peg's tip may be right over its base, so its second mark never picks one up.
  if (next && next.peg === marking.wanted[clicks.length - 1]?.peg) return -1;
  const distances = clicks.map(([markX, markY]) => Math.hypot(markX - x, markY - y));
  const nearest = Math.min(...distances);
  const reach = (next ? GRAB_WHILE_MARKING_PX : GRAB_PX) * pixelsPerScreenPixel();
  return nearest < reach ? distances.lastIndexOf(nearest) : -1;
}

$("marks").onpointerdown = (event) => {
  if (event.button !== 0 || !pictureWidth) return;
  const pixel = pixelAt(event);
  const near = markNear(pixel);
  if (near >= 0) {
    chosen = near;
  } else if (clicks.length < marking.wanted.length) {
    chosen = clicks.length;
    clicks.push(pixel);
  } else {
    return;
  }
  dragging = true;
  $("marks").setPointerCapture(event.pointerId);
  marksChanged();
};

$("marks").onpointermove = (event) => {
  pointer = pixelAt(event);
  if (dragging) {
    clicks[chosen] = pointer;
    marksChanged();
  } else {
    drawMagnifier();
  }
};

$("marks").onlostpointercapture = () => {
  dragging = false;
  marksChanged();
};

$("marks").onpointerleave = () => {
  pointer = null;
};

$("undo").onclick = () => {
  clicks.pop();
  chosen = clicks.length - 1;
  marksChanged();
};

addEventListener("keydown", (event) => {
  const nudge = NUDGES[event.key];
  if (!marking || !nudge || chosen < 0) return;
  event.preventDefault();
  clicks[chosen] = clicks[chosen].map((value, axis) => value + nudge[axis]);
  pointer = null;
  marksChanged();
});
