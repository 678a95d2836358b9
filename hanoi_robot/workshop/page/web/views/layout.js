// A puzzle's layout in 3D, what was chosen for it, and its parts to download.

import { h } from "../../web/dom.js";
import { armPicture } from "../arm_picture.js";
import { button } from "../buttons.js";
import { fileUrl } from "../link.js";

const download = (selector, file, label) =>
  h(selector, { href: fileUrl(file), download: file }, label);

/** Return the table of parts, each with its file and the way to make it by hand. */
function partsTable({ list, advice }) {
  const rows = list.map(({ file, copies, text, by_hand }) =>
    h(
      "li",
      h("span", download("a", file, file), ` × ${copies}`),
      h("span.quiet", text),
      h("span", by_hand ? `Without a printer: ${by_hand}` : h("em", "It must be printed.")),
    ),
  );
  return h("div.parts", h("h2", "How to make each part"), h("p", advice), h("ul", rows));
}

/** Return the links to the archive of all the files, and to the template for each paper. */
function downloads({ all, templates }) {
  return h(
    "div.downloads",
    download("a.all", all, "Download everything"),
    templates.map(({ file, label }) => download("a", file, label)),
  );
}

export const layoutView = {
  main: ({ picture, parts }) => [
    h("div.layout", armPicture(picture.geometry, picture.scene, "The arm and its puzzle")),
    parts ? partsTable(parts) : null,
  ],
  side: ({ rows = [], parts, other }) => [
    parts ? downloads(parts) : null,
    h(
      "dl",
      rows.map(([label, text]) => [h("dt", label), h("dd", text)]),
    ),
    other ? h("p.other", h("span", other), button("other")) : null,
  ],
};
