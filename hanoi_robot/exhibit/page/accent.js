// The museum's accent colour. It is both the ground of dark text and a text on the dark panel, so
// one that is too dark for either is lightened.

const LEAST_CONTRAST = 4.6; // WCAG AA asks for 4.5, and the colour is rounded afterwards.
const FULL = 255;
const STEP = 0.02;

const root = document.documentElement;
const themeColour = (name) => getComputedStyle(root).getPropertyValue(name).trim();

export const USUAL_ACCENT = themeColour("--accent");
const PANEL = channelsOf(themeColour("--panel"));
let shownAccent = null;

/** Return the red, green and blue of a colour that is written as #rrggbb. */
function channelsOf(colour) {
  return colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
}

/** Return a colour's relative luminance, as WCAG defines it. */
function luminance(channels) {
  const [red, green, blue] = channels
    .map((value) => value / FULL)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** Return how many times lighter than the panel a colour is, as WCAG measures contrast. */
export const contrastOnPanel = (channels) =>
  (luminance(channels) + 0.05) / (luminance(PANEL) + 0.05);

/** Return a slightly lighter colour of the same hue: brighter while it can be, and then paler. */
function lighter(channels) {
  const brightest = Math.max(...channels);
  const canBrighten = brightest > 0 && brightest * (1 + STEP) <= FULL;
  return channels.map((value) => value + STEP * (canBrighten ? value : FULL - value));
}

/** Return a #rrggbb colour, lightened no more than it takes to be read. */
export function legible(colour) {
  let channels = channelsOf(colour);
  while (contrastOnPanel(channels) < LEAST_CONTRAST) channels = lighter(channels);
  return `#${channels.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
}

/** Give the page an accent colour, or with none the usual one. */
export function showAccent(colour) {
  if (colour === shownAccent) return;
  shownAccent = colour;
  root.style.setProperty("--accent", colour ? legible(colour) : "");
}
