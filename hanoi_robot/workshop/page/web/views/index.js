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

export const VIEWS = {
  arm: armView,
};
