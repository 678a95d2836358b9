// Returns what is wrong with the screen as it stands: contrast below WCAG AA, touch targets under
// 44 pixels, controls without a name, text that does not fit, is cut off or breaks in a word, and
// codes, backticks or paths anywhere but in a technician's note.

() => {
  const faults = [];
  const blame = (element, fault) =>
    faults.push(`${fault}: <${element.localName}> ${element.textContent.slice(0, 40)}`);
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());

  function over(colour, behind) {
    const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g).map(Number);
    return [red, green, blue].map((value, at) => value * alpha + behind[at] * (1 - alpha));
  }

  const background = (element) =>
    element
      ? over(getComputedStyle(element).backgroundColor, background(element.parentElement))
      : [255, 255, 255];

  function luminance(colour) {
    const [red, green, blue] = colour
      .map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }

  // All text is held to the ratio for small text, and so are icons and disabled buttons.
  const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim());
  for (const element of [...shown("body *").filter(hasText), ...shown("svg, input, select")]) {
    const behind = background(element);
    const ink = over(getComputedStyle(element).color, behind);
    const [dark, light] = [ink, behind].map(luminance).sort((a, b) => a - b);
    const ratio = (light + 0.05) / (dark + 0.05);
    if (!(ratio >= 4.5)) blame(element, `contrast ${ratio.toFixed(2)}`);
  }

  for (const control of shown("button, input, select, textarea")) {
    const label = control.closest("label");
    const { width, height } = (label ?? control).getBoundingClientRect();
    if (Math.min(width, height) < 44) blame(control, `only ${width} by ${height}`);
    if (!control.ariaLabel && !(label ?? control).textContent.trim()) blame(control, "no name");
  }

  for (const element of shown("html, #panel, button, h1, h2, .move, .simulated, .figure")) {
    if (element.scrollWidth > element.clientWidth + 1) blame(element, "too wide");
  }

  const range = new Range();
  for (const element of shown("body :not(option, textarea)").filter(hasText)) {
    for (const node of [...element.childNodes].filter((each) => each instanceof Text)) {
      // A line may end anywhere in Chinese or Japanese, and in a web address or a huge number.
      for (const word of node.data.matchAll(/[\p{Script=Latin}’]{2,}/gu)) {
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        if (range.getClientRects().length > 1) blame(element, `broken word ${word[0]}`);
      }
    }
  }

  const ownText = (element) => [...element.childNodes].map((node) => node.data).join("");
  for (const element of shown("body :not(.technician *, textarea)").filter(hasText)) {
    if (/`|[a-z]_[a-z]|\s\/\w+\/|[{}]/.test(ownText(element))) blame(element, "raw words");
  }

  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  for (const list of shown("select")) {
    const { fontSize, fontFamily, paddingLeft, paddingRight } = getComputedStyle(list);
    const room = list.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
    ruler.font = `${fontSize} ${fontFamily}`;
    const cut = [...list.options].find(({ text }) => ruler.measureText(text).width > room + 1);
    if (cut) blame(cut, "cut off");
  }
  for (const control of shown("button:not(.peg)")) {
    if (control.scrollHeight > control.clientHeight + 2) blame(control, "spills over");
  }

  // Only reading matter and the staff's sheets may scroll.
  const fixed = "html, h1, .why, body:not([data-screen=story], [data-screen=staff]) #panel";
  for (const element of shown(fixed)) {
    if (element.scrollHeight > element.clientHeight + 2) blame(element, "too tall");
  }
  return faults;
};
