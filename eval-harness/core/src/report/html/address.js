// What a page shows is kept in its address, after the `#`, so that links, Back and reload work.

export const address = () => new URLSearchParams(location.hash.slice(1));

/**
 * Makes `state` the address.
 * @param {URLSearchParams} state
 * @param {"push" | "replace"} how Whether Back returns to the present address.
 */
export function remember(state, how = "push") {
  if (String(state) === String(address())) return;
  history[how === "push" ? "pushState" : "replaceState"](null, "", `#${state}`);
}

/**
 * Calls `draw` now, and whenever Back, a link or the reader changes the address.
 * @param {(state: URLSearchParams) => void} draw
 */
export function followAddress(draw) {
  addEventListener("popstate", () => draw(address()));
  draw(address());
}
