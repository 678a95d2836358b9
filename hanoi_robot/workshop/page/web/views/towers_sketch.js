// A flat sketch of how the disks are to be stacked.

import { h } from "../../web/dom.js";

const PEG_SPACING = 110;
const DISK_HEIGHT = 18;

/** Return the sketch. `stacks` lists each peg's name with its disks, from the bottom up. */
export function towersSketch({ stacks, peg_height_in_disks }) {
  const count = stacks.flatMap(([, stack]) => stack).length;
  const floor = DISK_HEIGHT * count + 26;
  const pegHeight = Math.min(peg_height_in_disks * DISK_HEIGHT, floor - 12);
  const shapes = stacks.flatMap(([name, stack], index) => {
    const x = PEG_SPACING * (index + 0.5);
    const disks = stack.flatMap((disk, level) => {
      const width = 24 + (76 * disk) / count;
      const y = floor - DISK_HEIGHT * (level + 1);
      return [
        h("rect", { x: x - width / 2, y, width, height: DISK_HEIGHT, rx: 7 }),
        h("text", { x, y: y + 14 }, disk),
      ];
    });
    return [
      h("rect.peg", { x: x - 3, y: floor - pegHeight, width: 6, height: pegHeight }),
      h("rect.peg", { x: x - 52, y: floor, width: 104, height: 5 }),
      h("text.name", { x, y: floor + 25 }, name),
      ...disks,
    ];
  });
  const props = {
    role: "img",
    viewBox: `0 0 ${PEG_SPACING * stacks.length} ${floor + 36}`,
    "aria-label": stacks.map(([name, stack]) => `${name}: ${stack}`).join("; "),
  };
  return h("svg.towers", props, shapes);
}
