// Draws scenes of one rig on a canvas. The geometry and the scenes come from `geometry_json` and
// `scene_json` in Python. The canvas stays transparent, and the scene is lit for a dark page.

import { armSolids } from "./arm.js";
import { Camera } from "./camera.js";
import { backToFront } from "./order.js";
import { ALARM, CAUTION, FOCUS, FONT, INK, setDiskColours } from "./palette.js";
import { blocks, towers } from "./puzzle.js";
import { Ground, shadeDeck } from "./shadows.js";

const MOST_PIXELS = 2.1e6; // A full HD screen. More would only slow a machine without a GPU.

/** A canvas that shows one rig, and redraws itself when its size changes. */
export class Stage {
  #ground = new Ground();
  #scene = null;
  #blocks;
  #footprint;
  #observer;

  constructor(canvas, geometry) {
    this.canvas = canvas;
    this.geometry = geometry;
    setDiskColours(geometry.disk_colours);
    this.#blocks = blocks(geometry);
    const arms = geometry.extremes.flatMap((scene) => armSolids(geometry, scene));
    const points = [...this.#blocks, ...towers(geometry, []), ...arms].flatMap((solid) => [
      ...solid.corners,
      ...(solid.labelPoints ?? []),
    ]);
    this.#footprint = points.filter((point) => point[2] === 0);
    this.camera = new Camera(geometry, points);
    this.#observer = new ResizeObserver(() => this.#resize());
    this.#observer.observe(canvas);
    this.#resize();
  }

  /** Replace the picture with one of this scene. */
  draw(scene) {
    this.#scene = scene;
    const { canvas, camera, geometry } = this;
    if (!canvas.width || !canvas.height) return;
    const pen = canvas.getContext("2d");
    const moving = [...towers(geometry, scene.disks_mm), ...armSolids(geometry, scene)];
    const solids = [...this.#blocks, ...moving];
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.lineJoin = "round";
    this.#ground.paint(pen, camera, solids);
    for (const solid of backToFront(solids, camera)) {
      solid.paint(pen, camera);
      if (solid.deck) shadeDeck(pen, camera, solid.deck, moving);
    }
    if (scene.focus) this.#ringFocus(pen, scene.focus);
    if (scene.fault_mm) this.#markTrouble(pen, scene.fault_mm, ALARM);
    else for (const place of scene.mishaps_mm ?? []) this.#markTrouble(pen, place, CAUTION);
  }

  /** Stop following the canvas's size, so that another stage can use the canvas. */
  close() {
    this.#observer.disconnect();
  }

  /** Match the canvas's pixels to its size on the page, and draw the last scene again. */
  #resize() {
    const { canvas } = this;
    const { clientWidth, clientHeight } = canvas;
    const mostDensity = Math.sqrt(MOST_PIXELS / (clientWidth * clientHeight));
    const density = Math.min(devicePixelRatio, mostDensity);
    canvas.width = Math.round(clientWidth * density);
    canvas.height = Math.round(clientHeight * density);
    if (!canvas.width || !canvas.height) return;
    this.camera.frame(canvas.width, canvas.height);
    this.#ground.resize(canvas.width, canvas.height, this.camera, this.#footprint);
    if (this.#scene) this.draw(this.#scene);
  }

  /** Draw a ring round the part of the scene that a person is to look at. */
  #ringFocus(pen, { centre_mm, radius_mm }) {
    const [x, y] = this.camera.project(centre_mm);
    pen.strokeStyle = FOCUS;
    pen.lineWidth = this.canvas.height / 120;
    pen.beginPath();
    pen.arc(x, y, radius_mm * this.camera.pixelsPerMm(centre_mm), 0, 2 * Math.PI);
    pen.stroke();
  }

  /** Draw a ring round the place of a fault or a mishap, with an exclamation mark at its upper right. */
  #markTrouble(pen, place, colour) {
    const [x, y] = this.camera.project(place);
    const radius = 0.85 * this.geometry.disks.diameters_mm.at(-1) * this.camera.pixelsPerMm(place);
    const badgeX = x + Math.SQRT1_2 * radius;
    const badgeY = y - Math.SQRT1_2 * radius;
    pen.save();
    pen.strokeStyle = colour;
    pen.fillStyle = `${colour}22`;
    pen.lineWidth = radius / 18;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    pen.beginPath();
    pen.arc(badgeX, badgeY, radius / 4, 0, 2 * Math.PI);
    pen.fillStyle = colour;
    pen.fill();
    pen.font = `800 ${0.38 * radius}px ${FONT}`;
    pen.textAlign = "center";
    pen.fillStyle = INK;
    pen.fillText("!", badgeX, badgeY + 0.135 * radius);
    pen.restore();
  }
}

/** Return the scene that lies a `share`, from 0 to 1, of the way from one scene to the next. */
export function blend(from, to, share) {
  const mix = (a, b) => a + (b - a) * share;
  const mixPoints = (key) =>
    to[key].map((point, index) => {
      const start = from[key][index] ?? point;
      return point.map((value, axis) => mix(start[axis], value));
    });
  return {
    ...(share < 1 ? from : to),
    joints_mm: mixPoints("joints_mm"),
    disks_mm: mixPoints("disks_mm"),
    grip_mm: mix(from.grip_mm, to.grip_mm),
  };
}
