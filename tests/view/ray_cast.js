// An independent judge of the painting order: it shoots rays from the eye into the solids.
// Returns how many rays hit something, and for how many the last solid painted is not the nearest.

async (times) => {
  const [{ Recording }, { Stage }, { backToFront }, { armSolids }, puzzle, v] = await Promise.all(
    ["recording", "stage", "order", "arm", "puzzle", "vectors"].map((name) => import(`${name}.js`)),
  );
  const run = new Recording(JSON.parse(document.getElementById("recording").textContent));
  const { camera } = new Stage(document.createElement("canvas"), run.geometry);

  // A solid's corners are a lower ring and an upper one; a peg with its cone has two more between.
  function planes({ corners, axes }) {
    const count = axes.length === 1 ? 16 : corners.length / 2;
    const [low, high, centre] = [corners.slice(0, count), corners.slice(-count), v.mean(corners)];
    const sides = low.map((corner, at) => [corner, low[(at + 1) % count], high[at]]);
    return [low, high, ...sides].map(([a, b, c]) => {
      const normal = v.unit(v.cross(v.subtract(b, a), v.subtract(c, a)));
      const outward = v.scale(normal, Math.sign(v.dot(normal, v.subtract(a, centre))));
      return [outward, v.dot(outward, v.subtract(a, camera.eye))];
    });
  }

  function distance(walls, ray) {
    let [near, far] = [0, Infinity];
    for (const [normal, offset] of walls) {
      const slope = v.dot(normal, ray);
      if (slope < 0) near = Math.max(near, offset / slope);
      else far = Math.min(far, offset / slope);
      if (near > far) return Infinity;
    }
    return near;
  }

  const tally = { hits: 0, wrong: 0, wrongByDepth: 0 };
  const { left, right, top, bottom } = camera.subject;
  for (const share of times) {
    const scene = run.sceneAt(share * run.end);
    const solids = backToFront(
      [
        ...puzzle.blocks(run.geometry),
        ...puzzle.towers(run.geometry, scene.disks_mm),
        ...armSolids(run.geometry, scene),
      ],
      camera,
    ).map((solid) => ({
      walls: planes(solid),
      box: v.bounds(solid.corners.map((corner) => camera.project(corner))),
      nearness: v.dot(v.mean(solid.corners), camera.back),
    }));
    for (let x = left; x < right; x += (right - left) / 70) {
      for (let y = top; y < bottom; y += (bottom - top) / 70) {
        const aside = v.subtract(v.scale(camera.right, x), v.scale(camera.up, y));
        const ray = v.subtract(aside, camera.back);
        const hits = solids
          .filter(({ box }) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom)
          .map(({ walls, nearness }) => ({ nearness, mm: distance(walls, ray) }))
          .filter((hit) => hit.mm < Infinity);
        if (!hits.length) continue;
        const hidden = (hit) => hit.mm > Math.min(...hits.map(({ mm }) => mm)) + 1;
        tally.hits += 1;
        tally.wrong += hidden(hits.at(-1));
        tally.wrongByDepth += hidden(hits.toSorted((a, b) => a.nearness - b.nearness).at(-1));
      }
    }
  }
  return tally;
};
