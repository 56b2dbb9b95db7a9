// Draws the boxes, their tags and their handles over a picture.

import { classes, html } from "../ui.js";
import { centre, onScreen, percent } from "./geometry.js";
import { ends, isThing, letterOf, numberOf, thingOf } from "./work.js";

/** @import {Box} from "../types.js" */
/** @import {Controls} from "./controls.js" */
/** @import {Ghost} from "./gestures.js" */
/** @import {Relation} from "./work.js" */

const COLOURS = 8;
/** A tag sits above its box unless the box starts this near the top of the frame. */
const TAG_ROOM = 0.08;
const ACROSS = /** @type {const} */ (["left", "right"]);
const DOWN = /** @type {const} */ (["top", "bottom"]);

/** The class that gives a box and its row one colour. @param {number} number */
export const colourOf = (number) => `colour-${number % COLOURS}`;

/** @param {Box} box */
const rectangle = (box) => ({
  x: percent(box.left),
  y: percent(box.top),
  width: percent(box.right - box.left),
  height: percent(box.bottom - box.top),
});

/** @param {number[]} coordinates */
const line = (...coordinates) => {
  const [x1, y1, x2, y2] = coordinates.map(percent);
  return { x1, y1, x2, y2 };
};

/** @param {{controls: Controls, ghost: Ghost | null, graspedId: number | null}} props */
export function Overlay({ controls, ghost, graspedId }) {
  const { work, view, selected, lit } = controls;
  const marked = [lit, selected].flatMap((concept) => (concept ? ends(concept) : []));
  const shapes = work.concepts
    .filter(isThing)
    .filter(({ status }) => status !== "rejected")
    .map((thing) => {
      const offered = thing.status === "offered";
      const number = numberOf(work, thing.id);
      return {
        id: thing.id,
        box: onScreen(view, ghost?.id === thing.id ? ghost.box : thing.box),
        sign: offered ? letterOf(thing) : number,
        name: thing.name,
        look: classes({
          [offered ? "offered" : colourOf(number)]: true,
          marked: marked.includes(thing.id),
          faded: lit && !marked.includes(thing.id),
        }),
      };
    })
    .filter(({ box }) => box.right > 0 && box.left < 1 && box.bottom > 0 && box.top < 1);
  const active = shapes.find(({ id }) => id === selected?.id);
  const relation = [lit, selected].find((concept) => concept && !isThing(concept));

  return html`<div class="overlay" aria-hidden="true">
    <svg>
      ${shapes.map(
        ({ id, box, look }) => html`<g key=${id} class="shape ${look}">
          <rect class="halo" ...${rectangle(box)} />
          <rect class="outline" ...${rectangle(box)} />
        </g>`,
      )}
      ${ghost?.id === null &&
      html`<g class="shape offered marked">
        <rect class="halo" ...${rectangle(onScreen(view, ghost.box))} />
        <rect class="outline" ...${rectangle(onScreen(view, ghost.box))} />
      </g>`}
      ${relation && html`<${Link} controls=${controls} relation=${relation} />`}
      ${active && html`<${Handles} ...${active} grasped=${active.id === graspedId} />`}
    </svg>
    ${shapes.map(
      ({ id, box, sign, name, look }) => html`<span
        key=${id}
        class="tag ${look} ${box.top < TAG_ROOM ? "inside" : ""}"
        data-grip="move"
        data-id=${id}
        style=${{ left: percent(Math.max(box.left, 0)), top: percent(Math.max(box.top, 0)) }}
      >
        <b>${sign}</b>${name && html`<bdi>${name}</bdi>`}
      </span>`,
    )}
  </div>`;
}

/** @param {{controls: Controls, relation: Relation}} props */
function Link({ controls: { work, view }, relation }) {
  const [from, to] = ends(relation).map((id) => centre(onScreen(view, thingOf(work, id).box)));
  return html`<g class="link">
    <line class="halo" ...${line(from.x, from.y, to.x, to.y)} />
    <line ...${line(from.x, from.y, to.x, to.y)} />
    ${[from, to].map(({ x, y }) => html`<circle cx=${percent(x)} cy=${percent(y)} r="5" />`)}
  </g>`;
}

/**
 * An edge can be held anywhere along its length, since its ends may be out of view.
 * @param {{id: number, box: Box, look: string, grasped: boolean}} props
 */
function Handles({ id, box, look, grasped }) {
  const grip = (/** @type {string} */ name) => ({ "data-grip": name, "data-id": id });
  return html`<g class="handles ${look}">
    ${grasped && html`<rect ...${grip("move")} ...${rectangle(box)} />`}
    ${ACROSS.map((x) => html`<line ...${grip(x)} ...${line(box[x], box.top, box[x], box.bottom)} />`)}
    ${DOWN.map((y) => html`<line ...${grip(y)} ...${line(box.left, box[y], box.right, box[y])} />`)}
    ${DOWN.flatMap((y) =>
      ACROSS.map((x) => {
        const at = { cx: percent(box[x]), cy: percent(box[y]) };
        return html`<circle class="knob" r="5" ...${at} />
          <circle r="12" ...${grip(`${y} ${x}`)} ...${at} />`;
      }),
    )}
  </g>`;
}
