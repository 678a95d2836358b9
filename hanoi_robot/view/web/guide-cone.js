// The cone on a plinth or on a disk, which fits the hollow under the next disk.

import { STEEL, WOOD, diskColour } from "./palette.js";
import { cylinder } from "./solids.js";

const LEAST_HEIGHT_MM = 0.3;
const WASHER_HOLE = 0.44; // As a share of the washer's width.

/** Return what shows of a cone below any disk that covers it. `cone.disk` is the one it is on. */
export function coneSolids(cone, { disks, washer_mm }, places) {
  const { x_mm, y_mm, bottom_mm, taper_mm, diameter_mm, tip_diameter_mm } = cone;
  const headrooms = places
    .filter(([x, y]) => Math.hypot(x - x_mm, y - y_mm) < diameter_mm / 2)
    .map(([, , z]) => z - bottom_mm)
    .filter((headroom) => headroom > -disks.thickness_mm / 2);
  const height = Math.min(taper_mm, ...headrooms);
  if (height < LEAST_HEIGHT_MM) return [];

  const colour = cone.disk ? diskColour(cone.disk) : WOOD;
  const topRadius = (diameter_mm + ((tip_diameter_mm - diameter_mm) * height) / taper_mm) / 2;
  const solid = cylinder(colour, [x_mm, y_mm, bottom_mm], diameter_mm / 2, height, { topRadius });
  const showsWasher = cone.disk && washer_mm > 0 && height === taper_mm;
  if (!showsWasher) return [solid];

  const holeRadius = (WASHER_HOLE * washer_mm) / 2;
  const washer = cylinder(STEEL, [x_mm, y_mm, cone.top_mm], washer_mm / 2, 0, { holeRadius });
  function paint(pen, camera) {
    solid.paint(pen, camera);
    washer.paint(pen, camera);
  }
  return [{ ...solid, paint }];
}
