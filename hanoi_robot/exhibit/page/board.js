// The puzzle seen from the front: a picture, a game board, or an editor of arrangements.
// `stacks` maps each peg's name to its disks, bottom to top. Disk 1 is the smallest.

import { formatList, t } from "./i18n.js";
import { REPEATABLE, button, icon, paintOf, range } from "./widgets.js";
import { h } from "/web/dom.js";

/** JSON objects put keys that look like numbers in order, so the pegs' order comes from the rig. */
let pegOrder = [];

/** Set the order in which pegs are drawn, from left to right. */
export function setPegOrder(names) {
  pegOrder = names;
}

/** Return the names of the pegs, from left to right. */
export const pegsOf = (stacks) =>
  Object.keys(stacks).sort((a, b) => pegOrder.indexOf(a) - pegOrder.indexOf(b));

/** Return the number of disks on all the pegs. */
export const countDisks = (stacks) => Object.values(stacks).flat().length;

/** Return the name of the peg that a disk is on. */
export const pegOf = (stacks, disk) =>
  Object.keys(stacks).find((peg) => stacks[peg].includes(disk));

/** Return the stacks that have each of `count` disks on `pegFor(disk)`, asked once a disk. */
export function arrange(pegs, count, pegFor) {
  const stacks = Object.fromEntries(pegs.map((peg) => [peg, []]));
  for (const disk of range(1, count)) stacks[pegFor(disk)].unshift(disk);
  return stacks;
}

/** Return a sentence for a screen reader that says which disks are on a peg. */
function describePeg(stacks, peg) {
  const disks = stacks[peg].map(String);
  const slots = { peg, count: disks.length, disks: formatList(disks) };
  return t(disks.length ? "board.peg" : "board.empty", slots);
}

/** Return sentences for a screen reader that say which disks are on every peg. */
export const describeStacks = (stacks) =>
  pegsOf(stacks)
    .map((peg) => describePeg(stacks, peg))
    .join(" ");

/**
 * Return a drawing of the pegs and disks. With `onPeg` the pegs are buttons.
 * `lifted` and `marked` are disks to highlight, `goal` is a peg to flag, and `litPeg` one to light.
 * Give the `count` of all disks if some may be on no peg.
 */
export function board(stacks, options = {}) {
  const { onPeg, lifted, marked, goal, litPeg, count = countDisks(stacks) } = options;
  const pegs = pegsOf(stacks);

  /** Return a peg with its name, as a button if the board takes taps. */
  function peg(name) {
    const parts = [h("i.pole"), h("span.name", name, name === goal && icon("flag"))];
    if (!onPeg) return h("div.peg", parts);
    const props = {
      type: "button",
      onclick: () => onPeg(name),
      "aria-label": describePeg(stacks, name),
      "data-peg": name,
      "data-hint": name === litPeg,
      ...REPEATABLE,
    };
    return h("button.peg", props, parts);
  }

  /** Return a disk, with the style variables by which board.css sizes and places it. */
  function disk(number) {
    const itsPeg = pegOf(stacks, number);
    if (itsPeg === undefined) return null;
    const props = {
      ...paintOf(number),
      "--size": count > 1 ? (number - 1) / (count - 1) : 0.5,
      "--peg": pegs.indexOf(itsPeg),
      "--level": number === lifted ? count + 1 : stacks[itsPeg].indexOf(number),
      "data-marked": number === marked || number === lifted,
      "aria-hidden": "true",
    };
    return h("div.disk", props, number);
  }

  const role = onPeg ? { role: "group" } : { role: "img", "aria-label": describeStacks(stacks) };
  const props = { "--pegs": pegs.length, "--disks": count, ...role };
  return h("div.board", props, pegs.map(peg), range(1, count).map(disk));
}

/** Return the disk to place after this one: the next smaller, or after disk 1 the largest. */
export const nextDisk = (disk, count) => (disk > 1 ? disk - 1 : count);

/** Return a row of `count` disks to choose from, above a board whose pegs take the `chosen` one. */
export function diskPlacer(stacks, { count, chosen, onChoose, onPeg }) {
  const diskButton = (disk) =>
    button(disk, () => onChoose(disk), {
      kind: "disk",
      ...paintOf(disk),
      "aria-label": t("editor.disk", { disk }),
      "aria-pressed": String(disk === chosen),
    });
  return [
    h("div.disks", { role: "group" }, range(1, count).reverse().map(diskButton)),
    board(stacks, { onPeg, marked: chosen, count }),
  ];
}

/**
 * Return an editor of arrangements, which calls `onEdit({stacks, chosen})` after each tap.
 * A tap on a peg puts the `chosen` disk there and chooses the next one. A disk slips in by its
 * size, so whatever is built is legal.
 */
export function arrangementEditor({ stacks, chosen }, onEdit) {
  const count = countDisks(stacks);
  const onChoose = (disk) => onEdit({ stacks, chosen: disk });
  const onPeg = (peg) => {
    const pegFor = (disk) => (disk === chosen ? peg : pegOf(stacks, disk));
    onEdit({ stacks: arrange(pegsOf(stacks), count, pegFor), chosen: nextDisk(chosen, count) });
  };
  return diskPlacer(stacks, { count, chosen, onChoose, onPeg });
}
