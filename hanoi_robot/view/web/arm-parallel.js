// An arm with both link servos on its base.

import { HUB, base, deckHeight, links } from "./arm-two-link.js";
import { ACCENT, MOTOR, SHELL, STEEL } from "./palette.js";
import { bar, roundedRectangle } from "./solids.js";
import { circle } from "./vectors.js";

// How far the levelling plates, and then their rods, reach across the arm, in link widths.
const LEVELLER = 0.74;
const ROD = 0.88;

/** Return the solids of a parallel-link arm, up to the end of its palm. */
export function parallelArm({ arm }, joints, kit) {
  const { width } = kit;
  const [out, height] = joints[0];
  const motor = roundedRectangle(
    out - 0.7 * width,
    out + 0.7 * width,
    deckHeight(height, width),
    height + 0.45 * width,
    2,
  );
  return [
    ...base(arm, joints, kit),
    ...kit.platePair(MOTOR, motor, 0.9, 1.5),
    ...links(joints, kit),
    ...parallelograms(joints, kit),
    kit.palmPiece(SHELL, 0, 1),
  ];
}

/** Return the rods and plates that keep the hand level. */
function parallelograms([shoulder, elbow, wrist], { width, plate }) {
  const behind = ([out, up]) => [out - 1.35 * width, up + 0.5 * width];
  const above = ([out, up]) => [out + 0.55 * width, up + 1.25 * width];
  const leveller = (...pivots) => {
    const outline = pivots.flatMap((pivot) => circle(pivot, 0.27 * width, 12));
    return plate(ACCENT, outline, -LEVELLER, -HUB);
  };
  const rod = (from, to) => plate(STEEL, bar(from, to, 0.17 * width), -ROD, -LEVELLER);
  return [
    leveller(elbow, behind(elbow), above(elbow)),
    leveller(wrist, above(wrist)),
    leveller(shoulder, behind(shoulder)),
    rod(behind(shoulder), behind(elbow)),
    rod(above(elbow), above(wrist)),
  ];
}
