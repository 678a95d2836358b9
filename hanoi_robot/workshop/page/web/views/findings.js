// Lists that grow while the program works: the doctor's findings, and the stages of a long job.

import { h } from "../../web/dom.js";

const MARKS = { ok: "✓", note: "i", warning: "!", problem: "✕" };
const MOST_STAGES = 8;

/** Return a remedy's lines. One that is indented is a command, to be copied as it is. */
function remedyLines(remedy) {
  const lines = remedy.split("\n").filter(Boolean);
  return lines.map((line) => (line.startsWith("    ") ? h("code", line.slice(4)) : h("p", line)));
}

/** Return one line of a list, after the mark of its level. */
function entry(level, text, ...more) {
  const mark = h("b", { role: "img", "aria-label": level }, MARKS[level]);
  return h("li", { "data-level": level }, mark, h("div", h("p", text), more));
}

export const findingsView = {
  side(data, live) {
    const found = (data.findings ?? live.findings ?? []).map(({ level, message, remedy }) =>
      entry(level, message, h("div.remedy", remedyLines(remedy))),
    );
    const isAtWork = !data.findings;
    return h("ul.findings", { role: "log" }, found, isAtWork && entry("working", "Looking…"));
  },
};

export const stagesView = {
  side(_, { stages = [] }) {
    const shown = stages.length ? stages.slice(-MOST_STAGES) : ["Starting"];
    const entries = shown.map((stage, index) =>
      entry(index === shown.length - 1 ? "working" : "past", stage),
    );
    return h("ul.findings", { role: "log" }, entries);
  },
};
