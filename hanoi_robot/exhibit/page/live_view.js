// The live picture of the arm, and the caption under it that says what the arm is doing and why.

import { request } from "./api.js";
import { describeActivity } from "./arm_sentences.js";
import { setPegOrder } from "./board.js";
import { t } from "./i18n.js";
import { update } from "./store.js";
import { paintOf } from "./widgets.js";
import { Stage } from "/view/stage.js";
import { h } from "/web/dom.js";

/** Draws the stream's scenes on a canvas. */
export class LiveView {
  #stage = null;
  #boot = null;
  #scene = null;
  #frame = null;

  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Fetch the rig's shapes if `boot` is new, since a restarted server may have another rig. */
  async loadRig(boot) {
    if (boot === this.#boot) return;
    this.#boot = boot;
    this.#stage?.close();
    this.#stage = null;
    const geometry = await request("GET", "/rig").catch(() => null);
    if (!geometry) this.#boot = null; // The next state tries again.
    if (boot !== this.#boot) return;
    setPegOrder(geometry.pegs.map((peg) => peg.name));
    this.#stage = new Stage(this.canvas, geometry);
    this.show(this.#scene);
    update({}); // The boards take their pegs' order and their disks' colours from the rig.
  }

  /** Draw a scene at the next animation frame. Any that come faster than that are skipped. */
  show(scene) {
    this.#scene = scene;
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      if (this.#scene) this.#stage?.draw(this.#scene);
    });
  }
}

/** Return the caption under the picture: the move, the progress and the reason. */
export function caption(state) {
  const { move, moves_made: made, moves_total: total } = state;
  const count = Math.min(total, move ? made + 1 : made);
  const chip = move && h("span.chip", paintOf(move.disk), move.disk);
  return [
    h(
      "p.move",
      count > 0 && h("span.count", t("caption.count", { count, total })),
      move && h("span.route", chip, t("caption.route", move)),
      state.simulated && h("span.simulated", t("caption.simulated")),
    ),
    h("div.progress", { "--share": total ? made / total : 0, "data-idle": !total }),
    h("p.why", describeActivity(state)),
  ];
}
