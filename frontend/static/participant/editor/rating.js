// The 1 to 20 scale. It starts plainly unset, and one click, tap or typed number sets it.

import { useRef } from "../../vendor/hooks.js";
import { classes, html } from "../ui.js";
import { ARROWS, clamp } from "./geometry.js";

const HIGHEST = 20;
const SCALE = Array.from({ length: HIGHEST }, (_, position) => position + 1);
/** @type {Record<string, number | undefined>} */
const JUMPS = { Home: -HIGHEST, End: HIGHEST, PageDown: -5, PageUp: 5 };

/**
 * @param {{id: string, label: string, value: number | null, invalid: boolean,
 *   onRate: (rating: number) => void, onDone: (byMouse: boolean) => void}} props
 */
export function Rating({ id, label, value, invalid, onRate, onDone }) {
  const firstDigit = useRef("");
  const pointerType = useRef("");

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    const step = arrow ? arrow.x - arrow.y : JUMPS[event.key];
    const before = firstDigit.current;
    firstDigit.current = "";
    if (/^\d$/.test(event.key)) {
      const both = Number(before + event.key);
      const rating = both <= HIGHEST ? both : Number(event.key);
      if (rating) onRate(rating);
      if (rating < 10) firstDigit.current = event.key;
    } else if (step) onRate(clamp((value ?? 0) + step, 1, HIGHEST));
    else if (event.key === "Enter" && value) onDone(false);
    else return;
    event.preventDefault();
  }

  /** @param {number} rating */
  function choose(rating) {
    firstDigit.current = "";
    onRate(rating);
    // On a touch screen, moving on to a text field would raise the keyboard uninvited.
    if (pointerType.current === "mouse") onDone(true);
  }

  return html`<div
    id=${id}
    class=${classes({ rating: true, unset: value === null })}
    role="slider"
    tabindex="0"
    aria-label=${label}
    aria-valuemin="0"
    aria-valuemax=${HIGHEST}
    aria-valuenow=${value ?? 0}
    aria-valuetext=${value ? `${value} of ${HIGHEST}` : "Not rated"}
    aria-invalid=${invalid}
    onKeyDown=${onKeyDown}
    onBlur=${() => (firstDigit.current = "")}
    onPointerDown=${(/** @type {PointerEvent} */ event) => (pointerType.current = event.pointerType)}
  >
    ${SCALE.map(
      (rating) => html`<span
        class=${classes({ below: value && rating < value, chosen: rating === value })}
        onClick=${() => choose(rating)}
      >
        ${rating}
      </span>`,
    )}
  </div>`;
}
