// The browser's Back, which would otherwise leave the site, since all screens have one address.

/** Have the next Back stay on the page, by giving it an entry of the history to use up. */
export function catchBack() {
  if (!history.state?.catchesBack) history.pushState({ catchesBack: true }, "");
}

/** Call `listener` whenever a Back has been caught. */
export function onBack(listener) {
  addEventListener("popstate", ({ state }) => {
    if (!state?.catchesBack) listener(); // Otherwise it was Forward.
  });
}
