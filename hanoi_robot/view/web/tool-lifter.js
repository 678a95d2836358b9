// A magnet or a suction cup. It hangs from the hand on a stem, and has a lamp that shows its pull.

import { ACCENT, MOTOR, STEEL } from "./palette.js";
import { cylinder, prism, roundedRectangle } from "./solids.js";
import { add, circle, scale } from "./vectors.js";

const LAMP_OFF = [84, 94, 114];
const LAMP_ON = [110, 255, 214];

// A tool's body, from its face upward. Heights and radii are shares of the whole body's.
const coil = (lamp) => [
  { colour: STEEL, height: 0.3, radius: 1 },
  { colour: lamp, height: 0.4, radius: 1 },
  { colour: STEEL, height: 0.3, radius: 1 },
];
const cup = (lamp) => [
  { colour: lamp, height: 0.45, radius: 1, topRadius: 0.5 },
  { colour: MOTOR, height: 0.25, radius: 0.7 },
  { colour: STEEL, height: 0.3, radius: 0.5 },
];

/** Return how far the disks under the tool have pushed its face up from where it would hang. */
function pushedUp([x, y, faceHeight], { gripper, disks, disk_solids }, places) {
  const diskHeight = Math.max(disks.thickness_mm, ...disk_solids.map((solid) => solid.top_mm));
  const overlaps = places
    .filter(([u, v], index) => Math.hypot(u - x, v - y) < disks.diameters_mm[index] / 2)
    .map(([, , z]) => z + diskHeight - faceHeight);
  return Math.min(gripper.give_mm, Math.max(0, ...overlaps));
}

/** Return a solid that also paints a glow round `centre`. `strength` is from 0 to 1. */
function withGlow(solid, centre, radius, strength) {
  function paint(pen, camera) {
    solid.paint(pen, camera);
    const [x, y] = camera.project(centre);
    const size = radius * camera.pixelsPerMm(centre);
    const glow = pen.createRadialGradient(x, y, 0, x, y, size);
    glow.addColorStop(0, `rgb(${LAMP_ON.join(" ")} / ${0.5 * strength})`);
    glow.addColorStop(1, `rgb(${LAMP_ON.join(" ")} / 0)`);
    pen.fillStyle = glow;
    pen.fillRect(x - size, y - size, 2 * size, 2 * size);
  }
  return strength ? { ...solid, paint } : solid;
}

/** Return the bracket, the stem and the body of a tool whose body has this `shape`. */
function lifterSolids(shape, geometry, scene, hand) {
  const [bracket, body] = geometry.tool_parts;
  const pull = scene.grip_mm; // For a tool without jaws this is its pull, from 0 to 1.
  const [x, y, z] = add(hand.origin, scale(hand.u, hand.reach));
  const radius = body.width_mm / 2;
  const stemRadius = Math.min(0.3 * radius, 3);
  const shortestDrop = body.drop_mm + body.height_mm / 2;
  const bracketTop = Math.min(geometry.palm.height_mm / 2, 0.25 * shortestDrop);
  const bracketSide = Math.min(geometry.palm.width_mm / 2, radius);
  const bracketOutline = [
    ...roundedRectangle(hand.reach + bracket.back_mm, hand.reach, -bracketSide, bracketSide, 0),
    ...circle([hand.reach, 0], bracketSide),
  ];
  const hangingFace = z - geometry.gripper.length_mm;
  const rise = pushedUp([x, y, hangingFace], geometry, scene.disks_mm);
  const bodyHeight = shortestDrop - bracketTop;
  const lamp = LAMP_OFF.map((off, channel) => off + (LAMP_ON[channel] - off) * pull);

  let level = hangingFace + rise;
  const middle = [x, y, level + bodyHeight / 2];
  const pieces = [];
  for (const piece of shape(lamp)) {
    const height = piece.height * bodyHeight;
    const options = { topRadius: (piece.topRadius ?? piece.radius) * radius };
    pieces.push(cylinder(piece.colour, [x, y, level], piece.radius * radius, height, options));
    level += height;
  }
  const topPiece = pieces.pop();
  const stemTop = z + bracketTop + rise + 0.5;
  return [
    withGlow(topPiece, middle, 2.2 * radius, pull),
    ...pieces,
    cylinder(STEEL, [x, y, level], stemRadius, Math.max(z - bracketTop - level, 0.01)),
    prism(ACCENT, hand, bracketOutline, -bracketTop, bracketTop),
    cylinder(STEEL, [x, y, z + bracketTop], stemRadius, rise + 0.5),
    cylinder(MOTOR, [x, y, stemTop], 1.7 * stemRadius, stemRadius),
  ];
}

export const magnet = { solids: (...drawing) => lifterSolids(coil, ...drawing) };
export const suctionCup = { solids: (...drawing) => lifterSolids(cup, ...drawing) };
