// Lucas's puzzle: its legend, why the moves double, and how long this arm would need.

import { arrange, board, pegsOf } from "../board.js";
import { YEAR_S, formatDuration, formatNumber, t } from "../i18n.js";
import { page, updateLocal } from "../store.js";
import { REPEATABLE, button, chooser, heading, range, statistic } from "../widgets.js";
import { h } from "/web/dom.js";

const LEGEND_DISKS = 64;
const GOLDEN_DISKS_DRAWN = 12;
const EXAMPLE_DISKS = 4;
const COUNTS_SHOWN = 5;
const UNIVERSE_AGE_S = 13.8e9 * YEAR_S;
const CHAPTERS = { legend: legendChapter, doubling: doublingChapter, eternity: eternityChapter };

/**
 * Return, as a BigInt, the moves that a tower takes by Frame and Stewart's count.
 * Each disk adds a power of two, and more pegs repeat each power.
 */
function movesFor(disks, pegs = 3) {
  let moves = 0n;
  let disksLeft = disks;
  let repeats = 1;
  for (let power = 0; disksLeft > 0; power++) {
    moves += BigInt(Math.min(repeats, disksLeft)) << BigInt(power);
    disksLeft -= repeats;
    repeats = (repeats * (power + pegs - 2)) / (power + 1);
  }
  return moves;
}

/** Return the story's screen: a row of chapters, and the chosen one. */
export function storyScreen(state) {
  const { chapter = "legend" } = page.local;
  const chapters = Object.keys(CHAPTERS).map((name) => [name, t(`story.${name}`)]);
  return [
    heading(t("story")),
    chooser(t("story"), chapters, chapter, (name) => updateLocal({ chapter: name })),
    h("article", { key: chapter }, CHAPTERS[chapter](pegsOf(state.arrangement).length, state)),
  ];
}

/** Return the chapter that tells the legend, under a picture of a golden tower. */
function legendChapter() {
  const tower = range(1, GOLDEN_DISKS_DRAWN).map((disk) => h("i", { "--disk": disk }));
  return [
    h("div.golden", { "aria-hidden": "true" }, tower),
    ["toy", "temple", "end"].map((part) => h("p", t(`legend.${part}`))),
  ];
}

/** Return the chapter that shows the recursion's three steps, and how the moves double. */
function doublingChapter(pegCount) {
  return [
    h(
      "ol.steps",
      recursionStep("aside", "A", "B"),
      recursionStep("across", "C", "B"),
      recursionStep("back", "C", "C"),
    ),
    h("p", t("doubling.rule")),
    moveCounts(3),
    h("p", t("doubling.formula"), " ", h("b.formula", "2", h("sup", h("i", "n")), " − 1")),
    pegCount > 3 && [h("p", t("doubling.more", { count: pegCount })), moveCounts(pegCount)],
  ];
}

/** Return a captioned picture with the largest disk on one peg, and all the others on one peg. */
function recursionStep(name, largestPeg, othersPeg) {
  const pegFor = (disk) => (disk === EXAMPLE_DISKS ? largestPeg : othersPeg);
  return h("li", board(arrange(["A", "B", "C"], EXAMPLE_DISKS, pegFor)), t(`doubling.${name}`));
}

/** Return a row that gives the moves for towers of one disk, two disks, and so on. */
function moveCounts(pegCount) {
  const entry = (count) =>
    statistic(formatNumber(movesFor(count, pegCount)), t("disks", { count }));
  return h("div.score", range(1, COUNTS_SHOWN).map(entry));
}

/** Return the chapter that works out how long this arm would take for up to 64 disks. */
function eternityChapter(pegCount, { seconds_per_move }) {
  const { disks = LEGEND_DISKS } = page.local;
  const moves = movesFor(disks, pegCount);
  const seconds = Number(moves) * seconds_per_move;
  const universeAges = Math.round(seconds / UNIVERSE_AGE_S);
  const pace = formatNumber(seconds_per_move, { maximumFractionDigits: 1 });
  return [
    h("p", t("eternity.pace", { seconds: pace })),
    h("h3", t("disks", { count: disks })),
    diskSlider(disks),
    statistic(formatNumber(moves), t("eternity.moves", { count: moves })),
    statistic(formatDuration(seconds), t("eternity.time")),
    universeAges >= 2 && h("p", t("eternity.universe", { count: universeAges })),
    pegCount > 3 && h("p", t("eternity.pegs", { count: pegCount, moves: movesFor(disks) })),
  ];
}

/** Return a slider for the number of disks, between a minus and a plus button. */
function diskSlider(disks) {
  const stepTo = (count, symbol, label) =>
    button(symbol, () => updateLocal({ disks: count }), {
      enabled: count >= 1 && count <= LEGEND_DISKS,
      "aria-label": label,
      ...REPEATABLE,
    });
  const slider = h("input", {
    type: "range",
    min: 1,
    max: LEGEND_DISKS,
    ".value": disks,
    "aria-label": t("setUp.disks"),
    oninput: (event) => updateLocal({ disks: event.target.valueAsNumber }),
  });
  const fewer = stepTo(disks - 1, "−", t("fewer"));
  const more = stepTo(disks + 1, "+", t("more"));
  return h("div.slider", fewer, slider, more);
}
