// The arm as solids, hung on the joints that the scene gives. The geometry has the hand's parts,
// but no styling, so the rest is in proportion to the links' width. Parts that share a pivot lie
// side by side, as real ones do, which lets `order.js` tell which is in front.

import { parallelArm } from "./arm-parallel.js";
import { crane } from "./arm-turn-and-lift.js";
import { wristArm } from "./arm-wrist.js";
import { MOTOR } from "./palette.js";
import { prism, roundedRectangle } from "./solids.js";
import { magnet, suctionCup } from "./tool-lifter.js";
import { swingingFinger } from "./tool-swinging-finger.js";
import { twoJaws } from "./tool-two-jaws.js";
import { UP, cross, dot, horizontal, length, subtract, unit } from "./vectors.js";

// Each takes the geometry, the joints as [radius, height], and the kit that `armSolids` makes.
const LINKAGES = { wrist: wristArm, parallel: parallelArm, "turn and lift": crane };
// Each has `solids(geometry, scene, hand)`. One that draws the palm's front itself also has
// `palmFront(geometry)`: where the plain palm must end, measured ahead of the grip centre.
const TOOLS = { jaws: twoJaws, "swinging finger": swingingFinger, magnet, suction: suctionCup };

/** Return all the solids of the arm and its tool in one scene. */
export function armSolids(geometry, scene) {
  const [wrist, grip] = scene.joints_mm.slice(-2);
  const hasBase = scene.base_deg !== undefined; // The joints of an upright arm do not show it.
  const bearing = hasBase ? (scene.base_deg * Math.PI) / 180 : Math.atan2(grip[1], grip[0]);
  const outward = horizontal(bearing);
  const joints = scene.joints_mm.map((joint) => [dot(joint, outward), joint[2]]);
  // The hand's plane: from the wrist, `u` points ahead and `v` to the left.
  const hand = {
    origin: wrist,
    u: unit(subtract(grip, wrist)),
    v: cross(UP, outward),
    reach: length(subtract(grip, wrist)),
  };
  const tool = TOOLS[geometry.gripper.kind];
  const { neck, palmPiece } = palmParts(geometry, hand, tool);

  const width = geometry.arm.link_width_mm;
  const armPlane = { origin: [0, 0, 0], u: outward, v: UP };
  /** Return a flat part in the arm's plane, `from` and `to` being link widths across it. */
  const plate = (colour, outline, from, to) =>
    prism(colour, armPlane, outline, from * width, to * width);
  /** Return such a plate and its mirror image, one on each side of the arm. */
  const platePair = (colour, outline, from, to) =>
    [-1, 1].map((side) => plate(colour, outline, side * from, side * to));
  const kit = { width, outward, plate, platePair, palmPiece };
  return [
    ...LINKAGES[geometry.arm.kind](geometry, joints, kit),
    ...neck,
    ...tool.solids(geometry, scene, hand),
  ];
}

/** Return any slim neck before the palm, and a function that makes the palm's pieces. */
function palmParts(geometry, hand, tool) {
  const { palm, arm } = geometry;
  const half = arm.link_width_mm / 2;
  // These three are measured from the wrist. The knuckle leaves room for the wrist's hinge.
  const front = arm.hand_mm + (tool.palmFront?.(geometry) ?? palm.front_mm);
  const knuckle = Math.min(0.73 * arm.link_width_mm, front / 2);
  const back = Math.max(knuckle, Math.min(arm.hand_mm + palm.back_mm, front - 1));
  const neckOutline = roundedRectangle(knuckle, back, -half, half, 0.2 * half);
  const neck = back > knuckle ? [prism(MOTOR, hand, neckOutline, -half, half)] : [];

  /** Return a piece of the palm. Its ends, width and height are shares of the whole palm's. */
  function palmPiece(colour, from, to, widthShare = 1, heightShare = 1) {
    const start = back + (front - back) * from;
    const end = back + (front - back) * to;
    const side = (widthShare * palm.width_mm) / 2;
    const up = (heightShare * palm.height_mm) / 2;
    return prism(colour, hand, roundedRectangle(start, end, -side, side, 0.2 * side), -up, up);
  }
  return { neck, palmPiece };
}
