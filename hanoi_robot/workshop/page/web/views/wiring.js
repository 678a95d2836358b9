// The wiring diagram, with the supply that the arm needs and what to beware of.

import { h } from "../../web/dom.js";
import { wiringDiagram } from "../wiring_diagram.js";

const LEGEND = {
  signal: "Signal: a servo's orange, yellow or white wire",
  plus: "Supply +: its red wire",
  ground: "Ground: its brown or black wire",
};

export const wiringView = {
  main: (data) => h("div.diagram", wiringDiagram(data)),
  side: ({ cautions, look, outputs, host_wires }) => [
    look !== "bus" &&
      h(
        "ul.legend",
        Object.entries(LEGEND).map(([wire, text]) => h("li", { "data-wire": wire }, text)),
        h("li", "Wires join only at a dot."),
        outputs.some(({ switches }) => switches) &&
          h("li", "The diode's band goes to +. The MOSFET is an N-channel, logic-level one."),
        (outputs[0].pin.includes("(") || host_wires.length > 0) &&
          h(
            "li",
            "The drawing does not show where the pins are. A number in brackets is the pin's " +
              "place on the header, counted from pin 1: check it against the board's own pinout.",
          ),
      ),
    h(
      "ul.cautions",
      cautions.map((caution) => h("li", caution)),
    ),
  ],
};
