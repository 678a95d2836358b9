// A simulator's disks, for a finger to move where a hand would move real ones.

import { countDisks, diskPlacer, nextDisk } from "./board.js";
import { t } from "./i18n.js";
import { page, updateLocal } from "./store.js";

/** Return the number of disks on the state's `simulated_table`, whether on a peg or not. */
const countAll = ({ stacks, loose }) => countDisks(stacks) + loose.length;

/** Return the disk that the next tap moves: the chosen one, a loose one, or else the largest. */
const fingeredDisk = (table) => page.local.fingered ?? table.loose.at(-1) ?? countAll(table);

/** Return sentences that name any loose disks, and then give the instruction with this key. */
export function describeSimulatedTable(table, key) {
  const notes = table.loose.map((disk) => t("simulated.loose", { disk }));
  return [...notes, t(key, { disk: fingeredDisk(table) })].join(" ");
}

/** Return the table as it truly is. A tap on a peg calls `putDisk({disk, to})`. */
export function simulatedTable(table, putDisk) {
  const count = countAll(table);
  const disk = fingeredDisk(table);
  const onChoose = (fingered) => updateLocal({ fingered });
  const onPeg = (to) => {
    onChoose(nextDisk(disk, count));
    putDisk({ disk, to });
  };
  return diskPlacer(table.stacks, { count, chosen: disk, onChoose, onPeg });
}
