// Keeps values in the browser, so that they outlive a refresh, a crash or a lost cookie.

const PREFIX = "blindspotter:";

/** @param {string} name @returns {any} The value, or null. */
export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + name) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} name @param {unknown} value Null forgets it. */
export function keep(name, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // Storage may be full or switched off. The server's copy still follows within a second.
  }
}
