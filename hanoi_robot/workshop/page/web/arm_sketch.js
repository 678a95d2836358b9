// <arm-sketch>: the arm alone, seen from its side, with a numbered line for each length to measure.

import { armSolids } from "../view/arm.js";
import { Camera } from "../view/camera.js";
import { backToFront } from "../view/order.js";
import { FONT, INK } from "../view/palette.js";
import { Ground } from "../view/shadows.js";
import { add, scale } from "../view/vectors.js";
import { h } from "../web/dom.js";
import { CanvasElement } from "./canvas_element.js";

const DEGREE = Math.PI / 180;
// From the arm's right, and far enough round and up for the gap between the jaws to show.
const BEARING = -60 * DEGREE;
const ELEVATION = 20 * DEGREE;
const LINE = "#b6c0d3";
const IN_FOCUS = "#ffd64a";
const SHORT_LINE = 56;
const LABEL_ROOM = 1.9; // The picture reaches this many times as far aside as a line does.

/** Return the sketch of an arm. `focus` is the key of the length that is being typed, if any. */
export function armSketch(drawing, fields, focus) {
  const props = { role: "img", "aria-label": "The arm, seen from its side" };
  return h("arm-sketch", { ...props, ".sketch": { drawing, fields, focus } });
}

class ArmSketch extends CanvasElement {
  #ground = new Ground();
  #sketch = null;
  #drawnKey = null;

  set sketch(next) {
    this.#sketch = next;
    if (JSON.stringify(next) !== this.#drawnKey) this.draw();
  }

  draw() {
    const { clientWidth, clientHeight } = this;
    if (!this.#sketch || !clientWidth || !clientHeight) return;
    this.#drawnKey = JSON.stringify(this.#sketch);
    const { drawing, fields, focus } = this.#sketch;
    const { geometry, views } = drawing;
    const { scene, lines } = views[focus] ?? Object.values(views).at(-1);
    const solids = armSolids(geometry, scene);
    // Framed for every view at once, so that the arm stays put as the claw opens and shuts.
    const points = Object.values(views).flatMap((view) => pointsOf(geometry, view));
    const camera = new Camera(geometry, points, BEARING, ELEVATION);
    const { canvas } = this;
    canvas.width = Math.round(clientWidth * devicePixelRatio);
    canvas.height = Math.round(clientHeight * devicePixelRatio);
    camera.frame(canvas.width, canvas.height);
    const pen = canvas.getContext("2d");
    pen.lineJoin = "round";
    const footprint = points.filter((point) => point[2] === 0);
    this.#ground.resize(canvas.width, canvas.height, camera, footprint);
    this.#ground.paint(pen, camera, solids);
    for (const solid of backToFront(solids, camera)) solid.paint(pen, camera);
    const unit = devicePixelRatio * (clientWidth < 500 ? 0.8 : 1.2);
    fields.forEach(({ key }, index) => {
      const style = { colour: key === focus ? IN_FOCUS : LINE, unit };
      drawLength(pen, camera, lines[key], index + 1, style);
    });
  }
}

/** Return the points that one view needs room for: the arm's corners, and its lines' labels. */
function pointsOf(geometry, { scene, lines }) {
  return [
    ...armSolids(geometry, scene).flatMap((solid) => solid.corners),
    ...Object.values(lines).flatMap(({ ends_mm, aside_mm }) =>
      ends_mm.map((end) => add(end, scale(aside_mm, LABEL_ROOM))),
    ),
  ];
}

/** Draw a length as a line beside the arm, tied to its two ends. `unit` is in pixels. */
function drawLength(pen, camera, { ends_mm, aside_mm, length_mm }, number, { colour, unit }) {
  const ends = ends_mm.map((end) => camera.project(end));
  const [from, to] = ends_mm.map((end) => camera.project(add(end, aside_mm)));
  pen.strokeStyle = colour;
  pen.fillStyle = colour;
  pen.lineWidth = unit;
  pen.setLineDash([3 * unit, 3 * unit]);
  stroke(pen, ends[0], from);
  stroke(pen, ends[1], to);
  pen.setLineDash([]);
  pen.lineWidth = 2 * unit;
  stroke(pen, from, to);
  for (const [x, y] of ends) {
    pen.beginPath();
    pen.arc(x, y, 3.5 * unit, 0, 2 * Math.PI);
    pen.fill();
    pen.strokeStyle = INK;
    pen.lineWidth = unit;
    pen.stroke();
  }
  const middle = [0, 1].map((axis) => (from[axis] + to[axis]) / 2);
  const outward = [0, 1].map((axis) => from[axis] - ends[0][axis]);
  // A label would hide a short line, and so stands beyond it.
  const isShort = Math.hypot(to[0] - from[0], to[1] - from[1]) < SHORT_LINE * unit;
  const beyond = isShort ? (22 * unit) / Math.hypot(...outward) : 0;
  const place = middle.map((value, axis) => value + beyond * outward[axis]);
  drawLabel(pen, place, number, length_mm, { colour, unit });
}

/** Draw a straight line between two pixels. */
function stroke(pen, from, to) {
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

/** Draw a field's number in a disc, as the form has it, and its length above that. */
function drawLabel(pen, [x, y], number, length, { colour, unit }) {
  pen.beginPath();
  pen.arc(x, y, 11 * unit, 0, 2 * Math.PI);
  pen.fill();
  pen.font = `700 ${14 * unit}px ${FONT}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = INK;
  pen.fillText(String(number), x, y + unit);
  pen.strokeStyle = INK;
  pen.lineWidth = 5 * unit;
  pen.strokeText(String(length), x, y - 21 * unit);
  pen.fillStyle = colour;
  pen.fillText(String(length), x, y - 21 * unit);
}

customElements.define("arm-sketch", ArmSketch);
