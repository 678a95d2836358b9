// The screens that lead to a turn: the home menu, the choice of a tower, and the challenge editor.

import { arrange, arrangementEditor, board, countDisks, pegsOf } from "../board.js";
import { t } from "../i18n.js";
import { goTo, page, updateLocal } from "../store.js";
import { beginTurn } from "../turns.js";
import { MOVES_ARM, button, chooser, heading, icon, messageLine, range } from "../widgets.js";
import { h } from "/web/dom.js";

const EASY_DISKS = 3;
const TILE_COLOURS = {
  play: "#ffd64a",
  challenge: "#ff7f6e",
  race: "#5cdba0",
  story: "#5cb6ff",
  stack: "#c49aff",
};

/** Return the home menu. A screen that may only watch is offered just the story. */
export function homeScreen(state) {
  if (state.watch_only) {
    const explanation = h("p", t("afar.text"));
    return [heading(t("afar.heading"), null), messageLine(t("rules")), explanation, storyTile()];
  }
  return [
    heading(t("home.heading"), null),
    messageLine(t("rules")),
    h(
      "nav.doors",
      menuTile("play", () => goTo("setUp", { mode: "play" })),
      menuTile("challenge", () => goTo("challenge", newEdit(state.arrangement))),
      menuTile("race", () => goTo("setUp", { mode: "race" })),
      storyTile(),
      state.can_stack && stackingTile(),
    ),
  ];
}

/** Return a large menu button, with the icon, colour and texts for `name`. */
function menuTile(name, onclick, props) {
  return h(
    "button.door",
    { type: "button", onclick, "--colour": TILE_COLOURS[name], ...props },
    icon(name),
    h("b", t(name)),
    h("span", t(`${name}.invitation`)),
  );
}

/** Return the menu button that opens the puzzle's story. */
export const storyTile = () => menuTile("story", () => goTo("story"));

/** Return the menu button that begins a turn at stacking the real disks. */
export const stackingTile = () => menuTile("stack", () => beginTurn({ mode: "stack" }), MOVES_ARM);

/** Return the screen on which a visitor chooses the number of disks for a game or a race. */
export function setUpScreen(state) {
  const pegs = pegsOf(state.arrangement);
  const maxDisks = countDisks(state.arrangement);
  const { mode } = page.local;
  const disks = Math.min(page.local.disks ?? EASY_DISKS, maxDisks);
  const options = range(Math.min(2, maxDisks), maxDisks).map((count) => [count, count]);
  return [
    heading(t(mode)),
    messageLine(t(`${mode}.how`)),
    board(arrange(pegs, disks, () => pegs[0])),
    h("h3", t("setUp.disks")),
    chooser(t("setUp.disks"), options, disks, (count) => updateLocal({ disks: count })),
    button(t("setUp.start"), () => beginTurn({ mode, disks }), { kind: "main", ...MOVES_ARM }),
  ];
}

/** Return the editor's data for starting from `stacks`, with the largest disk chosen. */
const newEdit = (stacks) => ({ stacks, chosen: countDisks(stacks) });

/** Return whether two arrangements have the same pegs and the same number of disks. */
const isSamePuzzle = (one, other) =>
  countDisks(one) === countDisks(other) && pegsOf(one).join() === pegsOf(other).join();

/** Return the editor for a challenge's goal. It starts afresh if staff change the puzzle. */
export function challengeScreen({ arrangement }) {
  const stillFits = isSamePuzzle(page.local.stacks, arrangement);
  const { stacks, chosen } = stillFits ? page.local : newEdit(arrangement);
  const pegs = pegsOf(stacks);
  const randomPeg = () => pegs[Math.floor(Math.random() * pegs.length)];
  const shuffle = () => updateLocal(newEdit(arrange(pegs, countDisks(stacks), randomPeg)));
  const start = () => beginTurn({ mode: "challenge", goal: stacks });
  return [
    heading(t("challenge")),
    messageLine(t("challenge.how", { disk: chosen })),
    arrangementEditor({ stacks, chosen }, updateLocal),
    h(
      "div.actions",
      button(t("challenge.shuffle"), shuffle, { symbol: "shuffle" }),
      button(t("challenge.start"), start, { kind: "main", ...MOVES_ARM }),
    ),
  ];
}
