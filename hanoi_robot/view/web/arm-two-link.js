// What the wrist arm and the parallel-link arm share: a base, an upper arm and a forearm.

import { ACCENT, MOTOR, SHELL } from "./palette.js";
import { bar, cylinder } from "./solids.js";
import { circle } from "./vectors.js";

// How far each layer of a link reaches across the arm, in link widths from its middle.
const CORE = 0.33;
const SIDE_PLATE = 0.5;
export const HUB = 0.58;

/** Return the point that lies a `share` of the way from `a` to `b`. */
const between = (a, b, share) => a.map((value, axis) => value + (b[axis] - value) * share);

/** Return the height of the turntable's top, which is a little below the shoulder. */
export const deckHeight = (shoulder, width) => Math.max(shoulder - 1.1 * width, 0.4 * shoulder);

/** Return the solids of the base: its plate, the turntable, and the post of the shoulder. */
export function base(arm, [shoulder], { width, plate }) {
  const [out, height] = shoulder;
  const plateRadius = arm.base_plate_mm / 2;
  const deck = deckHeight(height, width);
  const turret = Math.min(0.8 * plateRadius, Math.abs(out) + 1.6 * width);
  const foot = 0.18 * deck;
  const collar = 0.84 * deck;
  const post = [
    ...circle(shoulder, 0.5 * width),
    [out - 0.8 * width, deck],
    [out + 0.8 * width, deck],
  ];
  return [
    cylinder(MOTOR, [0, 0, 0], plateRadius, foot),
    cylinder(SHELL, [0, 0, foot], 1.08 * turret, collar - foot, { topRadius: turret }),
    cylinder(ACCENT, [0, 0, collar], 0.94 * turret, deck - collar),
    plate(MOTOR, post, -CORE, CORE),
  ];
}

/** Return the solids of the upper arm, the forearm and the three hinges. */
export function links([shoulder, elbow, wrist, grip], { width, plate, platePair }) {
  const radius = width / 2;
  const handLength = Math.hypot(grip[0] - wrist[0], grip[1] - wrist[1]);
  const knuckle = between(wrist, grip, (0.3 * width) / handLength);
  const spacer = bar(between(shoulder, elbow, 0.4), between(shoulder, elbow, 0.6), 0.75 * radius);
  return [
    ...platePair(SHELL, bar(shoulder, elbow, 1.1 * radius, radius), CORE, SIDE_PLATE),
    plate(MOTOR, spacer, -CORE, CORE),
    plate(SHELL, bar(elbow, wrist, 0.95 * radius, 0.8 * radius), -CORE, CORE),
    ...platePair(MOTOR, bar(wrist, knuckle, 0.85 * radius), CORE, SIDE_PLATE),
    ...[shoulder, elbow, wrist].flatMap((hinge) =>
      platePair(ACCENT, circle(hinge, 0.55 * radius), SIDE_PLATE, HUB),
    ),
  ];
}
