// Lengths to type, beside a drawing that follows them. The program saves and judges each keystroke.

import { h } from "../../web/dom.js";
import { armSketch } from "../arm_sketch.js";
import { call, keep, page } from "../link.js";
import { puzzleSketch } from "../puzzle_sketch.js";

const RETRY_MS = 1000;

/** Return the newest of the form's states: the screen's first, the page's, or a call's answer. */
function newestState({ fields, form }, live) {
  const states = [form, live[fields[0].key], page.local.answered].filter(Boolean);
  return states.reduce((a, b) => (b.revision > a.revision ? b : a));
}

/** Send the fields that the program does not have yet. After a lost connection, try again. */
async function send() {
  const { local } = page; // The next screen has another.
  const sent = local.unsent;
  try {
    local.answered = await call("type", sent);
    if (local.unsent === sent) local.unsent = {};
    local.hasFailed = false;
  } catch {
    if (page.news.is_watching) local.unsent = {};
    local.hasFailed = !page.news.is_watching;
    setTimeout(() => page.local === local && local.hasFailed && send(), RETRY_MS);
  }
  keep({});
}

/** Take Enter to the next field, and from the last one to the button that confirms the form. */
function onEnter(event) {
  if (event.key !== "Enter" || event.repeat) return;
  const inputs = [...document.querySelectorAll(".length input")];
  const next = inputs[inputs.indexOf(event.target) + 1];
  if (next) next.focus();
  else document.querySelector("button[name=next]").click();
}

/** Return one numbered field. Half a number is no mistake, so a note waits until it is left. */
function field({ key, name, where, usual_mm }, index, state, { showsUsual, wasRefused }) {
  const typed = page.local.unsent?.[key] ?? state.typed[key] ?? "";
  const isInHand = page.local.focus === key && page.local.isTyping;
  const isDue = !isInHand && (typed || wasRefused);
  const note = isDue ? (state.problems[key] ?? state.doubts[key]) : null;
  const isList = key === "diameters_mm";
  const input = h("input", {
    name: key,
    inputmode: isList ? "text" : "decimal", // A phone's number pad has no space.
    enterkeyhint: "next",
    autocomplete: "off",
    maxlength: 400,
    placeholder: showsUsual ? String(usual_mm) : isList && "such as 25 32 39 46",
    disabled: page.news.is_watching,
    "aria-invalid": Boolean(note && state.problems[key]) && "true",
    ".value": typed,
    onfocus: () => queueMicrotask(() => keep({ focus: key })),
    onblur: () => queueMicrotask(() => keep({ isTyping: false })),
    onkeydown: onEnter,
    oninput(event) {
      keep({ unsent: { ...page.local.unsent, [key]: event.target.value }, isTyping: true });
      send();
    },
  });
  return h(
    "label.length",
    { "data-is-list": isList && "yes" },
    h("b", index + 1),
    h("span.what", name, h("small", where)),
    h("span.entry", input, "mm"),
    note ? h("span.note", { role: "status" }, note) : null,
  );
}

/** Return the view of a form. `sketch` takes its drawing, its fields and the key in focus. */
function lengthForm(sketch, showsUsual) {
  return {
    main: (data, live) => sketch(newestState(data, live).drawing, data.fields, page.local.focus),
    side(data, live) {
      const state = newestState(data, live);
      const options = { showsUsual, wasRefused: data.was_refused };
      return data.fields.map((each, index) => field(each, index, state, options));
    },
    begin({ was_refused }) {
      const showNote = () => document.querySelector(".note")?.scrollIntoView({ block: "nearest" });
      if (was_refused) requestAnimationFrame(showNote);
    },
    isBlocked: () => Boolean(page.local.hasFailed), // What is on the screen has not been saved.
  };
}

export const armLengthsView = lengthForm(armSketch, true);
export const puzzleLengthsView = lengthForm(puzzleSketch, false);
