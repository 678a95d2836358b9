// Every kind of screen, under the name that `Screen.view` gives.
//
// A view may have any of these. The first three take the screen's data and the page's live data,
// and return elements. They are called at every redraw.
//
//   main       the large area, for pictures
//   side       under the screen's words, for a form or a list
//   controls   just above the buttons, where a thumb reaches
//   begin      takes the data, and is called once for each new screen
//   isBlocked  takes a button's name and the data, and says whether the button must wait

import { armView } from "./arm.js";
import { cardsView } from "./cards.js";
import { findingsView, stagesView } from "./findings.js";
import { layoutView } from "./layout.js";
import { armLengthsView, puzzleLengthsView } from "./length_form.js";
import { wiringView } from "./wiring.js";
import { cameraView, galleryView } from "./camera.js";

export const VIEWS = {
  cards: cardsView,
  arm_lengths: armLengthsView,
  puzzle_lengths: puzzleLengthsView,
  stages: stagesView,
  layout: layoutView,
  wiring: wiringView,
  findings: findingsView,
  arm: armView,
  camera: cameraView,
  gallery: galleryView,
};
