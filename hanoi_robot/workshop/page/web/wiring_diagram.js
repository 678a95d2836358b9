// Draws a rig's own wiring: the board on the left, a row for each servo, and the supply below.
// It is upright, so that it can be read on a phone.

import { h } from "../web/dom.js";
import { BOARD_COLOURS, box } from "./icons.js";

const WIDTH = 400;
const BOARD = { left: 10, right: 140 };
const PLUS_X = 236; // The two rails that feed every servo.
const GROUND_X = 258;
const PART_X = 290; // Where each servo begins.
const ROW = 48;
const SWITCH_ROW = 112; // For a MOSFET and its load.
const PITCH = 9; // Between the three wires of a servo's lead.
const METAL = "#aab3c2";
const DARK = "#20252f";

const wire = (kind, d) => h("path.wire", { "data-wire": kind, d });
const dot = (kind, cx, cy) => h("circle.joint", { "data-wire": kind, cx, cy, r: 3.6 });
const outline = (d) => h("path.outline", { d });
const words = (look, x, y, text) => h(`text.${look}`, { x, y }, text);

/** Return the diagram of a board's `Connections`, with its `outputs` and its `supply`. */
export function wiringDiagram(data) {
  const top = data.host_wires.length ? 140 : 44;
  let y = top + 72;
  const rows = data.outputs.map((output) => {
    const row = { ...output, y };
    y += output.switches ? SWITCH_ROW : ROW;
    return row;
  });
  const isPlugged = ["shield", "bus"].includes(data.look);
  const { parts, boardEnd, supplyY } = (isPlugged ? pluggedIn : onRails)(data, rows, y);
  const stopEnd = data.stop_pin ? boardEnd + 44 : boardEnd;
  const height = Math.max(supplyY, stopEnd) + 84;
  const pinList = data.outputs.map(({ name, pin }) => `${name} on ${pin}`).join(", ");
  return h(
    "svg.wiring",
    { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": `${data.title}: ${pinList}` },
    h("g", board(data, top, boardEnd)),
    h("g", host(data, top)),
    h("g", parts),
  );
}

/** Return the board itself, with its name and any USB socket. */
function board({ look, title }, top, bottom) {
  const width = BOARD.right - BOARD.left;
  const [name, ...rest] = title.split(", ");
  const holes = [top + 9, bottom - 9].map((cy) =>
    h("circle", { cx: BOARD.left + 9, cy, r: 3.5, fill: "#fff" }),
  );
  const nameY = top + (look === "pca9685" ? 56 : 38);
  return [
    box(BOARD.left, top, width, bottom - top, BOARD_COLOURS[look], 7),
    holes,
    box(BOARD.left + 8, top + 84, 20, look === "arduino" ? 56 : 20, DARK),
    words("board-name", BOARD.left + width / 2, nameY, name),
    words("board-note", BOARD.left + width / 2, nameY + 14, rest.join(", ")),
  ];
}

/** Return what the board's other end goes to: a USB lead, or single wires to a Pi. */
function host({ host: name, host_wires: wires }, top) {
  if (!wires.length) {
    return [
      wire("lead", `M75 ${top}V16H150`),
      box(60, top - 8, 30, 26, METAL, 3),
      words("plain", 156, 20, name === "USB" ? "USB, to this computer" : name),
    ];
  }
  const joined = wires.map(([there, here], index) => {
    const x = BOARD.right - 16 - 22 * index;
    const y = 112 - 18 * index;
    const kind = { GND: "ground", VCC: "logic" }[here] ?? "signal";
    return [
      wire(kind, `M${x} ${top + 4}V${y}H200`),
      box(x - 4, top + 2, 8, 8, "#e9c45c"),
      h("text.pin", { transform: `translate(${x + 4} ${top + 13}) rotate(-90)` }, here),
      box(198, y - 4, 8, 8, "#e9c45c"),
      words("host-pin", 212, y + 4, there),
    ];
  });
  const pi = box(196, 8, 194, 118, BOARD_COLOURS.pi, 7);
  return [pi, words("board-name", 335, 28, name), ...joined];
}

/** Return one of the board's pins, on its right edge, with its name. */
function pin(y, label) {
  return [
    box(BOARD.right - 11, y - 5, 10, 10, DARK),
    box(BOARD.right - 8, y - 2, 4, 4, "#e9c45c"),
    words("pin", BOARD.right - 15, y + 4, label),
  ];
}

/** Return a servo with its horn and its name. Its lead comes in at the height `y`. */
function servo(y, name) {
  return [
    box(PART_X + 12, y - 21, 10, 8, METAL),
    box(PART_X + 2, y - 23, 30, 4, "#7a8496", 2),
    box(PART_X, y - 15, 100, 32, DARK, 4),
    words("part-name", PART_X + 50, y + 5, name),
  ];
}

/** Return servos that take only their signal from the board, and their power from two rails. */
function onRails(data, rows, end) {
  const groundY = end - 8;
  const powerY = groundY + 36;
  const stopY = (data.power_pin ? powerY : groundY) + 36;
  const boardEnd = (data.stop_pin ? stopY + 26 : stopY - 36) + 22;
  const supplyY = boardEnd + 40;
  const isPi = data.look === "pca9685"; // Its switches are on the Pi, and not on the board.
  const parts = [
    wire("plus", `M${PLUS_X} ${rows[0].y + PITCH}V${supplyY}`),
    wire("ground", `M${GROUND_X} ${rows[0].y + 2 * PITCH}V${supplyY + 40}H${PLUS_X}`),
    ...rows.map((row) => (row.switches ? switchedLoad(row) : railServo(row))),
    wire("ground", `M${BOARD.right} ${groundY}H${GROUND_X}`),
    dot("ground", GROUND_X, groundY),
    pin(groundY, data.ground),
    data.power_pin ? powerModule(powerY, (isPi ? "Pi: " : "") + data.power_pin) : [],
    data.stop_pin ? stopSwitch(stopY, (isPi ? "Pi: " : "") + data.stop_pin) : [],
    supply(supplyY, data.supply),
  ];
  return { parts, boardEnd, supplyY };
}

/** Return a servo's three wires, the signal from its pin and the others from the rails. */
function railServo({ y, name, pin: label }) {
  return [
    wire("signal", `M${BOARD.right} ${y}H${PART_X}`),
    wire("plus", `M${PLUS_X} ${y + PITCH}H${PART_X}`),
    wire("ground", `M${GROUND_X} ${y + 2 * PITCH}H${PART_X}`),
    dot("plus", PLUS_X, y + PITCH),
    dot("ground", GROUND_X, y + 2 * PITCH),
    ...pin(y, label),
    ...servo(y + PITCH, name),
  ];
}

/** Return a coil with its flyback diode, and the MOSFET that switches its low side. */
function switchedLoad({ y: top, switches, pin: label }) {
  const y = top + 62; // Of the gate.
  const low = y + 30; // Of the wire from the source.
  return [
    wire("plus", `M${PLUS_X} ${top + PITCH}H${PART_X}M274 ${top + PITCH}V${top + 36}H296`),
    dot("plus", PLUS_X, top + PITCH),
    dot("plus", 274, top + PITCH),
    wire("ground", `M376 ${top + PITCH}H388V${y}H366M388 ${top + 36}H312`),
    dot("ground", 388, top + 36),
    box(PART_X, top - 5, 88, 27, METAL, 6),
    words("label", PART_X + 44, top + 13, switches),
    box(294, top + 31, 24, 10, DARK),
    box(297, top + 31, 4, 10, "#fff", 0),
    words("small", 342, top + 32, "diode"),
    wire("signal", `M${BOARD.right} ${y}H${PART_X}M214 ${y}V${y + 8}`),
    dot("signal", 214, y),
    box(156, y - 5, 34, 10, "#d9b783", 4),
    words("small", 173, y - 9, "220 Ω"),
    wire("ground", `M214 ${y + 20}V${low}H328V${y + 14}`),
    box(209, y + 6, 10, 19, "#d9b783", 4),
    words("small", 188, y + 22, "10 kΩ"),
    dot("ground", GROUND_X, low),
    box(PART_X, y - 13, 76, 30, DARK, 3),
    words("part-name", 328, y + 2, "MOSFET"),
    words("small", 283, y - 5, "G"),
    words("small", 374, y + 13, "D"),
    words("small", 337, y + 28, "S"),
    ...pin(y, label),
  ];
}

/** Return the module that cuts the + rail at the height `y`, while its pin is low. */
function powerModule(y, label) {
  return [
    wire("signal", `M${BOARD.right} ${y}H170`),
    box(166, y - 13, 84, 26, DARK, 4),
    words("part-name", 208, y + 4, "power module"),
    ...pin(y, label),
  ];
}

/** Return the normally closed switch between a pin and ground. */
function stopSwitch(y, label) {
  return [
    wire("signal", `M${BOARD.right} ${y}H176`),
    wire("ground", `M${BOARD.right} ${y + 26}H176`),
    box(160, y - 8, 66, 42, "#dde2ea", 5),
    words("small", 193, y + 5, "Stop switch,"),
    words("small", 193, y + 17, "normally"),
    words("small", 193, y + 29, "closed"),
    ...pin(y, label),
    ...pin(y + 26, "GND"),
  ];
}

/** Return servos whose whole leads plug in, and the supply that then goes to the board. */
function pluggedIn(data, rows, end) {
  const isChain = data.look === "bus";
  const lead = (d, shifted) =>
    ["signal", "plus", "ground"].map((kind, index) =>
      h("g", { transform: shifted(4 * index - 4) }, wire(isChain ? "lead" : kind, d)),
    );
  const level = (y) => lead(`M${BOARD.right} ${y}H${PART_X}`, (by) => `translate(0 ${by})`);
  const parts = rows.map(({ y, name, pin: label }, index) => {
    if (!isChain) return [...level(y), ...pin(y, label), ...servo(y, name)];
    const toNext = index && wire("lead", `M${PART_X + 76} ${y - ROW + 17}V${y - 15}`);
    const first = [wire("lead", `M${BOARD.right} ${y}H${PART_X}`), ...pin(y, "Servos")];
    return [toNext || first, words("id", PART_X - 8, y - 7, label), ...servo(y, name)].flat();
  });
  const inletY = isChain ? rows[0].y + 70 : end - 8;
  const stopY = inletY + 60;
  const boardEnd = (data.stop_pin ? stopY + 26 : inletY + 24) + 22;
  const supplyY = Math.max(boardEnd + 40, end - 40);
  parts.push(
    wire("ground", `M${BOARD.right} ${inletY}H${GROUND_X}V${supplyY + 40}H${PLUS_X}`),
    wire("plus", `M${BOARD.right} ${inletY + 24}H${PLUS_X}V${supplyY}`),
    pin(inletY, "Power in −"),
    pin(inletY + 24, "Power in +"),
    data.stop_pin ? stopSwitch(stopY, data.stop_pin) : [],
    supply(supplyY, data.supply),
  );
  return { parts, boardEnd, supplyY };
}

/** Return the servos' supply, with the fuse and the emergency stop in its + lead at height `y`. */
function supply(y, { rating, fuse }) {
  return [
    wire("plus", `M100 ${y}H${PLUS_X}`),
    wire("ground", `M100 ${y + 40}H${PLUS_X}`),
    box(BOARD.left, y - 14, 96, 68, "#dde2ea", 6),
    words("label", 53, y + 16, "Servo supply"),
    words("small", 53, y + 32, rating ?? "5 to 6 V"),
    words("label", 97, y + 4, "+"),
    words("label", 97, y + 44, "−"),
    box(118, y - 6, 36, 12, METAL, 3),
    box(125, y - 6, 22, 12, "#eef6ff", 0),
    outline(`M125 ${y}h22`),
    words("small", 136, y + 20, "Fuse"),
    words("small", 136, y + 32, fuse),
    box(180, y - 8, 36, 18, "#ffd64a", 3),
    box(193, y - 14, 10, 7, DARK, 0),
    h("path", { d: `M182 ${y - 13}a16 11 0 0 1 32 0z`, fill: "#d3302f" }),
    words("small", 198, y + 22, "Emergency"),
    words("small", 198, y + 33, "stop"),
  ];
}
