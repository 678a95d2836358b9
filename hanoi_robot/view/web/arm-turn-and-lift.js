// A crane: a mast on a turntable, a carriage that climbs it, and a level boom.

import { bar } from "./arm-two-link.js";
import { backToFront } from "./order.js";
import { ACCENT, MOTOR, SHELL, STEEL } from "./palette.js";
import { prism, round, rounded } from "./solids.js";
import { UP, circle, cross } from "./vectors.js";

// From the mast's axis, in link widths.
const [MAST, CARRIAGE] = [0.6, 0.95];
const TEETH = 20;

export function crane(arm, [[, height], [wrist]], { width, part, piece, outward, travel }) {
  const [low, high] = travel;
  const [mast, half, plate] = [MAST * width, CARRIAGE * width, arm.base_plate_mm / 2];
  const deck = 0.6 * (low - half);
  const [foot, collar, top] = [0.22 * deck, 0.82 * deck, Math.max(high, height) + 2.4 * width];
  const turret = Math.min(0.8 * plate, 2.4 * width);

  // The drive is on the left of the mast and faces the tool. Its outlines are [left, up].
  const plane = { origin: [0, 0, 0], u: cross(UP, outward), v: UP };
  const slab = (colour, outline, from = -0.25, to = 0.25) =>
    prism(colour, plane, outline, from * width, to * width);
  const box = (colour, side, from, to, radius = 2) =>
    slab(colour, rounded(-side, side, from, to, radius), -side / width, side / width);
  const lift = { radius: arm.lift_radius_mm, middle: arm.height_mm, height, low, high, top, half };
  const { shaft, solids } = LIFTS[arm.lift](lift, slab);
  const [left, up] = shaft;
  const boom = rounded(half, wrist, height - width / 2, height + width / 2, 1);
  const gusset = [0, 0.3].map((share) => [half + share * (wrist - half), height + width / 2]);
  return [
    round(MOTOR, [0, 0, 0], plate, foot),
    round(SHELL, [0, 0, foot], 1.08 * turret, collar - foot, { topRadius: turret }),
    round(ACCENT, [0, 0, collar], 0.94 * turret, deck - collar),
    // The mast is cut at the carriage, which hides one part of it and is hidden by the other.
    box(SHELL, mast, deck, height - 1.1 * width, 0),
    box(ACCENT, half, height - 1.1 * width, height + 1.1 * width),
    box(SHELL, mast, height + 1.1 * width, top, 0),
    box(MOTOR, 0.8 * width, top, top + 0.4 * width),
    part(SHELL, boom, -0.4, 0.4),
    part(STEEL, [...gusset, [half, height + width]], -0.12, 0.12),
    part(MOTOR, rounded(wrist, wrist + 0.73 * width, ...[-1, 1].map((s) => height + s * 0.55 * width), 1), -0.5, 0.5),
    piece(SHELL, 0, 1),
    slab(STEEL, rounded(-mast, left, up - 0.4 * width, up + 0.4 * width, 1), -1.3, -1),
    slab(MOTOR, rounded(left - 0.8 * width, left + 0.8 * width, up - 2 * width, up + width, 2), -2.6, -1.3),
    slab(STEEL, circle(shaft, 0.25 * width, 12), -1.3, -0.25),
    slab(ACCENT, circle(shaft, 0.45 * width), 0.4, 0.6),
    ...solids,
  ];
}

/** Many small solids as one, which is far quicker to put in order. */
const joined = (envelope, parts) => ({
  ...envelope,
  paint: (pen, camera) => backToFront(parts, camera).forEach((each) => each.paint(pen, camera)),
});

/** The point so far from a shaft, which points at the mast until it turns upward. */
const swung = ([left, up], turn, out, along = 0) => [
  left - out * Math.cos(turn) + along * Math.sin(turn),
  up + out * Math.sin(turn) + along * Math.cos(turn),
];

/** Marks on a wheel's face, by which it is seen to turn. */
const spokes = (shaft, turn, radius, slab) =>
  [0, 1, 2, 3, 4].map((at) => {
    const centre = swung(shaft, turn + (2 * Math.PI * at) / 5, 0.56 * radius);
    return slab(MOTOR, circle(centre, 0.17 * radius, 14), 0.25, 0.27);
  });

function rack({ radius, middle, height, low, high, half }, slab) {
  const pitch = (2 * Math.PI * radius) / TEETH;
  const [depth, turn] = [0.25 * pitch, (height - middle) / radius];
  const root = half + 2 * depth;
  const shaft = [root + depth + radius, middle];
  const tooth = (place) =>
    [-1, 1].flatMap((side) => [place(-depth, side * 0.3 * pitch), place(depth, side * 0.14 * pitch)]);
  const cogs = Array.from({ length: TEETH }, (_, at) =>
    tooth((out, along) => swung(shaft, turn + (at * pitch) / radius, radius + out, along)),
  );
  // Counted from the carriage: every tooth that passes the pinion, and one more each way.
  const [first, last] = [Math.min(middle - high, 0), Math.max(middle - low, 0)].map((mm, end) =>
    Math.round(mm / pitch + 2 * end - 1),
  );
  const teeth = Array.from({ length: last - first }, (_, at) =>
    tooth((out, along) => [root + depth + out, height + (first + at + 0.5) * pitch + along]),
  );
  const strip = (to) => rounded(half, to, height + first * pitch, height + last * pitch, 0);
  return {
    shaft,
    solids: [
      joined(slab(STEEL, strip(root)), [strip(root), ...teeth].map((each) => slab(STEEL, each))),
      joined(slab(STEEL, circle(shaft, radius + depth)), [
        ...[circle(shaft, radius - depth, 2 * TEETH), ...cogs].map((each) => slab(STEEL, each)),
        ...spokes(shaft, turn, radius - depth, slab),
      ]),
    ],
  };
}

function drum({ radius, middle, height, top, half }, slab) {
  const [cord, thick] = [half + 2, 0.7];
  const shaft = [cord + thick + radius, top - half / 2];
  const wheel = slab(STEEL, circle(shaft, radius, 32));
  return {
    shaft,
    solids: [
      slab(MOTOR, rounded(half, cord + 2, height - 2, height + 2, 1)),
      slab(SHELL, rounded(cord - thick, cord + thick, height + 2, shaft[1], 0), -0.06, 0.06),
      joined(wheel, [wheel, ...spokes(shaft, (height - middle) / radius, radius, slab)]),
    ],
  };
}

/** The horn's pin runs in a level slot of the carriage. */
function lever({ radius, middle, height, half }, slab) {
  const shaft = [1.5 * half + radius, middle];
  const pin = swung(shaft, Math.asin(Math.max(-1, Math.min(1, (height - middle) / radius))), radius);
  const rail = (from, to) => rounded(half, shaft[0], height + from * half, height + to * half, 1);
  return {
    shaft,
    solids: [
      slab(STEEL, bar(shaft, pin, 0.5 * half, 0.35 * half), 0.25, 0.4),
      slab(MOTOR, circle(pin, 0.2 * half, 12), -0.2, 0.25),
      slab(MOTOR, circle(pin, 0.2 * half, 12), 0.4, 0.5),
      ...[-1, 1].map((side) => slab(ACCENT, rail(0.2 * side, 0.5 * side), -0.2, 0.2)),
    ],
  };
}

const LIFTS = { rack, drum, lever };
