// A peg. A disk and the peg through it each hide a part of the other, so the peg is cut at the
// faces of its disks, and each disk paints the piece in its own hole.

import { BRASS } from "./palette.js";
import { cylinder } from "./solids.js";
import { UP } from "./vectors.js";

const LEAST_PIECE_MM = 0.5;
const TIP_SHARE = 0.2; // A pointed peg is drawn blunt, with this share of its width at the tip.

/** Return the pieces of a peg, between and within the disks that are at these places. */
export function pegSolids(peg, { disks }, places) {
  const threaded = places
    .filter(([x, y]) => Math.hypot(x - peg.x_mm, y - peg.y_mm) < disks.hole_mm / 2)
    .filter(([, , z]) => z < peg.top_mm)
    .sort((a, b) => a[2] - b[2]);
  const pieces = [];
  let bareFrom = peg.bottom_mm;
  for (const place of threaded) {
    const underside = place[2];
    if (underside > bareFrom + LEAST_PIECE_MM) pieces.push(pegPiece(peg, bareFrom, underside));
    bareFrom = Math.min(underside + disks.thickness_mm, peg.top_mm);
    pieces.push({ ...pegPiece(peg, underside, bareFrom), inDisk: place });
  }
  if (peg.top_mm > bareFrom) pieces.push(pegPiece(peg, bareFrom, peg.top_mm));
  return pieces;
}

/** Return the part of a peg between two heights, as one solid. */
function pegPiece({ x_mm, y_mm, top_mm, diameter_mm, taper_mm }, from, to) {
  const shoulder = top_mm - taper_mm;
  const radiusAt = (z) => {
    if (z <= shoulder) return diameter_mm / 2;
    return (diameter_mm / 2) * (TIP_SHARE + ((1 - TIP_SHARE) * (top_mm - z)) / taper_mm);
  };
  const section = (bottom, top) =>
    cylinder(BRASS, [x_mm, y_mm, bottom], radiusAt(bottom), top - bottom, {
      topRadius: radiusAt(top),
      covered: top < top_mm,
    });
  const sections =
    from < shoulder && shoulder < to
      ? [section(from, shoulder), section(shoulder, to)]
      : [section(from, to)];
  return {
    corners: sections.flatMap((each) => each.corners),
    axes: [UP],
    paint: (pen, camera) => sections.forEach((each) => each.paint(pen, camera)),
  };
}
