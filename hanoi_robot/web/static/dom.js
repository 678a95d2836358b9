// A small virtual DOM. Screens describe themselves with `h`, and `patch` changes only what differs.
// Elements thus outlive a new state, and with them a finger's press, the focus and a half-filled
// form. Text only ever becomes text nodes, so nothing that staff type can be markup.

const SVG = "http://www.w3.org/2000/svg";

/** Return the description of an element, such as `h("p.quiet", {role: "status"}, "text")`. */
export function h(selector, ...children) {
  const [first] = children;
  const hasProps = first?.constructor === Object && !first.selector;
  const props = hasProps ? children.shift() : {};
  return { selector, props, children: children.flat(2) };
}

/**
 * Make the child nodes of `parent` match the descriptions in `children`.
 * A child that is null or false keeps its place, so that its neighbours stay the same elements.
 */
export function patch(parent, children) {
  children.forEach((child, index) => {
    const old = parent.childNodes[index];
    const node = child?.selector ? patchElement(parent, old, child) : patchText(old, child);
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

/** Return a text node that shows `value`, reusing `old` if it can. Null and false are empty. */
function patchText(old, value) {
  const data = value === false ? "" : String(value ?? "");
  if (!(old instanceof Text)) return new Text(data);
  if (old.data !== data) old.data = data;
  return old;
}

/** Return an element that matches `described`, reusing `old` if its selector and key match. */
function patchElement(parent, old, described) {
  const { selector, props, children } = described;
  const canReuse = old?.described?.selector === selector && old.described.props.key === props.key;
  const node = canReuse ? old : createElement(parent, selector);
  const before = node.described?.props ?? {};
  for (const name of Object.keys({ ...before, ...props })) {
    if (name !== "key" && props[name] !== before[name]) setProp(node, name, props[name]);
  }
  node.described = described;
  patch(node, children);
  return node;
}

/** Return a new element for a selector such as "p.quiet", in SVG's or its parent's namespace. */
function createElement(parent, selector) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElementNS(tag === "svg" ? SVG : parent.namespaceURI, tag);
  if (classes.length) node.classList.add(...classes);
  return node;
}

/** Set a style variable (`--name`), a property (`.name` or `onevent`), or else an attribute. */
function setProp(node, name, value) {
  if (name.startsWith("--")) node.style.setProperty(name, value);
  else if (name.startsWith(".")) node[name.slice(1)] = value;
  else if (name.startsWith("on")) node[name] = value || null;
  else if (value === false || value === null || value === undefined) node.removeAttribute(name);
  else node.setAttribute(name, value);
}
