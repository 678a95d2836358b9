// Helpers for finding and making elements, and for calling the program.

/** Return the element with this id. */
export const $ = (id) => document.getElementById(id);

/** Return a new HTML element with these properties and children. */
export function html(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Return a new SVG element with these attributes and this text. */
export function svg(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

/** Send a JSON body to one of the program's routes, and return its JSON answer. */
export async function post(route, body) {
  const response = await fetch(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  return response.json();
}
