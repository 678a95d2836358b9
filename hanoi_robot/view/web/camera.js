// The drawing's point of view. It is on the visitor's side, and placed to suit the rig and canvas.

import {
  UP,
  add,
  bounds,
  cross,
  dot,
  horizontal,
  length,
  mean,
  scale,
  subtract,
} from "./vectors.js";

const DEGREE = Math.PI / 180;
const ELEVATION = 16 * DEGREE;
// From straight ahead the arm points at the eye and its links hide one another.
const BEST_ASIDE = 26 * DEGREE;
// From further round than this, the farthest tower is seen edge on, behind its neighbour.
const MOST_FROM_A_PEG = 46 * DEGREE;
const DISTANCE_IN_RADII = 3.6;
const MARGIN = 0.04; // On each side, as a share of the canvas.

/** A perspective projection from the rig's millimetres to the canvas's pixels. */
export class Camera {
  /** Look at a rig from where all these `points` are in the picture. Angles are in radians. */
  constructor(geometry, points, bearing = bearingFor(geometry), elevation = ELEVATION) {
    const centre = mean(points);
    const radius = points.reduce((most, p) => Math.max(most, length(subtract(p, centre))), 0);
    this.facing = horizontal(bearing);
    this.right = horizontal(bearing + Math.PI / 2);
    this.back = add(scale(this.facing, Math.cos(elevation)), scale(UP, Math.sin(elevation)));
    this.up = cross(this.back, this.right);
    this.eye = add(centre, scale(this.back, radius * DISTANCE_IN_RADII));
    this.zoom = 1;
    this.shift = [0, 0];
    this.subject = bounds(points.map((point) => this.project(point)));
  }

  /** Zoom and shift the picture to fill a canvas of this many pixels. */
  frame(width, height) {
    const { left, right, top, bottom } = this.subject;
    this.zoom = (1 - 2 * MARGIN) * Math.min(width / (right - left), height / (bottom - top));
    this.shift = [
      (width - this.zoom * (left + right)) / 2,
      (height - this.zoom * (top + bottom)) / 2,
    ];
  }

  /** Return the pixel, [x, y], at which a point in space appears. */
  project(point) {
    const ray = subtract(point, this.eye);
    const size = this.zoom / -dot(ray, this.back);
    return [this.shift[0] + size * dot(ray, this.right), this.shift[1] - size * dot(ray, this.up)];
  }

  /** Return the scale of the picture at a point's distance. */
  pixelsPerMm(point) {
    return this.zoom / dot(subtract(this.eye, point), this.back);
  }
}

/** Return a bearing from which the towers are seen apart and, if they can be, in order. */
function bearingFor({ pegs, disks }) {
  const places = pegs.map((peg) => [peg.x_mm, peg.y_mm, 0]);
  const [x, y] = mean(places);
  const ahead = Math.max(-1, Math.min(1, Math.atan2(y, Math.abs(x))));
  const spread = ahead - Math.min(...places.map((place) => Math.atan2(place[1], place[0])));
  const bestAside = Math.max(0, Math.min(BEST_ASIDE, MOST_FROM_A_PEG - spread));
  const wantedSpacing = disks.diameters_mm.at(-1) * 1.15;
  let best = { score: -Infinity };
  for (let aside = -60 * DEGREE; aside <= 60 * DEGREE; aside += 2 * DEGREE) {
    const across = places.map((place) => dot(place, horizontal(ahead + aside + Math.PI / 2)));
    const orderScore = leastStep(across) > 0 ? 2 : 0;
    const spacing = leastStep([...across].sort((a, b) => a - b));
    const spacingScore = 4 * Math.min(1, spacing / wantedSpacing);
    const score = spacingScore + orderScore - Math.abs(aside - bestAside);
    if (score > best.score) best = { score, bearing: ahead + aside };
  }
  return best.bearing;
}

/** Return the least difference from one value to the next. It is negative if any value falls. */
function leastStep(values) {
  return Math.min(...values.slice(1).map((value, index) => value - values[index]));
}
