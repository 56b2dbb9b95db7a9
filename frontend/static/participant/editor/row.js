// One concept in the list: what it is, its rating, and what can be done with it.

import { useLayoutEffect, useRef, useState } from "../../vendor/hooks.js";
import { classes, html, icon, inputOf } from "../ui.js";
import { fieldId } from "./controls.js";
import { Attributes, RelationName, ThingName, WordsName } from "./names.js";
import { colourOf } from "./overlay.js";
import { Rating } from "./rating.js";
import { isKept, isThing, kept, numberOf, titleOf } from "./work.js";

/** @import {Controls} from "./controls.js" */
/** @import {Concept, Thing} from "./work.js" */

const LONGEST_REASON = 256;

/** @param {{controls: Controls, concept: Concept, checked: boolean}} props */
export function Row({ controls, concept, checked }) {
  const { work, judging, written } = controls;
  const { id } = concept;
  const [opened, setOpened] = useState(concept.reason !== "");
  if (!isKept(work, concept)) return html`<${Rejected} controls=${controls} concept=${concept} />`;

  const title = titleOf(work, concept);
  const open = opened || !judging;
  const unnamed = checked && !concept.name.trim();
  const relating = controls.relating?.id === id;
  // A given word is certainly in the text, so it is rated and cannot be wrong.
  const removable = !(written && concept.given);

  function remove() {
    controls.remove(concept);
    if (concept.given) controls.focus(fieldId(id, "restore"));
    else controls.carryOn(id);
  }

  /** @param {boolean} byMouse */
  function rated(byMouse) {
    if (open) controls.focus(fieldId(id, "reason"));
    else if (!byMouse) controls.carryOn(id);
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key !== "Delete" || !removable || event.target instanceof HTMLInputElement) return;
    controls.remove(concept);
    controls.carryOn(id);
  }

  return html`<li
    class=${classes({ row: true, selected: controls.selected?.id === id, lit: controls.lit?.id === id })}
    aria-label=${title}
    onPointerEnter=${() => controls.light(id)}
    onPointerLeave=${() => controls.light(null)}
    onFocusIn=${() => controls.select(id)}
    onKeyDown=${onKeyDown}
  >
    ${isThing(concept)
      ? html`<${written ? WordsName : ThingName} controls=${controls} thing=${concept} invalid=${unnamed} />`
      : html`<${RelationName} controls=${controls} relation=${concept} invalid=${unnamed} />`}
    <${Rating}
      id=${fieldId(id, "rating")}
      label="How much ${title} shows ${controls.label}"
      value=${concept.rating}
      invalid=${checked && concept.rating === null}
      onRate=${(/** @type {number} */ rating) => controls.edit(id, { rating }, "rating")}
      onDone=${rated}
    />
    ${open &&
    html`<div class="details">
      <input
        id=${fieldId(id, "reason")}
        type="text"
        dir="auto"
        autocomplete="off"
        maxlength=${LONGEST_REASON}
        aria-label="Reason for rating ${title} (optional)"
        placeholder="Why that rating? (optional)"
        value=${concept.reason}
        onInput=${(/** @type {Event} */ event) =>
          controls.edit(id, { reason: inputOf(event).value }, "reason")}
        onKeyDown=${(/** @type {KeyboardEvent} */ event) => {
          if (event.key !== "Enter" || event.isComposing || event.ctrlKey || event.metaKey) return;
          event.preventDefault();
          controls.carryOn(id);
        }}
      />
      ${judging && !written && isThing(concept) && html`<${Attributes} controls=${controls} thing=${concept} />`}
    </div>`}
    <div class="acts">
      ${judging &&
      html`<label class="act">
          <input
            type="checkbox"
            aria-label="Needed: ${title}"
            checked=${concept.indispensable}
            onChange=${() => controls.edit(id, { indispensable: !concept.indispensable })}
          />
          <span>Needed</span>
        </label>
        <button
          class="act"
          aria-label="Note on ${title}"
          aria-expanded=${open}
          onClick=${() => {
            setOpened(!open);
            if (!open) controls.focus(fieldId(id, "reason"));
          }}
        >
          ${icon("note")}<span>Note</span>
        </button>`}
      ${isThing(concept) &&
      !written &&
      html`<button
        id=${fieldId(id, "relate")}
        class="act relate"
        aria-label="Relate ${title} to another box"
        aria-expanded=${relating}
        onClick=${() => controls.startRelating(relating ? null : id)}
      >
        ${icon("relate")}<span>Relate</span>
      </button>`}
      ${removable &&
      html`<button
        class="act remove"
        aria-label="${concept.given ? "Wrong:" : "Remove"} ${title}"
        onClick=${remove}
      >
        ${icon("cross")}<span>${concept.given ? "Wrong" : "Remove"}</span>
      </button>`}
    </div>
    ${relating && html`<${Partners} controls=${controls} thing=${concept} />`}
  </li>`;
}

/** @param {{controls: Controls, concept: Concept}} props */
function Rejected({ controls, concept }) {
  const { id } = concept;
  const title = titleOf(controls.work, concept);
  function restore() {
    controls.edit(id, { status: "kept" });
    controls.focus(fieldId(id, "rating"));
  }
  return html`<li class="row rejected" aria-label=${title}>
    <s dir="auto">${title}</s>
    ${concept.status === "rejected"
      ? html`<button
          id=${fieldId(id, "restore")}
          class="quiet"
          aria-label="Restore ${title}"
          onClick=${restore}
        >
          Restore
        </button>`
      : html`<span class="hint">One of its two things is wrong</span>`}
  </li>`;
}

/** The boxes that `thing` can be related to. @param {{controls: Controls, thing: Thing}} props */
function Partners({ controls, thing }) {
  const { work } = controls;
  const group = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => group.current?.querySelector("button")?.focus(), []);
  const others = kept(work).filter((other) => isThing(other) && other.id !== thing.id);
  return html`<div ref=${group} class="partners" role="group" aria-label="Relate it to">
    <span class="hint">${others.length ? "Relate it to" : "Box the other thing first."}</span>
    ${others.map(
      (other) => html`<button
        class="chip ${colourOf(numberOf(work, other.id))}"
        onPointerEnter=${() => controls.light(other.id)}
        onClick=${() => controls.pick(other)}
      >
        <b>${numberOf(work, other.id)}</b> <bdi>${titleOf(work, other)}</bdi>
      </button>`,
    )}
  </div>`;
}
