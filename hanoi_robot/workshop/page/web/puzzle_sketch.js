// A bought puzzle to scale, from the front and from above, with a numbered line for each length.

import { WOOD, css, diskColour, toned } from "../view/palette.js";
import { h } from "../web/dom.js";
import { box } from "./icons.js";

// The drawing's own units. The puzzle is scaled to fit within the margins.
const WIDTH = 440;
const MARGIN = 46;
const MOST_HEIGHT = 250; // Of both views together.
const GAP = 62; // Between them.
const TOP = 50;
const ASIDE = 22; // From a thing to its line.

/** Return the sketch of a puzzle. `focus` is the key of the length that is being typed, if any. */
export function puzzleSketch({ sizes_mm: mm, measured }, fields, focus) {
  const widest = mm.diameters_mm.at(-1);
  const spanMm = Math.max(mm.board_length_mm, 2 * mm.spacing_mm + widest);
  const standMm = Math.max(mm.peg_height_mm, mm.diameters_mm.length * mm.thickness_mm);
  const deepMm = Math.max(mm.board_width_mm, widest);
  const k = Math.min(
    (WIDTH - 2 * MARGIN) / spanMm,
    MOST_HEIGHT / (standMm + mm.board_thickness_mm + deepMm),
  );
  const deck = TOP + k * standMm; // The board's top, from the front.
  const table = deck + k * mm.board_thickness_mm;
  const place = {
    k,
    deck,
    table,
    row: table + GAP + (k * deepMm) / 2, // The row of pegs, from above.
    left: (WIDTH - k * mm.board_length_mm) / 2,
    right: (WIDTH + k * mm.board_length_mm) / 2,
    pegs: [-1, 0, 1].map((side) => WIDTH / 2 + side * k * mm.spacing_mm),
  };
  const lines = linesOf(mm, place);
  const labels = fields.map(({ key }, index) => {
    const value = measured.includes(key) ? valueText(mm[key]) : "";
    return lengthLine(lines[key], index + 1, value, key === focus);
  });
  const height = place.row + (k * deepMm) / 2 + 2.2 * ASIDE;
  const props = { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": "What to measure" };
  return h("svg.sketch", props, h("g", fromFront(mm, place)), h("g", fromAbove(mm, place)), labels);
}

/** Return a length as text, or for the disks their range. */
function valueText(value) {
  return Array.isArray(value) ? `${value[0]} to ${value.at(-1)}` : String(value);
}

/** Return the board, the pegs and the tower, seen from the front. */
function fromFront(mm, { k, deck, table, left, right, pegs }) {
  const count = mm.diameters_mm.length;
  const thick = k * mm.thickness_mm;
  const tall = k * mm.peg_height_mm;
  const slim = k * mm.peg_mm;
  return [
    box(left, deck, right - left, table - deck, css(WOOD), 3),
    pegs.map((x) => box(x - slim / 2, deck - tall, slim, tall, toned(WOOD, 0.8))),
    mm.diameters_mm.map((diameter, index) => {
      const top = deck - (count - index) * thick;
      const colour = css(diskColour(index + 1));
      return box(pegs[0] - (k * diameter) / 2, top, k * diameter, thick - 0.6, colour, 3);
    }),
  ];
}

/** Return the same from above, with the largest disk on the last peg to show its hole. */
function fromAbove(mm, { k, row, left, right, pegs }) {
  const disc = (cx, diameter, fill) => h("circle", { cx, cy: row, r: (k * diameter) / 2, fill });
  const disks = mm.diameters_mm.map((each, index) =>
    disc(pegs[0], each, css(diskColour(index + 1))),
  );
  const wide = k * mm.board_width_mm;
  return [
    box(left, row - wide / 2, right - left, wide, toned(WOOD, 0.62), 3),
    disks.reverse(),
    disc(pegs[0], mm.hole_mm, "#151b28"),
    disc(pegs[2], mm.diameters_mm.at(-1), css(diskColour(mm.diameters_mm.length))),
    disc(pegs[2], mm.hole_mm, "#151b28"),
    pegs.slice(0, 2).map((x) => disc(x, mm.peg_mm, css(WOOD))),
  ];
}

/** Return, by each length's key, the two points that it lies between and where its line is. */
function linesOf(mm, { k, deck, table, row, left, right, pegs }) {
  const across = (x, size, y, lineY) => ({
    ends: [-1, 1].map((side) => [x + (side * k * size) / 2, y]),
    aside: [0, lineY - y],
  });
  const upright = (x, from, to, lineX) => ({
    ends: [from, to].map((y) => [x, y]),
    aside: [lineX - x, 0],
  });
  const widest = mm.diameters_mm.at(-1);
  const tip = deck - k * mm.peg_height_mm;
  const half = (k * mm.board_width_mm) / 2;
  const behind = row - Math.max(half, (k * widest) / 2) - 0.7 * ASIDE;
  const rim = pegs[0] - (k * widest) / 2;
  const outLeft = Math.min(left, rim) - ASIDE;
  return {
    diameters_mm: across(pegs[0], widest, row, behind),
    thickness_mm: upright(rim, deck - k * mm.thickness_mm, deck, outLeft),
    hole_mm: across(pegs[2], mm.hole_mm, row, behind),
    peg_mm: across(pegs[0], mm.peg_mm, tip, TOP - 0.7 * ASIDE),
    peg_height_mm: upright(pegs[2], tip, deck, pegs[2] + 1.2 * ASIDE),
    spacing_mm: across((pegs[1] + pegs[2]) / 2, mm.spacing_mm, tip, TOP - 0.7 * ASIDE),
    board_length_mm: across(WIDTH / 2, mm.board_length_mm, row + half, row + half + 1.4 * ASIDE),
    board_width_mm: upright(right, row - half, row + half, right + ASIDE),
    board_thickness_mm: upright(right, deck, table, right + ASIDE),
  };
}

/** Return a length's line with its number. The number of a short line stands beside it. */
function lengthLine({ ends, aside }, number, value, isInFocus) {
  const [from, to] = ends.map(([x, y]) => [x + aside[0], y + aside[1]]);
  const isShort = Math.hypot(to[0] - from[0], to[1] - from[1]) < 34;
  const isUpright = aside[1] === 0;
  const x = isShort && !isUpright ? to[0] + 12 : (from[0] + to[0]) / 2;
  const y = isShort && isUpright ? from[1] - 12 : (from[1] + to[1]) / 2;
  return h(
    "g.length-line",
    { "data-in-focus": isInFocus && "yes" },
    h("path.tie", { d: `M${ends[0]}L${from}M${ends[1]}L${to}` }),
    h("path", { d: `M${from}L${to}` }),
    h("circle", { cx: x, cy: y, r: 9 }),
    h("text.number", { x, y: y + 4.5 }, number),
    h("text", { x, y: y - 13 }, value),
  );
}
