// Draws a `CloseUp`: the arm's own solids without perspective, and lines to judge them by.

import { armSolids } from "../view/arm.js";
import { backToFront } from "../view/order.js";
import { FONT, INK } from "../view/palette.js";
import { blocks, disk, towers } from "../view/puzzle.js";
import { UP, add, cross, dot, horizontal, scale, subtract } from "../view/vectors.js";

const DEGREE = Math.PI / 180;
const FAR_MM = 1e5;
const NEARLY = 0.05 * DEGREE; // Seen exactly edge on, a face has no side to be shaded by.
const ARROW_PX = 20;
const TEXT_PX = 13;
const SCALE_MM = 10;
const SHORTEST_SCALE_PX = 6;
const PALE = "#dfe5f0";

// How each role of line is drawn. Those that lie `behind` the arm are drawn before it.
const STYLES = {
  card: { behind: true, fill: "#8791a5" },
  print: { behind: true, colour: INK, width: 1 },
  target: { colour: "#19e68c", width: 2, dashes: [7, 5], outlined: true },
  part: { colour: "#ff3df0", width: 2.5, outlined: true },
  earlier: { colour: "#ffffff", width: 2, dashes: [2, 4], outlined: true },
  vial: { fill: "#b5e655", colour: INK, width: 1.5 },
  bubble: { fill: "#ffffff", colour: INK, width: 1 },
};

/** A parallel projection, with all that the solids need of a `Camera`. */
class FlatCamera {
  constructor({ centre_mm, size_mm, bearing_deg, from_above }, width, height) {
    const elevation = from_above ? Math.PI / 2 - NEARLY : NEARLY;
    this.facing = horizontal(bearing_deg * DEGREE);
    this.right = horizontal(bearing_deg * DEGREE + Math.PI / 2);
    this.back = add(scale(this.facing, Math.cos(elevation)), scale(UP, Math.sin(elevation)));
    this.up = cross(this.back, this.right);
    this.centre = centre_mm;
    this.eye = add(centre_mm, scale(this.back, FAR_MM));
    this.zoom = Math.min(width / size_mm[0], height / size_mm[1]);
    this.middle = [width / 2, height / 2];
  }

  /** Return the pixel, [x, y], at which a point in space appears. */
  project(point) {
    const ray = subtract(point, this.centre);
    const [x, y] = this.middle;
    return [x + this.zoom * dot(ray, this.right), y - this.zoom * dot(ray, this.up)];
  }

  /** Return the scale of the picture, which is the same at every distance. */
  pixelsPerMm() {
    return this.zoom;
  }
}

/** Fill a canvas with a close view of a scene. */
export function drawCloseUp(canvas, geometry, scene, closeUp) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = "round";
  const camera = new FlatCamera(closeUp, width, height);
  const solids = [...armSolids(geometry, scene), ...nearbySolids(geometry, scene, closeUp, camera)];
  const behind = closeUp.lines.filter(({ role }) => STYLES[role].behind);
  const inFront = closeUp.lines.filter(({ role }) => !STYLES[role].behind);

  for (const line of behind) drawLine(pen, camera, line);
  for (const solid of backToFront(solids, camera)) solid.paint(pen, camera);
  for (const line of inFront) drawLine(pen, camera, line);
  for (const arrow of closeUp.arrows) drawArrow(pen, camera, arrow);
  drawScale(pen, camera);
}

/** Return what a close view shows besides the arm: a held disk, or one peg and what is on it. */
function nearbySolids(geometry, scene, { held_disk, puzzle_depth_mm, centre_mm }, camera) {
  if (held_disk) {
    const underside = subtract(centre_mm, scale(UP, geometry.disks.thickness_mm / 2));
    return [disk(geometry.disks, held_disk, underside)];
  }
  if (puzzle_depth_mm === null) return [];
  return [...blocks(geometry), ...towers(geometry, scene.disks_mm)].filter(({ corners }) => {
    const depths = corners.map((corner) => dot(subtract(corner, centre_mm), camera.back));
    return Math.min(...depths) < puzzle_depth_mm && Math.max(...depths) > -puzzle_depth_mm;
  });
}

