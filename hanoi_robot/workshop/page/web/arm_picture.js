// <arm-picture>: a canvas that draws a rig in 3D, or a close view of it.

import { Stage } from "../view/stage.js";
import { h } from "../web/dom.js";
import { CanvasElement } from "./canvas_element.js";
import { drawCloseUp } from "./close_up.js";

/** Return a picture of a scene. The geometry and the scene are as `Stage` takes them. */
export function armPicture(geometry, scene, label, closeUp = null) {
  const props = { role: "img", "aria-label": label, ".picture": { geometry, scene, closeUp } };
  return h("arm-picture", props);
}

class ArmPicture extends CanvasElement {
  #picture = {};
  #stage = null;
  #stageKey = null;

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#closeStage();
  }

  set picture(next) {
    const isSame = Object.keys(next).every((part) => next[part] === this.#picture[part]);
    this.#picture = next;
    if (!isSame) this.draw();
  }

  draw() {
    const { geometry, scene, closeUp } = this.#picture;
    if (!geometry || !this.clientWidth || !this.clientHeight) return;
    if (closeUp) {
      this.#closeStage();
      drawCloseUp(this.canvas, geometry, scene, closeUp);
      return;
    }
    const key = JSON.stringify(geometry);
    if (key !== this.#stageKey) {
      this.#closeStage();
      this.#stage = new Stage(this.canvas, geometry);
      this.#stageKey = key;
    }
    this.#stage.draw(scene);
  }

  #closeStage() {
    this.#stage?.close();
    this.#stageKey = null;
  }
}

customElements.define("arm-picture", ArmPicture);
