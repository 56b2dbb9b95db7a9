// A text field that suggests words and takes any other.

import { useLayoutEffect, useRef, useState } from "../../vendor/hooks.js";
import { html, inputOf } from "../ui.js";

const LONGEST = 60;

/**
 * Suggestions open above the field, so they never cover the rating that comes next.
 * @param {{id: string, class: string, label: string, placeholder: string, value: string,
 *   invalid?: boolean, suggest: (typed: string) => string[], onInput: (text: string) => void,
 *   onLeave?: () => void, onDone: () => void}} props
 */
export function TypeAhead(props) {
  const { id, value, onInput, onDone } = props;
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  const options = open ? props.suggest(value) : [];

  useLayoutEffect(() => {
    const place = () => {
      const field = document.getElementById(id)?.getBoundingClientRect();
      if (!field || !list.current) return;
      const { offsetWidth, offsetHeight, style } = list.current;
      style.left = `${Math.max(Math.min(field.left, innerWidth - offsetWidth), 0)}px`;
      style.top = `${field.top - offsetHeight}px`;
    };
    if (!list.current) return;
    place();
    addEventListener("scroll", place, true);
    return () => removeEventListener("scroll", place, true);
  });

  /** @param {string} text */
  function accept(text) {
    if (text !== value) onInput(text);
    setOpen(false);
    onDone();
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      setOpen(true);
      setActive(options.length ? (Math.max(active, -step) + step + options.length) % options.length : -1);
    } else if (event.key === "Enter") accept(options[active] ?? value);
    else if (event.key === "Escape") setOpen(false);
    else return;
    event.preventDefault();
  }

  return html`<input
      id=${id}
      class=${props.class}
      type="text"
      dir="auto"
      role="combobox"
      autocomplete="off"
      autocapitalize="off"
      enterkeyhint="next"
      maxlength=${LONGEST}
      placeholder=${props.placeholder}
      aria-label=${props.label}
      aria-invalid=${props.invalid}
      aria-autocomplete="list"
      aria-expanded=${options.length > 0}
      aria-controls=${options.length ? `${id}-options` : null}
      aria-activedescendant=${options[active] ? `${id}-option-${active}` : null}
      value=${value}
      onKeyDown=${onKeyDown}
      onFocus=${() => {
        setActive(-1);
        setOpen(!value);
      }}
      onBlur=${() => {
        setOpen(false);
        props.onLeave?.();
      }}
      onInput=${(/** @type {Event} */ event) => {
        setOpen(true);
        setActive(-1);
        onInput(inputOf(event).value);
      }}
    />
    ${options.length > 0 &&
    html`<ul
      ref=${list}
      id="${id}-options"
      class="suggestions"
      role="listbox"
      aria-label="Suggestions"
      onMouseDown=${(/** @type {Event} */ event) => event.preventDefault()}
    >
      ${options.map(
        (option, position) => html`<li
          id="${id}-option-${position}"
          role="option"
          aria-selected=${position === active}
          onClick=${() => accept(option)}
        >
          ${option}
        </li>`,
      )}
    </ul>`}`;
}
