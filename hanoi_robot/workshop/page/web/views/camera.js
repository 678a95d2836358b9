// A camera that is being taught: its live picture with any marks, or the pictures that it took.

import { h } from "../../web/dom.js";
import { button } from "../buttons.js";
import { fileUrl, page, redraw } from "../link.js";
import { beginMarking, isMarked, markingControls, markingPrompt, marks } from "./marking.js";
import { towersSketch } from "./towers_sketch.js";

const PICTURE_MS = 150;

const picture = { url: null, width: 0, height: 0, problem: "" };
let isFollowing = false;

/** Fetch the camera's latest picture, or else the reason why there is none. */
async function fetchPicture() {
  const response = await fetch(fileUrl("picture"));
  if (response.status !== 200) return; // The screen has just changed.
  const isLost = response.headers.get("Content-Type") !== "image/jpeg";
  picture.problem = isLost ? await response.text() : "";
  if (isLost) return;
  const image = new Image();
  image.src = URL.createObjectURL(await response.blob());
  await image.decode();
  const oldUrl = picture.url;
  Object.assign(picture, { url: image.src, width: image.width, height: image.height });
  setTimeout(() => URL.revokeObjectURL(oldUrl), 10 * PICTURE_MS);
}

/** Keep the picture live, for as long as screens show it. */
async function followCamera() {
  if (isFollowing) return;
  isFollowing = true;
  while (page.screen.view === "camera") {
    await fetchPicture().catch(() => {}); // The page's banner reports a lost connection.
    redraw();
    await new Promise((resolve) => setTimeout(resolve, PICTURE_MS));
  }
  isFollowing = false;
}

export const cameraView = {
  begin({ marking }) {
    if (marking) beginMarking(marking);
    followCamera();
  },
  main: ({ marking }) =>
    picture.url &&
    h(
      "div.camera",
      { "--aspect": picture.width / picture.height, "data-lost": Boolean(picture.problem) },
      h("img", { src: picture.url, alt: "What the camera sees", draggable: "false" }),
      marking ? marks(picture) : null,
    ),
  side: ({ marking, towers }) => [
    picture.problem ? h("p.problem", { role: "alert" }, picture.problem) : null,
    towers ? towersSketch(towers) : null,
    marking ? markingPrompt() : null,
  ],
  controls: ({ marking }) => (marking ? markingControls(picture) : null),
  isBlocked: (name, { marking }) => Boolean(marking) && name === "next" && !isMarked(),
};

/** Return one picture of a gallery, with its caption and any button. */
function figure({ picture: src, caption, button: name }) {
  return h("figure", h("img", { src, alt: "" }), h("figcaption", caption), name && button(name));
}

export const galleryView = { main: ({ gallery }) => h("div.gallery", gallery.map(figure)) };
