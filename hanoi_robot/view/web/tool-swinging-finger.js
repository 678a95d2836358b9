// One fixed finger, and on its left one that swings about a pivot inside the palm.
// Outlines are [ahead, left] from the grip centre.

import { ACCENT, MOTOR, SHELL, STEEL } from "./palette.js";
import { prism, roundedRectangle } from "./solids.js";
import { circle } from "./vectors.js";

const hubRadius = (gripper) => 1.1 * gripper.pad_thickness_mm;
const mirrored = ([ahead, left]) => [ahead, -left];

/** Return where the plain palm ends: behind the moving finger's hub. */
function palmFront({ palm, gripper }) {
  return Math.min(palm.front_mm, gripper.pivot_mm[0] - hubRadius(gripper));
}

/** Return the finger's angle in radians at a gap, from angles that are listed at even steps. */
function fingerAngle({ servo_deg: angles, opening_mm }, gap) {
  const position = (gap / opening_mm) * (angles.length - 1);
  const index = Math.max(0, Math.min(angles.length - 2, Math.floor(position)));
  const degrees = angles[index] + (angles[index + 1] - angles[index]) * (position - index);
  return (degrees * Math.PI) / 180;
}

/** Return the outline of each step of the left finger, when the two fingers are parallel. */
function stepOutlines({ steps_mm, pad_length_mm, pad_thickness_mm }) {
  const tip = [pad_length_mm / 2, steps_mm.at(-1)[1]];
  return steps_mm.map(([start, left], index) => {
    const [end, nextLeft] = steps_mm[index + 1] ?? tip;
    return [
      [start, left],
      [end, left],
      [end, nextLeft + pad_thickness_mm],
      [start, left + pad_thickness_mm],
    ];
  });
}

/** Return a point turned about a pivot, by an angle in radians. */
function turned([ahead, left], pivot, angle) {
  const u = ahead - pivot[0];
  const v = left - pivot[1];
  return [
    pivot[0] + u * Math.cos(angle) - v * Math.sin(angle),
    pivot[1] + u * Math.sin(angle) + v * Math.cos(angle),
  ];
}

/** Return both fingers, and the front of the palm, which has a slot for the moving one. */
function solids(geometry, scene, hand) {
  const { gripper, palm } = geometry;
  const pivot = gripper.pivot_mm;
  const hub = hubRadius(gripper);
  const angle = fingerAngle(gripper, scene.grip_mm);
  const steps = stepOutlines(gripper);
  const fingerTop = geometry.tool_parts[0].height_mm / 2;
  const palmTop = palm.height_mm / 2;
  const slab = (colour, outline, from = -fingerTop, to = fingerTop) => {
    const fromWrist = outline.map(([ahead, left]) => [hand.reach + ahead, left]);
    return prism(colour, hand, fromWrist, from, to);
  };
  const housing = (right, left) =>
    roundedRectangle(palmFront(geometry), palm.front_mm, right, left, 1);
  const [innerRoot, , , outerRoot] = steps[0];
  const heel = [...circle(pivot, hub), innerRoot, outerRoot].filter(
    ([ahead]) => ahead <= innerRoot[0],
  );
  const swung = (outline) => outline.map((point) => turned(point, pivot, angle));
  return [
    slab(SHELL, housing(-palm.width_mm / 2, 0), -palmTop, palmTop),
    slab(MOTOR, housing(0, palm.width_mm / 2), -fingerTop, -0.85 * palmTop),
    slab(MOTOR, housing(0, palm.width_mm / 2), fingerTop, 0.85 * palmTop),
    slab(STEEL, circle(pivot, 0.8 * hub), 0.85 * palmTop, palmTop),
    ...steps.map((step) => slab(SHELL, step.map(mirrored))),
    ...[heel, ...steps].map((outline) => slab(ACCENT, swung(outline))),
  ];
}

export const swingingFinger = { palmFront, solids };
