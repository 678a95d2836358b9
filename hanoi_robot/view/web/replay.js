// The replay page's controls.

import { captionWords, counted, incidentSummary, isMishap } from "./captions.js";
import { css, diskColour, diskInk } from "./palette.js";
import { Recording } from "./recording.js";
import { Stage } from "./stage.js";

const LONGEST_STEP_S = 0.25; // A hidden tab gets no frames, and should go on from where it was.

const element = (id) => document.getElementById(id);
const run = new Recording(JSON.parse(element("recording").textContent));
const stage = new Stage(element("stage"), run.geometry);
let time = run.start;
let animation = null;
let shownIncidents = null;

/** Return seconds as minutes and seconds, such as "1:05". */
const clock = (s) => `${Math.floor(s / 60)}:${String(Math.floor(s % 60)).padStart(2, "0")}`;

/** Show the run at a time, which is kept within the recording. */
function seek(to) {
  time = Math.max(run.start, Math.min(run.end, to));
  stage.draw(run.sceneAt(time));
  element("scrubber").value = time;
  element("clock").textContent = `${clock(time)} / ${clock(run.end)}`;
  element("scrubber").ariaValueText = element("clock").textContent;
  showCaption(run.captionAt(time));
  showIncidents(run.incidentsAt(time));
}

/** Show the count of moves, and what the arm is doing. */
function showCaption(caption) {
  const { count, disk, words, result } = captionWords(run, caption, time === run.end);
  element("count").textContent = count;
  element("words").textContent = words;
  element("result").textContent = result ?? "";
  element("disk").textContent = disk ?? "";
  element("disk").hidden = !disk;
  if (!disk) return;
  element("disk").style.background = css(diskColour(disk));
  element("disk").style.color = css(diskInk(disk));
}

/** Tell of these incidents, or with none say what the timeline has marked. */
function showIncidents(incidents) {
  const text = incidents.map((incident) => incident.text).join(" ") || incidentSummary(run);
  if (text === shownIncidents) return;
  shownIncidents = text;
  writeUnbroken(element("incident"), text);
  element("incident").classList.toggle("mishap", incidents.some(isMishap));
}

/** Fill an element with text, whose lines may end only at a space or at a path's slash. */
function writeUnbroken(parent, text) {
  const pieces = text.replaceAll("`", "").split(/( )|(?<=\S[/\\])/);
  const unbroken = (word) => Object.assign(document.createElement("span"), { textContent: word });
  const nodes = pieces
    .filter(Boolean)
    .flatMap((piece) => (piece === " " ? piece : [unbroken(piece), document.createElement("wbr")]));
  parent.replaceChildren(...nodes);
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
  const facts = [run.rig, disks, `${clock(run.end)} ${run.simulated ? "simulated" : "as intended"}`];
  if (run.start >= 1) facts.push(`the first ${clock(run.start)} is left out`);
  element("facts").textContent = facts.join(" · ");
  document.title = `Tower of Hanoi replay: ${run.rig}, ${disks}`;
  element("incident").hidden = !run.incidents.length;
  if (!run.fault) return;
  const [name, message] = element("fault").children;
  name.textContent = `${run.fault.code} at ${clock(run.end)}`;
  writeUnbroken(message, run.fault.message);
  element("fault").hidden = false;
  element("moves").classList.add("faulted");
}

/** Set the scrubber's range. Draw a bar under it for each move, and a mark for each incident. */
function drawTimeline() {
  Object.assign(element("scrubber"), { min: run.start, max: run.end });
  const percent = (seconds) => `${(100 * seconds) / (run.end - run.start)}%`;
  for (const { time_s, move, result } of run.captions.filter((each) => each.result)) {
    const from = Math.max(time_s, run.start);
    const bar = element("moves").appendChild(document.createElement("i"));
    bar.dataset.result = result;
    Object.assign(bar.style, {
      left: percent(from - run.start),
      width: `max(1px, ${percent(run.nextMove(from) - from)} - 2px)`,
      color: css(diskColour(move.disk)),
    });
  }
  for (const incident of run.incidents) {
    const mark = element("marks").appendChild(document.createElement("i"));
    mark.classList.toggle("mishap", isMishap(incident));
    mark.style.left = percent(incident.time_s - run.start);
  }
}

/** Pause at the next incident, if the run has any. */
function goToNextIncident() {
  if (run.incidents.length) stopAt(run.nextIncident(time));
}

const KEYS = {
  " ": () => setPlaying(animation === null),
  ArrowLeft: () => seek(run.previousMove(time)),
  ArrowRight: () => seek(run.nextMove(time)),
  ",": () => stopAt(run.keyframeAfter(time, -1)),
  ".": () => stopAt(run.keyframeAfter(time, 1)),
  m: goToNextIncident,
  M: goToNextIncident,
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
element("incident").onclick = goToNextIncident;
element("scrubber").oninput = (event) => stopAt(event.target.valueAsNumber);

describeRun();
drawTimeline();
seek(run.start);
setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
