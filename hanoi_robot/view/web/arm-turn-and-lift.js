// A crane: a mast on a turntable, a carriage that climbs it, and a level boom.

import { backToFront } from "./order.js";
import { ACCENT, MOTOR, SHELL, STEEL } from "./palette.js";
import { bar, cylinder, prism, roundedRectangle } from "./solids.js";
import { UP, circle, cross } from "./vectors.js";

// How far each reaches from the mast's axis, in link widths.
const MAST = 0.6;
const CARRIAGE = 0.95;
const TEETH = 20;
const SPOKES = 5;

// Each takes the lift's sizes and `slab`, and returns the place of its `shaft` and its `solids`.
const LIFTS = { rack, drum, lever };

/** Return the solids of a crane, up to the end of its palm. */
export function crane({ arm, extremes }, [root, wrist], kit) {
  const { width } = kit;
  const heights = extremes.map((scene) => scene.joints_mm[0][2]);
  const lift = {
    radius: arm.lift_radius_mm,
    middle: arm.height_mm,
    height: root[1],
    lowest: Math.min(...heights),
    highest: Math.max(...heights),
    mastTop: Math.max(...heights, root[1]) + 2.4 * width,
    carriageSide: CARRIAGE * width,
  };
  // The drive is on the left of the mast, and faces the tool.
  const drivePlane = { origin: [0, 0, 0], u: cross(UP, kit.outward), v: UP };
  /** Return a flat part from an outline of [left, up]. `from` and `to` are link widths ahead. */
  const slab = (colour, outline, from = -0.25, to = 0.25) =>
    prism(colour, drivePlane, outline, from * width, to * width);
  const { shaft, solids } = LIFTS[arm.lift](lift, slab);
  return [
    ...tower(arm, lift, width, slab),
    ...boom(lift, wrist[0], kit),
    ...liftServo(shaft, width, slab),
    ...solids,
  ];
}

/** Return the solids of the turntable, the mast and the carriage. */
function tower(arm, { height, lowest, mastTop, carriageSide }, width, slab) {
  const plateRadius = arm.base_plate_mm / 2;
  const turret = Math.min(0.8 * plateRadius, 2.4 * width);
  const deck = 0.6 * (lowest - carriageSide);
  const foot = 0.22 * deck;
  const collar = 0.82 * deck;
  const post = (colour, side, from, to, rounding) =>
    slab(colour, roundedRectangle(-side, side, from, to, rounding), -side / width, side / width);
  return [
    cylinder(MOTOR, [0, 0, 0], plateRadius, foot),
    cylinder(SHELL, [0, 0, foot], 1.08 * turret, collar - foot, { topRadius: turret }),
    cylinder(ACCENT, [0, 0, collar], 0.94 * turret, deck - collar),
    // The mast is cut at the carriage, which hides one part of it and is hidden by the other.
    post(SHELL, MAST * width, deck, height - 1.1 * width, 0),
    post(ACCENT, carriageSide, height - 1.1 * width, height + 1.1 * width, 2),
    post(SHELL, MAST * width, height + 1.1 * width, mastTop, 0),
    post(MOTOR, 0.8 * width, mastTop, mastTop + 0.4 * width, 2),
  ];
}

/** Return the solids from the carriage to the palm's end. The boom ends at the radius `end`. */
function boom({ height, carriageSide: start }, end, { width, plate, palmPiece }) {
  const beam = (from, to, half) => roundedRectangle(from, to, height - half, height + half, 1);
  const gusset = [
    [start, height + width / 2],
    [start + 0.3 * (end - start), height + width / 2],
    [start, height + width],
  ];
  return [
    plate(SHELL, beam(start, end, width / 2), -0.4, 0.4),
    plate(STEEL, gusset, -0.12, 0.12),
    plate(MOTOR, beam(end, end + 0.73 * width, 0.55 * width), -0.5, 0.5),
    palmPiece(SHELL, 0, 1),
  ];
}

/** Return the solids of the lift's servo: its bracket, its case, its shaft and the shaft's cap. */
function liftServo(shaft, width, slab) {
  const [left, up] = shaft;
  const bracket = roundedRectangle(-MAST * width, left, up - 0.4 * width, up + 0.4 * width, 1);
  const half = 0.8 * width;
  const housing = roundedRectangle(left - half, left + half, up - 2 * width, up + width, 2);
  return [
    slab(STEEL, bracket, -1.3, -1),
    slab(MOTOR, housing, -2.6, -1.3),
    slab(STEEL, circle(shaft, 0.25 * width, 12), -1.3, -0.25),
    slab(ACCENT, circle(shaft, 0.45 * width), 0.4, 0.6),
  ];
}

