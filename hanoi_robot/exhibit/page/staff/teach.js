// The part of the staff's Arm tab that leads to the page on which a peg or a servo is taught again.

import { t, textOr } from "../i18n.js";
import { page, updateLocal } from "../store.js";
import { MOVES_ARM, button } from "../widgets.js";
import { sendAsStaff } from "./session.js";
import { h } from "/web/dom.js";

const keepOpen = (isTeachOpen) => updateLocal({ isTeachOpen });

/** Return a button for each peg and servo. They work once the arm is parked. */
export function teachOffer({ teachable, actions }) {
  if (!teachable) return null;
  const enabled = actions.includes("teach");
  const offer = (label, part) => button(label, () => teach(part), { enabled, ...MOVES_ARM });
  const pegs = teachable.pegs.map((peg) => offer(t("teach.peg", { peg }), { peg }));
  const servos = teachable.servos.map((servo) =>
    offer(t("teach.servo", { servo: textOr(`joint.${servo}`, servo) }), { servo }),
  );
  return h(
    "details.teach",
    // It stays open while the steps above it come and go.
    { open: page.local.isTeachOpen, ontoggle: (event) => keepOpen(event.target.open) },
    h("summary", t("teach.title")),
    h("p", t(enabled ? "teach.how" : "teach.parkFirst")),
    h("div.actions", pegs),
    h("div.actions", servos),
  );
}

/** Return the box that says that a teaching is under way, with the way back to it. */
export function teachingBox() {
  const props = { kind: "main", ...MOVES_ARM };
  return h(
    "div.condition",
    h("h3", t("teach.underWay")),
    h("p", t("obstacle.powered")),
    h("div.teach", h("div.actions", button(t("action.teach"), () => teach({}), props))),
  );
}

/** Ask to teach a part, and go to the page on which that is done. */
async function teach(part) {
  const answer = await sendAsStaff("POST", "teach", part);
  if (answer) location.assign(answer.path);
}