/** Draw a `SightLine`, with its label. */
function drawLine(pen, camera, { role, points_mm, label }) {
  const { behind, fill, colour, width, dashes = [], outlined } = STYLES[role];
  const pixels = points_mm.map((point) => camera.project(point));
  pen.save();
  pen.beginPath();
  for (const pixel of pixels) pen.lineTo(...pixel);
  pen.setLineDash(dashes);
  if (fill) {
    pen.closePath();
    pen.fillStyle = fill;
    pen.fill();
  }
  if (outlined) stroke(pen, `${INK}99`, width + 1.5);
  if (colour) stroke(pen, colour, width);
  pen.restore();
  if (label) write(pen, camera, label, pixels.at(-1), behind ? PALE : colour);
}

/** Draw a `ButtonArrow`, with the button's label beyond its head. */
function drawArrow(pen, camera, { label, at_mm, direction }) {
  const angle = Math.atan2(-dot(direction, camera.up), dot(direction, camera.right));
  const isLevel = Math.abs(Math.sin(angle)) < 0.5;
  const [x, y] = at_mm ? camera.project(at_mm) : placeAtEdge(camera, angle, isLevel);
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  pen.beginPath();
  pen.moveTo(0, 0);
  pen.lineTo(ARROW_PX, 0);
  pen.moveTo(ARROW_PX - 7, -5);
  pen.lineTo(ARROW_PX, 0);
  pen.lineTo(ARROW_PX - 7, 5);
  stroke(pen, INK, 5);
  stroke(pen, "#ffd64a", 2.5);
  pen.restore();
  // Beside a level arrow, a label would run out of the picture. So it goes above that.
  // Of two that stand back to back, the right one has its label below.
  const beyond = ARROW_PX + TEXT_PX;
  const above = at_mm && Math.cos(angle) > 0 ? -TEXT_PX : TEXT_PX;
  const place = isLevel
    ? [x + beyond * Math.cos(angle), y - above]
    : [x + beyond * Math.cos(angle), y + 0.9 * beyond * Math.sin(angle)];
  write(pen, camera, label, place, "#ffd64a");
}

/** Return where an arrow starts: a level one in a lower corner, and an upright one at the right. */
function placeAtEdge({ middle: [halfWidth, halfHeight] }, angle, isLevel) {
  if (isLevel) return [halfWidth + (halfWidth - 28) * Math.cos(angle), 2 * halfHeight - 10];
  return [2 * halfWidth - 16, 44 + 3 * Math.sin(angle)];
}

/** Draw a bar of ten millimetres under the caption, in a view that is close enough to need one. */
function drawScale(pen, camera) {
  const length = SCALE_MM * camera.pixelsPerMm();
  if (length < SHORTEST_SCALE_PX) return;
  pen.beginPath();
  pen.moveTo(8, 30);
  pen.lineTo(8 + length, 30);
  stroke(pen, INK, 5);
  stroke(pen, PALE, 3);
  write(pen, camera, `${SCALE_MM} mm`, [8 + length / 2, 41], PALE);
}

/** Stroke the pen's path. */
function stroke(pen, colour, width) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/** Write centred text with a dark edge, shifted as far as it must be to lie within the picture. */
function write(pen, camera, text, [x, y], colour) {
  pen.font = `700 ${TEXT_PX}px ${FONT}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  const within = (at, half, middle) => Math.max(half, Math.min(2 * middle - half, at));
  const place = [
    within(x, pen.measureText(text).width / 2 + 3, camera.middle[0]),
    within(y, TEXT_PX / 2 + 2, camera.middle[1]),
  ];
  pen.strokeStyle = INK;
  pen.lineWidth = 3;
  pen.strokeText(text, ...place);
  pen.fillStyle = colour;
  pen.fillText(text, ...place);
}
