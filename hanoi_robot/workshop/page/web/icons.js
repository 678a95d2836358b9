// Small pictures for cards: the kinds of puzzle, the boards, and a port.

import { css, diskColour } from "../view/palette.js";
import { h } from "../web/dom.js";

export const BOARD_COLOURS = {
  arduino: "#0e8c96",
  shield: "#1c6fb8",
  pico: "#1d8a4a",
  pi: "#2c9447",
  pca9685: "#2457b5",
  bus: "#33405e",
};
const METAL = "#c6cdd9";
const CHIP = "#10141d";
const GOLD = "#e9c45c";
const WOOD = "#e8cda4";

/** Return a filled rectangle with round corners. */
export function box(x, y, width, height, fill, rx = 1.5) {
  return h("rect", { x, y, width, height, fill, rx });
}

/** Return a level row of pins, from its first. */
const pins = (x, y, count, step, fill = GOLD) =>
  Array.from({ length: count }, (_, index) => box(x + index * step, y, 0.6 * step, 3, fill, 0.5));

/** Return a tower of three disks, whose axis is at `x`. */
const tower = (x) =>
  [1, 2, 3].map((n) => box(x - 5 - 3.5 * n, 27 + 6 * n, 10 + 7 * n, 5.5, css(diskColour(n))));

const pegs = () => [22, 48, 74].map((x) => box(x - 1.5, 20, 3, 32, WOOD));
const cone = (x, y, fill) => h("path", { d: `M${x - 7} ${y}l3 -4h8l3 4z`, fill });

const ICONS = {
  owned: () => [
    ...pegs(),
    box(4, 51, 88, 7, WOOD),
    ...tower(22),
    box(4, 4, 88, 10, "#ffd64a"),
    ...pins(8, 4, 21, 4, CHIP),
  ],
  pegs: () => [...pegs(), ...[22, 48, 74].map((x) => box(x - 12, 51, 24, 9, WOOD)), ...tower(22)],
  nesting: () => [
    ...[22, 48, 74].map((x) => box(x - 12, 51, 24, 9, WOOD)),
    cone(48, 51, WOOD),
    cone(74, 51, WOOD),
    cone(22, 33, css(diskColour(1))),
    ...tower(22),
  ],
  arduino: () => [
    box(12, 4, 76, 56, BOARD_COLOURS.arduino, 4),
    box(6, 13, 18, 13, METAL),
    box(9, 44, 15, 10, CHIP),
    box(42, 38, 40, 9, CHIP),
    ...pins(34, 7, 13, 4, CHIP),
    ...pins(42, 54, 11, 4, CHIP),
  ],
  pico: () => [
    box(8, 15, 82, 34, BOARD_COLOURS.pico, 2),
    box(5, 26, 10, 12, METAL),
    box(44, 26, 12, 12, CHIP),
    box(24, 23, 7, 5, "#fff"),
    ...pins(10, 15, 20, 4),
    ...pins(10, 46, 20, 4),
  ],
  pi: () => [
    box(6, 4, 82, 56, BOARD_COLOURS.pi, 4),
    ...[8, 25, 42].map((y) => box(72, y, 19, 14, METAL)),
    box(28, 26, 16, 16, METAL),
    box(49, 27, 10, 14, CHIP),
    ...pins(12, 7, 19, 3),
    ...pins(12, 11, 19, 3),
  ],
  pca9685: () => [
    box(5, 13, 86, 38, BOARD_COLOURS.pca9685, 3),
    box(40, 15, 16, 9, "#3fbf6f"),
    box(42, 27, 12, 7, CHIP),
    ...["#ffd64a", "#e5484d", CHIP].flatMap((fill, row) => pins(16, 37 + 4 * row, 16, 4, fill)),
  ],
  bus: () => [
    h("path", { d: "M10 34h76", stroke: METAL, "stroke-width": 3 }),
    box(4, 22, 22, 24, BOARD_COLOURS.shield),
    ...[34, 54, 74].flatMap((x) => [
      box(x, 19, 16, 28, CHIP, 2),
      h("circle", { cx: x + 8, cy: 27, r: 5, fill: METAL }),
    ]),
  ],
  simulator: () => [
    box(12, 4, 72, 46, METAL, 3),
    box(15, 7, 66, 40, CHIP),
    box(34, 52, 28, 6, METAL),
    h("path", { d: "M30 44V32l12 -15l22 8", fill: "none", stroke: "#ff9a55", "stroke-width": 4 }),
    box(58, 39, 16, 5, css(diskColour(3))),
    box(61, 34, 10, 5, css(diskColour(1))),
  ],
  port: () => [box(14, 24, 22, 16, METAL), box(34, 19, 32, 26, CHIP, 4), box(64, 29, 26, 6, CHIP)],
};

/** Return the small picture of this name. */
export function icon(name) {
  return h("svg", { key: name, viewBox: "0 0 96 64", "aria-hidden": "true" }, ICONS[name]());
}
