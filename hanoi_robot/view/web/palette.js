// Colours, as [red, green, blue], and the lights that shade them.

import { dot, unit } from "./vectors.js";

export const SHELL = [240, 242, 245];
export const MOTOR = [58, 66, 82];
export const ACCENT = [255, 138, 61];
export const SLATE = [98, 114, 146];
export const STEEL = [168, 178, 194];
export const WOOD = [232, 205, 164];
export const BRASS = [226, 184, 104];
export const INK = "#151b28";
export const ALARM = "#ff6b6b";
export const CAUTION = "#ffb454";
export const FOCUS = "#19e68c";
export const FONT =
  '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", sans-serif';

const SHADE = [26, 34, 62];

export const TO_LIGHT = unit([0.42, -0.3, 1]);
const TO_FILL = unit([0.55, 0.83, 0.05]);

let disks = [{ paint: STEEL, ink: [0, 0, 0] }]; // Until the program has said.

/** Have this page's disks drawn in these colours, from `colours_json`. No colours change nothing. */
export function setDiskColours(colours) {
  if (colours?.length) disks = colours;
}

/** Return the colour of a disk, counting from 1. */
export const diskColour = (disk) => disks[(disk - 1) % disks.length].paint;
/** Return the colour in which a number can be read on that disk. */
export const diskInk = (disk) => disks[(disk - 1) % disks.length].ink;
/** Return [red, green, blue] as a CSS colour. */
export const css = (colour) => `rgb(${colour.map(Math.round).join(" ")})`;

/** Return a CSS colour at some brightness: below 1 it cools towards blue, above 1 it whitens. */
export function toned(colour, brightness) {
  const share = Math.min(Math.abs(brightness - 1), 1);
  const towards = (index) => (brightness > 1 ? 255 : SHADE[index] * (colour[index] / 255));
  return css(colour.map((value, index) => value + (towards(index) - value) * share));
}

/** Return the CSS colour of a flat face with this normal, under the main and the fill light. */
export function lit(colour, normal) {
  const from = (light) => Math.max(0, dot(normal, light));
  return toned(colour, 0.52 + 0.5 * from(TO_LIGHT) + 0.34 * from(TO_FILL));
}
