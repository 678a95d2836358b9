// Lets the owner mark the pegs on the live picture, by clicking, dragging and the arrow keys.
// Marks are in the picture's pixels, whose centres are whole numbers.

import { h } from "../../web/dom.js";
import { call, keep, page, redraw } from "../link.js";

const MAGNIFIED = [60, 20]; // The magnifier's width and height, in the picture's pixels.
const NUDGES = {
  ArrowLeft: [-0.5, 0],
  ArrowRight: [0.5, 0],
  ArrowUp: [0, -0.5],
  ArrowDown: [0, 0.5],
};
// A press this near a mark, in screen pixels, picks it up. Less is allowed while marks are missing.
const GRAB_PX = 20;
const GRAB_WHILE_MARKING_PX = 8;

let marking = null; // What the program asks for.
let clicks = [];
let chosen = -1; // The index of the mark that dragging and the arrow keys move.
let dragging = false;
let pointer = null;
let outlines = []; // The towers, as the program draws them from a complete set of marks.
let editCount = 0;

/** Start marking as a screen's `marking` asks. */
export function beginMarking(asked) {
  marking = asked;
  clicks = marking.clicks;
  chosen = clicks.length - 1;
  if (!page.news.is_watching) marksChanged();
}

/** Say whether the program has accepted the marks. */
export const isMarked = () => outlines.length > 0;

/** Return the sentence that asks for the next mark or, once all are made, for a check of them. */
export function markingPrompt() {
  const next = marking.wanted[clicks.length];
  let text = isMarked() ? `Do the drawn towers stand on the ${marking.thing}s?` : "";
  if (next) text = `Click the ${next.spot} of ${marking.thing} ${next.peg}: ${next.description}.`;
  return h("p.prompt", { "aria-live": "polite" }, text);
}

/** Return the marks and the towers' outlines, to lie over a picture. */
export function marks(picture) {
  const unit = picture.width / (document.querySelector("svg.marks")?.clientWidth || picture.width);
  const rings = clicks.flatMap(([x, y], index) => {
    const { peg, spot } = marking.wanted[index];
    return [
      h(index === chosen ? "circle.chosen" : "circle", { cx: x, cy: y, r: 7 * unit }),
      h("text", { x: x + 11 * unit, y, "font-size": 15 * unit }, `${peg} ${spot}`),
    ];
  });
  const props = {
    viewBox: `-0.5 -0.5 ${picture.width} ${picture.height}`,
    onpointerdown: (event) => pickUp(event, picture),
    onpointermove: (event) => moveTo(pixelAt(event, picture)),
    onlostpointercapture: putDown,
    onpointerleave: () => moveTo(null),
  };
  return h("svg.marks", props, outlines.map((points) => h("polygon", { points })), rings);
}

/** Return Undo, and the picture enlarged with cross-hairs on the pointer or the chosen mark. */
export function markingControls({ url, width, height }) {
  const [x, y] = pointer ?? clicks[chosen] ?? [width / 2, height / 2];
  const [across, down] = MAGNIFIED;
  const magnifier = h(
    "svg.magnifier",
    { viewBox: `${x - across / 2} ${y - down / 2} ${across} ${down}` },
    url && h("image", { href: url, x: -0.5, y: -0.5, width, height }),
    h("path", { d: `M${x - across} ${y}h${2 * across}M${x} ${y - down}v${2 * down}` }),
  );
  const props = { disabled: !clicks.length || page.news.is_watching, onclick: undo };
  return h("div.marking", magnifier, h("button", props, "Undo"));
}

/** Return the picture's pixel that is under a pointer event. */
function pixelAt(event, picture) {
  const box = event.currentTarget.getBoundingClientRect();
  const scale = picture.width / box.width;
  return [(event.clientX - box.left) * scale - 0.5, (event.clientY - box.top) * scale - 0.5];
}

/** Redraw the marks and send them to the program. Draw its answer unless they change again. */
async function marksChanged() {
  editCount += 1;
  const edit = editCount;
  outlines = [];
  keep({ problem: "" });
  if (dragging) return;
  const answer = await call("marks", clicks).catch(() => null);
  if (!answer || edit !== editCount || !page.screen.data.marking) return;
  outlines = answer.outlines ?? [];
  keep({ problem: answer.problem ?? "" });
}

/** Return the index of the mark that a press at this pixel picks up, or -1 if it picks up none. */
function markNear([x, y], pixelsPerScreenPixel) {
  const next = marking.wanted[clicks.length];
  // From above, a peg's tip may be right over its base, so its second mark never picks one up.
  if (next && next.peg === marking.wanted[clicks.length - 1]?.peg) return -1;
  const distances = clicks.map(([markX, markY]) => Math.hypot(markX - x, markY - y));
  const nearest = Math.min(...distances);
  const reach = (next ? GRAB_WHILE_MARKING_PX : GRAB_PX) * pixelsPerScreenPixel;
  return nearest < reach ? distances.lastIndexOf(nearest) : -1;
}

/** Begin to drag the mark that is under the pointer, or else the next one to be made. */
function pickUp(event, picture) {
  if (event.button !== 0 || page.news.is_watching) return;
  const pixel = pixelAt(event, picture);
  const near = markNear(pixel, picture.width / event.currentTarget.clientWidth);
  if (near >= 0) {
    chosen = near;
  } else if (clicks.length < marking.wanted.length) {
    chosen = clicks.length;
    clicks.push(pixel);
  } else {
    return;
  }
  dragging = true;
  event.currentTarget.setPointerCapture(event.pointerId);
  marksChanged();
}

/** Follow the pointer with the magnifier, and with any mark that is being dragged. */
function moveTo(pixel) {
  pointer = pixel;
  if (dragging && pixel) clicks[chosen] = pixel;
  redraw();
}

/** End a drag. */
function putDown() {
  dragging = false;
  marksChanged();
}

/** Take the last mark away. */
function undo() {
  clicks.pop();
  chosen = clicks.length - 1;
  marksChanged();
}

addEventListener("keydown", (event) => {
  const nudge = NUDGES[event.key];
  if (!page.screen.data.marking || !nudge || chosen < 0 || page.news.is_watching) return;
  event.preventDefault();
  clicks[chosen] = clicks[chosen].map((value, axis) => value + nudge[axis]);
  pointer = null;
  marksChanged();
});
