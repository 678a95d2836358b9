// The two shapes that everything is drawn with: prisms and upright cylinders. Each is convex, and
// has `corners`, `paint(pen, camera)`, and the `axes` on which it may be parted from a neighbour.

import { lit, toned } from "./palette.js";
import { UP, add, circle, cross, dot, hull, scale, subtract, unit } from "./vectors.js";

// How an upright round wall is shaded: [share of the way from its left edge, brightness].
const OUTER_WALL = [
  [0, 0.74],
  [0.14, 0.96],
  [0.3, 1.14],
  [0.46, 1],
  [0.78, 0.84],
  [1, 0.58],
];
const HOLE_WALL = [
  [0, 0.3],
  [0.6, 0.52],
  [1, 0.68],
];

/** Add a closed polygon of screen points to the pen's path. */
export function addPolygon(pen, points) {
  const [first, ...others] = points;
  if (first) pen.moveTo(...first);
  for (const [x, y] of others) pen.lineTo(x, y);
  pen.closePath();
}

/** Fill the first outline, leaving a hole for any further one. */
function fill(pen, style, ...outlines) {
  pen.beginPath();
  for (const outline of outlines) addPolygon(pen, outline);
  pen.fillStyle = style;
  pen.fill("evenodd");
}

/** Draw a line of this width in pixels round an outline. */
function stroke(pen, style, outline, width) {
  pen.beginPath();
  addPolygon(pen, outline);
  pen.strokeStyle = style;
  pen.lineWidth = width;
  pen.stroke();
}

/** Return points whose hull is a rectangle with round corners, as an outline for `prism`. */
export function roundedRectangle(u0, u1, v0, v1, radius) {
  const r = Math.min(radius, Math.abs(u1 - u0) / 2, Math.abs(v1 - v0) / 2);
  const inset = (a, b) => [Math.min(a, b) + r, Math.max(a, b) - r];
  return inset(u0, u1).flatMap((u) => inset(v0, v1).flatMap((v) => circle([u, v], r, 12)));
}

/** Return points whose hull is a bar with round ends, as an outline for `prism`. */
export function bar(from, to, radius, endRadius = radius) {
  return [...circle(from, radius), ...circle(to, endRadius)];
}

/** Return the hull of an outline in the plane of `u` and `v`, extruded `from` `to` along u × v. */
export function prism(colour, { origin, u, v }, outline, from, to) {
  const w = cross(u, v);
  const flat = hull(outline).map(([a, b]) => add(origin, add(scale(u, a), scale(v, b))));
  const low = flat.map((point) => add(point, scale(w, Math.min(from, to))));
  const high = flat.map((point) => add(point, scale(w, Math.max(from, to))));

  function paint(pen, camera) {
    const lowSeen = low.map((point) => camera.project(point));
    const highSeen = high.map((point) => camera.project(point));
    const facesCamera = (normal, point) => dot(normal, subtract(camera.eye, point)) > 0;
    const paintEnd = (normal, seen) => {
      fill(pen, lit(colour, normal), seen);
      stroke(pen, toned(colour, 1.12), seen, 0.45 * camera.pixelsPerMm(origin));
    };
    low.forEach((point, index) => {
      const next = (index + 1) % low.length;
      const normal = unit(cross(subtract(low[next], point), w));
      if (!facesCamera(normal, point)) return;
      const side = [lowSeen[index], lowSeen[next], highSeen[next], highSeen[index]];
      const style = lit(colour, normal);
      fill(pen, style, side);
      stroke(pen, style, side, 0.8); // Without this, the background shows in the seams.
    });
    if (facesCamera(w, high[0])) paintEnd(w, highSeen);
    if (facesCamera(scale(w, -1), low[0])) paintEnd(scale(w, -1), lowSeen);
  }
  return { corners: [...low, ...high], axes: [u, v, w], paint };
}

/** Return a gradient that shades an upright round wall from its left edge to its right. */
function wallShading(pen, camera, colour, centre, radius, stops) {
  const [leftX, leftY] = camera.project(add(centre, scale(camera.right, -radius)));
  const [rightX] = camera.project(add(centre, scale(camera.right, radius)));
  // Uprights lean in perspective, and the bands of shade must lean with them.
  const [footX, footY] = camera.project(centre);
  const [headX, headY] = camera.project(add(centre, UP));
  const lean = (headX - footX) / (footY - headY);
  const gradient = pen.createLinearGradient(leftX, leftY, rightX, leftY + (rightX - leftX) * lean);
  for (const [share, brightness] of stops) gradient.addColorStop(share, toned(colour, brightness));
  return gradient;
}

/**
 * Return an upright cylinder that stands on `foot`, or with a `topRadius` a blunt cone.
 * With a `holeRadius` it is a ring, and `inHole` is a solid to paint within that.
 * One that is `covered` goes on upwards in another solid, so its top is not painted.
 */
export function cylinder(colour, foot, radius, height, options = {}) {
  const { topRadius = radius, holeRadius = 0, inHole = null, covered = false } = options;
  const ring = (r, up, count) => circle(foot, r, count).map(([x, y]) => [x, y, foot[2] + up]);

  function paint(pen, camera) {
    const pixelsPerMm = camera.pixelsPerMm(foot);
    const sides = Math.min(64, 16 + 4 * Math.round((radius * pixelsPerMm) / 8));
    const seen = (r, up) => ring(r, up, sides).map((point) => camera.project(point));
    const shading = (r, stops) => wallShading(pen, camera, colour, foot, r, stops);
    const top = seen(topRadius, height);
    const holes = holeRadius ? [seen(holeRadius, height)] : [];
    for (const hole of holes) {
      pen.save();
      pen.beginPath();
      addPolygon(pen, hole);
      pen.clip();
      fill(pen, shading(holeRadius, HOLE_WALL), top, seen(holeRadius, 0));
      inHole?.paint(pen, camera);
      pen.restore();
    }
    fill(pen, shading(radius, OUTER_WALL), hull([...seen(radius, 0), ...top]), ...holes);
    if (covered) return;
    fill(pen, toned(colour, 1.06), top, ...holes);
    stroke(pen, toned(colour, 1.35), top, 0.4 * pixelsPerMm);
  }
  return { corners: [...ring(radius, 0, 16), ...ring(topRadius, height, 16)], axes: [UP], paint };
}
