// The pool of light on the table, and the shadows in it.

import { TO_LIGHT } from "./palette.js";
import { addPolygon } from "./solids.js";
import { bounds, hull } from "./vectors.js";

// The table's shadows are drawn this many pixels across and enlarged, which softens them for far
// less than a blur of the whole picture would cost without a GPU.
const COARSE_PIXELS = 340;
const GLOW_STOPS = 10;

/** The table: a pool of light under the rig, with the solids' shadows in it. */
export class Ground {
  #pool = document.createElement("canvas");
  #coarse = document.createElement("canvas");
  #lit;
  #shrink;

  /** Light the table round the `footprint`, fading out before the canvas's edges. */
  resize(width, height, camera, footprint) {
    const shrink = Math.min(1, COARSE_PIXELS / Math.max(width, height));
    for (const canvas of [this.#pool, this.#coarse]) {
      canvas.width = Math.ceil(width * shrink);
      canvas.height = Math.ceil(height * shrink);
    }
    this.#shrink = shrink;
    const { left, right, top, bottom } = bounds(footprint.map((point) => camera.project(point)));
    const x = (left + right) / 2;
    const y = 0.6 * top + 0.4 * bottom;
    const across = Math.min(0.85 * (right - left), x, width - x);
    const deep = Math.min(1.1 * (bottom - top), y, height - y);
    this.#lit = [x - across, y - deep, 2 * across, 2 * deep];
    const pen = this.#pool.getContext("2d");
    pen.setTransform(across * shrink, 0, 0, deep * shrink, x * shrink, y * shrink);
    const glow = pen.createRadialGradient(0, 0, 0, 0, 0, 1);
    for (let stop = 0; stop <= GLOW_STOPS; stop++) {
      const outward = stop / GLOW_STOPS;
      glow.addColorStop(outward, `rgb(128 156 204 / ${0.46 * (1 - outward ** 3) ** 2})`);
    }
    pen.fillStyle = glow;
    pen.fillRect(-1, -1, 2, 2);
  }

  /** Paint the pool of light, with the shadows of these solids in it. */
  paint(pen, camera, solids) {
    const coarse = this.#coarse.getContext("2d");
    const shrink = this.#shrink;
    coarse.clearRect(0, 0, this.#coarse.width, this.#coarse.height);
    coarse.drawImage(this.#pool, 0, 0);
    coarse.save();
    coarse.scale(shrink, shrink);
    coarse.globalCompositeOperation = "source-atop"; // A shadow only takes light away.
    coarse.filter = "blur(1.2px)";
    castShadows(coarse, camera, solids, 0, "rgb(10 16 36 / 0.72)");
    coarse.restore();
    pen.drawImage(this.#coarse, ...this.#lit.map((pixels) => pixels * shrink), ...this.#lit);
  }
}

/** Paint the shadows of these solids on a `deck`: the corners of a block's top. */
export function shadeDeck(pen, camera, deck, solids) {
  pen.save();
  pen.beginPath();
  const outline = deck.map((corner) => camera.project(corner));
  addPolygon(pen, outline);
  pen.clip();
  castShadows(pen, camera, solids, deck[0][2], "rgb(70 44 30 / 0.26)");
  pen.restore();
}

/** Paint the solids' shadows on a level plane, as one path, so that overlaps are no darker. */
function castShadows(pen, camera, solids, height, style) {
  const shadowOf = ([x, y, z]) => {
    const drop = Math.max(0, z - height) / TO_LIGHT[2];
    return camera.project([x - drop * TO_LIGHT[0], y - drop * TO_LIGHT[1], height]);
  };
  pen.beginPath();
  for (const { corners } of solids) {
    const risesAbove = corners.some((corner) => corner[2] > height + 1);
    if (risesAbove) addPolygon(pen, hull(corners.map(shadowOf)));
  }
  pen.fillStyle = style;
  pen.fill();
}
