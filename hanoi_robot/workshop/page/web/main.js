// Draws the frame of each screen that the program sends. Its view draws the rest.

import { setDiskColours } from "../view/palette.js";
import { h, patch } from "../web/dom.js";
import { buttonRow, guardNewScreen } from "./buttons.js";
import { follow, page, takeOver } from "./link.js";
import { phoneDialog, stopHint, topBar } from "./top_bar.js";
import { VIEWS } from "./views/index.js";

let shownTitle = null;

/** Return a line on why this tab cannot answer, or null if it can. */
function banner() {
  if (page.isLost) {
    const text =
      "No connection. The arm holds still. If the program has ended, start it again and open " +
      "its new address: nothing is lost.";
    return h("p.banner", { role: "alert" }, text);
  }
  if (page.news.is_watching) {
    const take = h("button", { "data-look": "main", onclick: takeOver }, "Use this screen");
    return h("p.banner", { role: "status" }, "Another screen has the arm.", take);
  }
  return stopHint();
}

/** Make the page match the program's latest news. */
function draw() {
  const { screen, news, local } = page;
  const view = VIEWS[screen.view] ?? {};
  const part = (name) => view[name]?.(screen.data, news.live);
  const problem = local.problem ?? screen.problem;
  const paragraphs = screen.text.split("\n").filter(Boolean);
  const words = h(
    "section.words",
    screen.news ? h("p.news", screen.news) : null,
    h("h1", screen.title),
    problem ? h("p.problem", { role: "alert" }, problem) : null,
    paragraphs.map((paragraph) => h("p", paragraph)),
    h("div.side", { key: screen.view }, part("side")),
  );
  const isBlocked = (name) => view.isBlocked?.(name, screen.data);
  patch(document.body, [
    h("header", topBar()),
    h("div.banners", banner()),
    h(
      "main",
      { "data-view": screen.view, "data-number": news.number, "aria-busy": String(!news.is_asking) },
      h("div.scroller", words, h("section.view", { key: screen.view }, part("main"))),
      h("section.controls", h("div", { key: screen.view }, part("controls")), buttonRow(isBlocked)),
    ),
    phoneDialog(),
  ]);
}

/** Prepare for a new screen. One that only asks the same again keeps its place. */
function onScreen() {
  guardNewScreen();
  setDiskColours(page.news.disk_colours);
  if (page.screen.title !== shownTitle) {
    for (const each of document.querySelectorAll(".scroller, .words, .view")) each.scrollTop = 0;
  }
  shownTitle = page.screen.title;
  document.title = `${shownTitle} · hanoi-robot`;
  VIEWS[page.screen.view]?.begin?.(page.screen.data);
}

follow(onScreen, draw);
