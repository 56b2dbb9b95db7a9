// The start of a row, which says what the concept is: an object's name, or a relation's words.

import { html } from "../ui.js";
import { fieldId } from "./controls.js";
import { ARROWS, centre, dragged, viewOf } from "./geometry.js";
import { colourOf } from "./overlay.js";
import { TypeAhead } from "./typeahead.js";
import { ATTRIBUTES, completions, PREDICATES, splitName } from "./vocabulary.js";
import { ends, numberOf, thingOf, tidied, titleOf } from "./work.js";

/** @import {Controls} from "./controls.js" */
/** @import {Relation, Thing} from "./work.js" */

/** One press of an arrow key moves a box by this much of the view. */
const KEY_STEP = 0.02;

/** @param {{controls: Controls, thing: Thing, invalid: boolean}} props */
export function ThingName({ controls, thing, invalid }) {
  const { work, view, names } = controls;
  const { id } = thing;
  const number = numberOf(work, id);

  /** @param {KeyboardEvent} event */
  function nudge(event) {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    const step = KEY_STEP / view.zoom;
    const grip = event.shiftKey ? "bottom right" : "move";
    const box = dragged(thing.box, grip, arrow.x * step, arrow.y * step);
    controls.edit(id, { box }, "box");
    controls.setView(viewOf(view.zoom, centre(box)));
  }

  function tidy() {
    // The field also loses the focus when an undo removes its row.
    const typed = thingOf(controls.history.work, id);
    if (!typed) return;
    const { name, attributes } = tidied(typed, names);
    if (name !== typed.name) controls.edit(id, { name, attributes: attributes.join(", ") }, "name");
  }

  return html`<div class="what">
    <button
      id=${fieldId(id, "box")}
      class="badge ${colourOf(number)}"
      title="Arrow keys move the box. With Shift they resize it."
      aria-label="Box ${number}"
      onKeyDown=${nudge}
      onClick=${() =>
        controls.relating ? controls.pick(thing) : controls.focus(fieldId(id, "name"))}
    >
      ${number}
    </button>
    ${controls.judging && thing.attributes && html`<bdi class="looks">${thing.attributes}</bdi>`}
    <${TypeAhead}
      id=${fieldId(id, "name")}
      class="name"
      label="Name of box ${number}"
      placeholder="What is it?"
      value=${thing.name}
      invalid=${invalid}
      suggest=${(/** @type {string} */ typed) =>
        typed.trim() ? completions(names, typed, splitName(typed, names).name) : []}
      onInput=${(/** @type {string} */ name) => controls.edit(id, { name }, "name")}
      onLeave=${tidy}
      onDone=${() => controls.focus(fieldId(id, "rating"))}
    />
    ${!controls.judging && html`<${Attributes} controls=${controls} thing=${thing} />`}
  </div>`;
}

/** Words are their own name. @param {{controls: Controls, thing: Thing}} props */
export function WordsName({ controls, thing }) {
  const number = numberOf(controls.work, thing.id);
  return html`<div class="what">
    <span class="badge ${colourOf(number)}">${number}</span>
    <bdi class="name">${thing.name}</bdi>
  </div>`;
}

/** @param {{controls: Controls, thing: Thing}} props */
export function Attributes({ controls, thing: { id, attributes } }) {
  /** @param {string} typed */
  function suggest(typed) {
    const last = typed.slice(typed.lastIndexOf(",") + 1).trim();
    return last ? completions(ATTRIBUTES, typed, last) : [];
  }
  return html`<${TypeAhead}
    id=${fieldId(id, "attributes")}
    class="attributes"
    label="What box ${numberOf(controls.work, id)} looks like, with commas between words"
    placeholder="Colour, material…"
    value=${attributes}
    suggest=${suggest}
    onInput=${(/** @type {string} */ text) => controls.edit(id, { attributes: text }, "attributes")}
    onDone=${() => controls.focus(fieldId(id, "rating"))}
  />`;
}

/** @param {{controls: Controls, relation: Relation, invalid: boolean}} props */
export function RelationName({ controls, relation, invalid }) {
  const { work } = controls;
  const { id } = relation;
  const [subject, object] = ends(relation).map((end) => ({
    number: numberOf(work, end),
    title: titleOf(work, thingOf(work, end)),
  }));
  const end = (/** @type {typeof subject} */ { number, title }) =>
    html`<bdi class="end ${colourOf(number)}" title="Box ${number}: ${title}">${title}</bdi>`;

  return html`<div class="what">
    ${end(subject)}
    <${TypeAhead}
      id=${fieldId(id, "name")}
      class="predicate"
      label="How ${subject.title} relates to ${object.title}"
      placeholder="on, in…"
      value=${relation.name}
      invalid=${invalid}
      suggest=${(/** @type {string} */ typed) => completions(PREDICATES, typed)}
      onInput=${(/** @type {string} */ name) => controls.edit(id, { name }, "name")}
      onDone=${() => controls.focus(fieldId(id, "rating"))}
    />
    ${end(object)}
  </div>`;
}
