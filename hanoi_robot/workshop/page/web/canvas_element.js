// The base of the page's elements that draw on a canvas.

/** An element that its `canvas` fills. A subclass has `draw`, which is called at each new size. */
export class CanvasElement extends HTMLElement {
  canvas = document.createElement("canvas");
  #observer = new ResizeObserver(() => this.draw());

  constructor() {
    super();
    this.canvas.style.cssText = "position: absolute; width: 100%; height: 100%";
    this.attachShadow({ mode: "open" }).append(this.canvas);
  }

  connectedCallback() {
    this.#observer.observe(this);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
  }
}
