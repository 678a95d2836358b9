// A choice among large cards, each with a picture and a line of text.

import { h } from "../../web/dom.js";
import { armSketch } from "../arm_sketch.js";
import { button } from "../buttons.js";
import { icon } from "../icons.js";
import { page } from "../link.js";

/** Return one card, which is the screen's button of that name. */
function card({ button: name, text, picture, icon: iconName }, chosen) {
  const { label } = page.screen.buttons[name];
  const art = picture ? armSketch(picture, []) : icon(iconName);
  return button(
    name,
    { class: "card", "aria-current": name === chosen && "true" },
    h("span.card-art", art),
    h("span.card-words", h("b", label), text ? h("span", text) : null),
  );
}

export const cardsView = {
  main({ cards, chosen }) {
    const props = { "data-has-pictures": Boolean(cards[0]?.picture) && "yes" };
    return h(
      "div.cards",
      props,
      cards.map((each) => card(each, chosen)),
    );
  },
};
