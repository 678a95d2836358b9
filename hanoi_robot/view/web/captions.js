// The words for a replay's story. view/story.py says what its activities and results mean.

const ACTIVITIES = {
  ready: "Ready",
  turning_back: "Turning back",
  parking: "Parking",
  checking_drift: "Checking the arm for drift",
};
const RESULTS = {
  unfinished: "cut short",
  unconfirmed: "not confirmed",
  missed: "missed",
  failed: "went wrong",
};
const MISHAPS = ["missed", "moved", "fault"];

/** Return a count with its noun, such as "1 move" or "3 moves". */
export const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;

/** Return whether an incident is something that went wrong. */
export const isMishap = (incident) => MISHAPS.includes(incident.kind);

/** Return a caption's `count` and `words`, and for a move its `disk` and any bad `result`. */
export function captionWords(run, caption, isAtEnd) {
  const { activity, made, move, result } = caption;
  const total = caption.total ?? run.moves;
  if (activity === "moving") {
    return {
      count: `Move ${made + 1} of ${total}`,
      disk: move.disk,
      words: `from ${move.source} to ${move.target}`,
      result: RESULTS[result],
    };
  }
  const count = `${made} of ${counted(total, "move")} made`;
  if (activity === "reaching") {
    return { count, words: `Reaching for disk ${move.disk} on ${move.source}` };
  }
  if (!isAtEnd) return { count, words: ACTIVITIES[activity] };
  if (run.solved) return { count, words: "Done" };
  return { count, words: run.fault || made < total ? "Stopped" : run.shortfall || "Not solved" };
}

/** Return a sentence on what the timeline has marked. */
export function incidentSummary({ incidents }) {
  const mishaps = incidents.filter(isMishap).length;
  const notes = incidents.length - mishaps;
  const counts = [mishaps && counted(mishaps, "mishap"), notes && counted(notes, "note")];
  return `The timeline marks ${counts.filter(Boolean).join(" and ")}.`;
}
