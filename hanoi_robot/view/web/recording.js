// A recorded run, as view/replay.py packs it, looked up by time.

import { blend } from "./stage.js";

const JUST_BEGUN_S = 0.4;

/** Return the index of the last of the rising `times` that is not after `time`. */
function indexAt(times, time) {
  let low = 0;
  let high = times.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A run's scenes and captions. It also has every key of the JSON that it is made from. */
export class Recording {
  constructor(data) {
    Object.assign(this, data);
    this.start = this.times_s[0];
    this.end = this.times_s.at(-1);
    this.captionTimes = this.captions.map((caption) => caption.time_s);
    let disks = [];
    this.scenes = this.disk_changes.map((changes, index) => {
      if (changes.length) disks = [...disks];
      for (const [disk, ...place] of changes) disks[disk] = place;
      return { joints_mm: this.joints_mm[index], grip_mm: this.grips_mm[index], disks_mm: disks };
    });
    this.scenes.at(-1).fault_mm = this.fault?.at_mm;
  }

  /** Return the scene at any time, blended from the two keyframes round it. */
  sceneAt(time) {
    const index = indexAt(this.times_s, time);
    const [from, to] = this.times_s.slice(index, index + 2);
    const mishaps_mm = this.incidentsAt(time).flatMap((incident) => incident.rings_mm);
    const scene = { ...this.scenes[index], mishaps_mm };
    if (to === undefined) return scene;
    return blend(scene, this.scenes[index + 1], (time - from) / (to - from));
  }

  /** Return the incidents that are told at a time, the oldest first. */
  incidentsAt(time) {
    const isTold = ({ time_s, until_s }) => time_s <= time && time < (until_s ?? Infinity);
    return this.incidents.filter(isTold);
  }

  /** Return the time of the next incident, or after the last that of the first. */
  nextIncident(time) {
    return (this.incidents.find((incident) => incident.time_s > time) ?? this.incidents[0]).time_s;
  }

  /** Return the caption for a time. */
  captionAt(time) {
    return this.captions[indexAt(this.captionTimes, time)];
  }

  /** Return the time of the keyframe that is `step` on from this time, if there is one. */
  keyframeAfter(time, step) {
    return this.times_s[indexAt(this.times_s, time) + step] ?? time;
  }

  /** Return the time at which the next move starts, or else the end. */
  nextMove(time) {
    return this.captionTimes.find((start) => start > time) ?? this.end;
  }

  /** Return the start of the move in hand, or of the one before if this has only just begun. */
  previousMove(time) {
    return this.captionTimes.findLast((start) => start < time - JUST_BEGUN_S) ?? this.start;
  }
}
