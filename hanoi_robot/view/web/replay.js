// The replay page's controls.

import { css, diskColour, diskInk } from "./palette.js";
import { Recording } from "./recording.js";
import { Stage } from "./stage.js";

const LONGEST_STEP_S = 0.25; // A hidden tab gets no frames, and should go on from where it was.

const element = (id) => document.getElementById(id);
const run = new Recording(JSON.parse(element("recording").textContent));
const stage = new Stage(element("stage"), run.geometry);
let time = run.start;
let animation = null;

/** Return seconds as minutes and seconds, such as "1:05". */
const clock = (s) => `${Math.floor(s / 60)}:${String(Math.floor(s % 60)).padStart(2, "0")}`;
/** Return a count with its noun, such as "1 move" or "3 moves". */
const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;

/** Show the run at a time, which is kept within the recording. */
function seek(to) {
  time = Math.max(run.start, Math.min(run.end, to));
  stage.draw(run.sceneAt(time));
  element("scrubber").value = time;
  element("clock").textContent = `${clock(time)} / ${clock(run.end)}`;
  element("scrubber").ariaValueText = element("clock").textContent;
  showCaption(run.captionAt(time));
}

/** Show the count of moves, and the move in hand if there is one. */
function showCaption({ made, move }) {
  element("count").textContent = move
    ? `Move ${made + 1} of ${run.moves}`
    : `${made} of ${counted(run.moves, "move")} made`;
  element("disk").hidden = !move;
  if (move) {
    element("disk").textContent = move.disk;
    element("disk").style.background = css(diskColour(move.disk));
    element("disk").style.color = css(diskInk(move.disk));
  }
  element("words").textContent = move ? `from ${move.source} to ${move.target}` : idleWords(made);
}

/** Return the caption for when no move is in hand, and this many have been made. */
function idleWords(made) {
  if (made === run.moves) return run.solved ? "Done" : "Not solved";
  return time === run.end ? "Stopped" : "Ready";
}

/** Start or pause the playback. Starting at the end plays the run again. */
function setPlaying(playing) {
  cancelAnimationFrame(animation);
  element("play").classList.toggle("playing", playing);
  element("play").ariaLabel = playing ? "Pause" : "Play";
  if (playing && time === run.end) seek(run.start);
  let before = null;
  const advance = (now) => {
    const elapsed = (now - (before ?? now)) / 1000;
    seek(time + Math.min(LONGEST_STEP_S, elapsed) * element("speed").value);
    before = now;
    if (time < run.end) animation = requestAnimationFrame(advance);
    else setPlaying(false);
  };
  animation = playing ? requestAnimationFrame(advance) : null;
}

/** Pause, and show the run at a time. */
function stopAt(to) {
  setPlaying(false);
  seek(to);
}

/** Choose the next quicker speed for a `step` of 1, or the next slower for -1. */
function changeSpeed(step) {
  const { selectedIndex, length } = element("speed");
  element("speed").selectedIndex = Math.max(0, Math.min(length - 1, selectedIndex + step));
}

/** Fill in the page's title, the facts under its heading, and any fault. */
function describeRun() {
  const disks = counted(run.scenes[0].disks_mm.length, "disk");
  const facts = [run.rig, disks, `${clock(run.end)} simulated`];
  if (run.start >= 1) facts.push(`the first ${clock(run.start)} is left out`);
  element("facts").textContent = facts.join(" · ");
  document.title = `Tower of Hanoi replay: ${run.rig}, ${disks}`;
  if (!run.fault) return;
  const [name, message] = element("fault").children;
  name.textContent = `${run.fault.code} at ${clock(run.end)}`;
  message.textContent = run.fault.message;
  element("fault").hidden = false;
  element("moves").classList.add("faulted");
}

/** Set the scrubber's range, and draw a bar under it for each move, in its disk's colour. */
function drawTimeline() {
  Object.assign(element("scrubber"), { min: run.start, max: run.end });
  const percent = (seconds) => `${(100 * seconds) / (run.end - run.start)}%`;
  for (const { time_s, move } of run.captions.filter((each) => each.move)) {
    const bar = element("moves").appendChild(document.createElement("i"));
    Object.assign(bar.style, {
      left: percent(time_s - run.start),
      width: `max(1px, ${percent(run.nextMove(time_s) - time_s)} - 2px)`,
      background: css(diskColour(move.disk)),
    });
  }
}

const KEYS = {
  " ": () => setPlaying(animation === null),
  ArrowLeft: () => seek(run.previousMove(time)),
  ArrowRight: () => seek(run.nextMove(time)),
  ",": () => stopAt(run.keyframeAfter(time, -1)),
  ".": () => stopAt(run.keyframeAfter(time, 1)),
  Home: () => seek(run.start),
  End: () => stopAt(run.end),
  "-": () => changeSpeed(-1),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
};

// A key means the same wherever the focus is, so Enter is the one that presses a button.
addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
element("play").onclick = KEYS[" "];
element("previous").onclick = KEYS.ArrowLeft;
element("next").onclick = KEYS.ArrowRight;
element("fault").onclick = KEYS.End;
element("scrubber").oninput = (event) => stopAt(event.target.valueAsNumber);

describeRun();
drawTimeline();
seek(run.start);
setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
