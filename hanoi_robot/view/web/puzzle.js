// The puzzle as solids: the plinths, the hand's rest block, the disks, and what centres them.
// The geometry says where each is and how large. This file adds the styling and the labels.

import { coneSolids } from "./guide-cone.js";
import { pegSolids } from "./guide-peg.js";
import { FONT, INK, SLATE, WOOD, css, diskColour, diskInk } from "./palette.js";
import { cylinder, prism, roundedRectangle } from "./solids.js";
import { UP, add, cross, dot, horizontal, scale, subtract, unit } from "./vectors.js";

const LEAST_HEIGHT_MM = 0.3; // A plinth of no height is still a mark on the table.
const FONT_PX = 32; // Text is set at this size, and then scaled on to its surface.

// By a column's role. Each returns the solids that show of one column. A solid that lies in a
// disk's hole has that disk's place as `inDisk`, and is painted by the disk.
const GUIDES = { peg: pegSolids, cone: coneSolids };

/** Return the plinths and the rest block. Each has a `deck`: its top, on which shadows fall. */
export function blocks({ pegs, plinths, rest_block }) {
  const pegsOn = (index) => (plinths.length === 1 ? pegs : [pegs[index]]);
  return [
    ...plinths.map((plinth, index) => withPegNames(block(WOOD, plinth), plinth, pegsOn(index))),
    block(SLATE, rest_block),
  ];
}

/** Return the disks at these places, disk 1 first, and the pegs or cones that centre them. */
export function towers(geometry, places) {
  const onDisks = places.flatMap(([x, y, z], index) =>
    geometry.disk_solids.map((column) => ({
      ...column,
      x_mm: x + column.x_mm,
      y_mm: y + column.y_mm,
      bottom_mm: z + column.bottom_mm,
      top_mm: z + column.top_mm,
      disk: index + 1,
    })),
  );
  const guides = [...geometry.guides, ...onDisks].flatMap((column) =>
    GUIDES[column.role](column, geometry, places),
  );
  const disks = places.map((place, index) => {
    const inHole = guides.find((solid) => solid.inDisk === place);
    return disk(geometry.disks, index + 1, place, inHole);
  });
  return [...guides.filter((solid) => !solid.inDisk), ...disks];
}

/** Return a box with round corners that stands on the table, facing the arm's base. */
function block(colour, { x_mm, y_mm, length_mm, width_mm, top_mm }) {
  const u = horizontal(Math.atan2(y_mm, x_mm));
  const plane = { origin: [x_mm, y_mm, 0], u, v: cross(UP, u) };
  const outline = roundedRectangle(
    -length_mm / 2,
    length_mm / 2,
    -width_mm / 2,
    width_mm / 2,
    Math.min(length_mm, width_mm) / 14,
  );
  const solid = prism(colour, plane, outline, 0, Math.max(top_mm, LEAST_HEIGHT_MM));
  return { ...solid, deck: solid.corners.slice(solid.corners.length / 2) };
}

/** Return a plinth with its pegs' names on its front, or before it on the table if it is low. */
function withPegNames(solid, { x_mm, y_mm, length_mm, width_mm, top_mm }, pegs) {
  const roomPerPeg = Math.min(length_mm, width_mm / pegs.length);
  const onPlinth = top_mm >= roomPerPeg / 6;
  const size = onPlinth ? Math.min(0.8 * top_mm, 0.5 * roomPerPeg) : 0.3 * roomPerPeg;
  const standOff = onPlinth ? 0 : 0.8 * size;
  const height = onPlinth ? Math.max(top_mm / 2, top_mm - size) : 0;
  const namePlace = (peg, outward) => {
    const toMiddle = dot([x_mm - peg.x_mm, y_mm - peg.y_mm, 0], outward);
    return add([peg.x_mm, peg.y_mm, height], scale(outward, toMiddle + length_mm / 2 + standOff));
  };
  // On the end of a board, a row of names would lie on top of each other.
  const [lengthways, sideways] = solid.axes;
  const axes = pegs.length > 1 ? [lengthways] : [lengthways, sideways];
  const faces = axes.flatMap((axis) => [axis, scale(axis, -1)]);

  function paint(pen, camera) {
    solid.paint(pen, camera);
    // An earlier face is kept unless a later one faces the camera much better.
    const outward = faces.reduce((a, b) => (dot(subtract(a, b), camera.facing) > -0.5 ? a : b));
    for (const peg of pegs) {
      write(pen, camera, peg.name, {
        at: namePlace(peg, outward),
        along: onPlinth ? cross(UP, outward) : camera.right,
        size,
        room: 0.85 * roomPerPeg,
        colour: onPlinth ? INK : css(WOOD),
      });
    }
  }
  const labelPoints = onPlinth ? [] : pegs.map((peg) => namePlace(peg, lengthways));
  return { ...solid, paint, labelPoints };
}

/** Return a disk with its number on its side. `inHole` is the piece of a peg within it, if any. */
export function disk({ diameters_mm, thickness_mm, hole_mm }, number, place, inHole) {
  const radius = diameters_mm[number - 1] / 2;
  const options = { holeRadius: hole_mm / 2, inHole };
  const solid = cylinder(diskColour(number), place, radius, thickness_mm, options);

  function paint(pen, camera) {
    solid.paint(pen, camera);
    // The number is turned a little away from the arm, so that it shows between the jaws.
    const outward = unit(add(camera.facing, horizontal(Math.atan2(place[1], place[0]))));
    write(pen, camera, String(number), {
      at: add(add(place, scale(outward, radius)), [0, 0, thickness_mm / 2]),
      along: cross(UP, outward),
      size: Math.min(0.9 * thickness_mm, 1.2 * radius),
      room: radius,
      colour: css(diskInk(number)),
    });
  }
  return { ...solid, paint };
}

/** Write centred text on an upright surface, `size` millimetres high and at most `room` wide. */
function write(pen, camera, text, { at, along, size, room, colour }) {
  const origin = camera.project(at);
  const onScreen = (direction) => {
    const [x, y] = camera.project(add(at, scale(direction, size / FONT_PX)));
    return [x - origin[0], y - origin[1]];
  };
  pen.save();
  pen.transform(...onScreen(along), ...onScreen([0, 0, -1]), ...origin);
  pen.font = `700 ${FONT_PX}px ${FONT}`;
  pen.textAlign = "center";
  pen.fillStyle = colour;
  pen.fillText(text, 0, 0.36 * FONT_PX, (room * FONT_PX) / size);
  pen.restore();
}
