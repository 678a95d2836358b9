// An arm with a servo in every hinge.

import { base, links } from "./arm-two-link.js";
import { MOTOR, SHELL } from "./palette.js";

/** Return the solids of a wrist arm, up to the end of its palm. */
export function wristArm({ arm }, joints, kit) {
  const body = [...base(arm, joints, kit), ...links(joints, kit)];
  // A slim wrist holds the roll servo, which otherwise shows as bands round the palm.
  if (arm.palm_from_mm) return [...body, kit.palmPiece(SHELL, 0, 1)];
  return [
    ...body,
    kit.palmPiece(SHELL, 0, 0.4, 0.75),
    kit.palmPiece(MOTOR, 0.4, 0.48, 0.5, 0.7),
    kit.palmPiece(SHELL, 0.48, 0.88),
    kit.palmPiece(MOTOR, 0.88, 1, 1, 0.8),
  ];
}
