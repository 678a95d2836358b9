// Which solid hides which. Sorting by distance fails for jaws round a disk or a disk on a plinth,
// so each pair is judged by a plane between the two: the one on the eye's side is in front.

import { bounds, dot, mean, subtract, unit } from "./vectors.js";

const TOUCHING_MM = 1e-6;

/** Return the solids in the order in which to paint them: each after all that it may hide. */
export function backToFront(solids, camera) {
  const nodes = solids.map((solid) => ({
    solid,
    centre: mean(solid.corners),
    box: bounds(solid.corners.map((corner) => camera.project(corner))),
    hides: [],
  }));
  nodes.sort((a, b) => dot(subtract(a.centre, b.centre), camera.back));
  nodes.forEach((a, index) => {
    for (const b of nodes.slice(index + 1)) {
      const front = overlap(a.box, b.box) ? nearer(a, b, camera.eye) : null;
      if (front === a) a.hides.push(b);
      if (front === b) b.hides.push(a);
    }
  });
  const visited = new Set();
  const order = [];
  const visit = (node) => {
    if (visited.has(node)) return;
    visited.add(node);
    node.hides.forEach(visit);
    order.push(node.solid);
  };
  nodes.forEach(visit);
  return order;
}

/** Say whether two rectangles on the screen overlap. */
function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** Return whichever of two nodes may hide the other from the eye, or null if neither can. */
function nearer(a, b, eye) {
  const axes = [...a.solid.axes, ...b.solid.axes];
  const [dx, dy] = subtract(a.centre, b.centre);
  if (Math.hypot(dx, dy) > 1) axes.push(unit([dx, dy, 0]));
  let best = { gap: -Infinity, front: null };
  for (const axis of axes) {
    const aSpan = span(a, axis);
    const bSpan = span(b, axis);
    const aIsUpper = aSpan.low - bSpan.high > bSpan.low - aSpan.high;
    const upper = aIsUpper ? aSpan : bSpan;
    const lower = aIsUpper ? bSpan : aSpan;
    const gap = upper.low - lower.high;
    const eyeAt = dot(eye, axis);
    if (lower.high < eyeAt && eyeAt < upper.low) return null; // The eye looks between the two.
    const front = eyeAt > (lower.high + upper.low) / 2 ? upper.node : lower.node;
    // If two parting planes disagree, no ray meets both solids.
    if (Math.min(gap, best.gap) > -TOUCHING_MM && front !== best.front) return null;
    // Solids that have run into each other are parted where they overlap least.
    if (gap > best.gap) best = { gap, front };
  }
  return best.front;
}

/** Return a node with the lowest and the highest position of its solid along an axis. */
function span(node, axis) {
  let low = Infinity;
  let high = -Infinity;
  for (const corner of node.solid.corners) {
    const position = dot(corner, axis);
    if (position < low) low = position;
    if (position > high) high = position;
  }
  return { node, low, high };
}
