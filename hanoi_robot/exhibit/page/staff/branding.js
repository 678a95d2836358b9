// The museum's logo and accent colour, on the Settings tab.

import { USUAL_ACCENT, contrastOnPanel, legible } from "../accent.js";
import { t } from "../i18n.js";
import { page, update } from "../store.js";
import { button } from "../widgets.js";
import { editSetting, field, markFields, shownSettings } from "./fields.js";
import { sendAsStaff } from "./session.js";
import { h } from "/web/dom.js";

// Even with no compression, a PNG of this size is within the server's limit.
const LOGO_PX = { width: 480, height: 128 };
const CARD_MARGIN_PX = 12;
const FAINT_CONTRAST = 2;
const MOST_FAINT_SHARE = 0.25;
const HALF_OPAQUE = 128;

/** Return the field for the accent colour, which this screen shows even before it is saved. */
export function accentField() {
  const { accent } = shownSettings();
  const label = t("settings.accent");
  const oninput = (event) => editSetting("accent", event.target.value);
  const props = { type: "color", "aria-label": label, oninput, ".value": accent || USUAL_ACCENT };
  const reset = () => editSetting("accent", "");
  const isLightened = accent && legible(accent) !== accent.toLowerCase();
  return field(
    "accent",
    controlsRow(label, [
      h("input", props),
      button(t("settings.accent.usual"), reset, { enabled: Boolean(accent) }),
    ]),
    isLightened && h("p", t("settings.accent.lightened")),
  );
}

/** Return the field for the logo. Its buttons act at once, and the bar shows the result. */
export function logoField() {
  const hasLogo = Boolean(page.state.appearance.logo);
  return field(
    "logo",
    controlsRow(t("settings.logo"), [
      button(t("logo.choose"), chooseLogo),
      button(t("logo.remove"), () => sendLogo("DELETE", "logo.removed"), { enabled: hasLogo }),
    ]),
  );
}

const controlsRow = (label, controls) => h("div.row", h("span", label), h("div.actions", controls));

/** Let staff pick a file, and make it the logo if it is a picture. */
function chooseLogo() {
  const picker = document.createElement("input");
  picker.type = "file";
  picker.accept = "image/*";
  picker.onchange = async () => {
    const png = await redrawn(picker.files[0]).catch(() => null);
    if (png) return sendLogo("PUT", "logo.saved", png);
    update({ message: null });
    markFields({ logo: { key: "refusal.not_a_picture" } });
  };
  picker.click();
}

/** Set or remove the logo, and show the text `doneKey` if that worked. */
async function sendLogo(method, doneKey, png) {
  if (!page.staff) return; // They were signed out while they picked the file.
  markFields({});
  if (await sendAsStaff(method, "logo", png)) update({ message: { key: doneKey } });
}

/** Return a picture file as a small PNG, or throw. Only its pixels survive, and so no script. */
async function redrawn(file) {
  const reader = new FileReader();
  reader.readAsDataURL(file);
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  const image = new Image();
  image.src = reader.result ?? "";
  await image.decode();
  const plain = drawn(image, 0);
  const canvas = needsCard(plain) ? drawn(image, CARD_MARGIN_PX) : plain;
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

/** Return a canvas with a picture scaled to fit `LOGO_PX`. With a margin, it is on a white card. */
function drawn(image, marginPx) {
  const scale = Math.min(
    (LOGO_PX.width - 2 * marginPx) / image.width,
    (LOGO_PX.height - 2 * marginPx) / image.height,
  );
  const width = Math.max(1, Math.floor(image.width * scale));
  const height = Math.max(1, Math.floor(image.height * scale));
  const canvas = document.createElement("canvas");
  canvas.width = width + 2 * marginPx;
  canvas.height = height + 2 * marginPx;
  const pen = canvas.getContext("2d");
  if (marginPx) {
    pen.fillStyle = "white";
    pen.roundRect(0, 0, canvas.width, canvas.height, marginPx);
    pen.fill();
  }
  pen.imageSmoothingQuality = "high";
  pen.drawImage(image, marginPx, marginPx, width, height);
  return canvas;
}

/** Return whether a logo was made for white paper: it has no ground of its own, and is dark. */
function needsCard(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let opaque = 0;
  let faint = 0;
  for (let at = 0; at < data.length; at += 4) {
    const [red, green, blue, alpha] = data.subarray(at, at + 4);
    if (alpha < HALF_OPAQUE) continue;
    opaque++;
    if (contrastOnPanel([red, green, blue]) < FAINT_CONTRAST) faint++;
  }
  const hasGround = opaque === canvas.width * canvas.height;
  return !hasGround && faint > MOST_FAINT_SHARE * opaque;
}
