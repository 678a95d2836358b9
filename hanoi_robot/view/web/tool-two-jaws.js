// Two jaws with upright pads.

import { ACCENT, STEEL } from "./palette.js";
import { prism, roundedRectangle } from "./solids.js";

/** Return the jaws: pads on fingers, which swing from the palm or else slide along a rail. */
function solids({ arm, gripper, palm, tool_parts: jaws }, { grip_mm: gap }, hand) {
  const { back_mm, front_mm, width_mm: thickness, height_mm: height } = jaws[0];
  // These three are measured from the wrist. A pad is centred on the grip centre.
  const root = arm.hand_mm + back_mm;
  const heel = hand.reach - front_mm;
  const tip = hand.reach + front_mm;
  const railThickness = gripper.swings ? 0 : thickness;
  const rootAside = gripper.swings ? palm.width_mm / 5 : gap / 2;
  const flat = (colour, outline) => prism(colour, hand, outline, -height / 2, height / 2);

  const fingers = jaws.flatMap((jaw) => {
    const section = (ahead, innerFace) =>
      [innerFace, innerFace + thickness].map((aside) => [ahead, Math.sign(jaw.side_mm) * aside]);
    return [
      flat(STEEL, [...section(root + railThickness, rootAside), ...section(heel, gap / 2)]),
      flat(ACCENT, [...section(heel, gap / 2), ...section(tip, gap / 2)]),
    ];
  });
  if (gripper.swings) return fingers;
  const span = gripper.opening_mm / 2 + thickness;
  return [...fingers, flat(STEEL, roundedRectangle(root, root + railThickness, -span, span, 1))];
}

export const twoJaws = { solids };