/** Return many small solids as one within an `envelope`, which is far quicker to put in order. */
function grouped(envelope, parts) {
  function paint(pen, camera) {
    for (const part of backToFront(parts, camera)) part.paint(pen, camera);
  }
  return { ...envelope, paint };
}

/**
 * Return a point on a wheel: `out` from its shaft and `along` its rim. At a `turn` of 0 radians
 * the point is towards the mast, and it rises as the turn grows.
 */
function onWheel([left, up], turn, out, along = 0) {
  return [
    left - out * Math.cos(turn) + along * Math.sin(turn),
    up + out * Math.sin(turn) + along * Math.cos(turn),
  ];
}

/** Return the dark spots on a wheel's face, by which it is seen to turn. */
function spokes(shaft, turn, radius, slab) {
  return Array.from({ length: SPOKES }, (_, index) => {
    const centre = onWheel(shaft, turn + (2 * Math.PI * index) / SPOKES, 0.56 * radius);
    return slab(MOTOR, circle(centre, 0.17 * radius, 14), 0.25, 0.27);
  });
}

/** Return a lift whose pinion drives a toothed rack on the carriage. */
function rack({ radius, middle, height, lowest, highest, carriageSide }, slab) {
  const pitch = (2 * Math.PI * radius) / TEETH;
  const depth = 0.25 * pitch;
  const turn = (height - middle) / radius;
  const rackRoot = carriageSide + 2 * depth;
  const shaft = [rackRoot + depth + radius, middle];
  const tooth = (place) =>
    [-pitch, pitch].flatMap((along) => [place(-depth, 0.3 * along), place(depth, 0.14 * along)]);
  const pinionTeeth = Array.from({ length: TEETH }, (_, index) =>
    tooth((out, along) => onWheel(shaft, turn + (index * pitch) / radius, radius + out, along)),
  );
  // Counted from the carriage: every tooth that passes the pinion, and one more each way.
  const first = Math.round(Math.min(middle - highest, 0) / pitch - 1);
  const last = Math.round(Math.max(middle - lowest, 0) / pitch + 1);
  const rackTeeth = Array.from({ length: last - first }, (_, index) =>
    tooth((out, along) => [rackRoot + depth + out, height + (first + index + 0.5) * pitch + along]),
  );
  const strip = roundedRectangle(
    carriageSide,
    rackRoot,
    height + first * pitch,
    height + last * pitch,
    0,
  );
  const steel = (outline) => slab(STEEL, outline);
  const pinion = [circle(shaft, radius - depth, 2 * TEETH), ...pinionTeeth].map(steel);
  return {
    shaft,
    solids: [
      grouped(steel(strip), [strip, ...rackTeeth].map(steel)),
      grouped(steel(circle(shaft, radius + depth)), [
        ...pinion,
        ...spokes(shaft, turn, radius - depth, slab),
      ]),
    ],
  };
}

/** Return a lift whose drum, at the top of the mast, winds up a cord from the carriage. */
function drum({ radius, middle, height, mastTop, carriageSide }, slab) {
  const cordLeft = carriageSide + 2;
  const half = 0.7; // Of the cord's thickness.
  const shaft = [cordLeft + half + radius, mastTop - carriageSide / 2];
  const lug = roundedRectangle(carriageSide, cordLeft + 2, height - 2, height + 2, 1);
  const cord = roundedRectangle(cordLeft - half, cordLeft + half, height + 2, shaft[1], 0);
  const wheel = slab(STEEL, circle(shaft, radius, 32));
  return {
    shaft,
    solids: [
      slab(MOTOR, lug),
      slab(SHELL, cord, -0.06, 0.06),
      grouped(wheel, [wheel, ...spokes(shaft, (height - middle) / radius, radius, slab)]),
    ],
  };
}

/** Return a lift whose horn has a pin, which runs in a level slot of the carriage. */
function lever({ radius, middle, height, carriageSide: side }, slab) {
  const shaft = [1.5 * side + radius, middle];
  const sine = Math.max(-1, Math.min(1, (height - middle) / radius));
  const pin = onWheel(shaft, Math.asin(sine), radius);
  const rail = (way) =>
    roundedRectangle(side, shaft[0], height + 0.2 * way * side, height + 0.5 * way * side, 1);
  return {
    shaft,
    solids: [
      slab(STEEL, bar(shaft, pin, 0.5 * side, 0.35 * side), 0.25, 0.4),
      slab(MOTOR, circle(pin, 0.2 * side, 12), -0.2, 0.25),
      slab(MOTOR, circle(pin, 0.2 * side, 12), 0.4, 0.5),
      slab(ACCENT, rail(-1), -0.2, 0.2),
      slab(ACCENT, rail(1), -0.2, 0.2),
    ],
  };
}
