// The editor for both concept tasks: the picture or text, the list of concepts, and the next step.

import { useLayoutEffect, useState } from "../../vendor/hooks.js";
import { classes, html, icon, isCommand, useKeys } from "../ui.js";
import { fieldId, useControls } from "./controls.js";
import { Passage } from "./passage.js";
import { Row } from "./row.js";
import { Stage } from "./stage.js";
import { gaps, isThing, kept, letterOf, toAnswer } from "./work.js";

/** @import {Session} from "../session.js" */
/** @import {Answer, Question, Setup} from "../types.js" */
/** @import {Controls} from "./controls.js" */
/** @import {Thing} from "./work.js" */

/**
 * @param {{setup: Setup, question: Question, drafts: Session | null, submitting: boolean,
 *   onAnswer: (answer: Answer) => void}} props
 */
export function Editor({ setup, question, drafts, submitting, onAnswer }) {
  const controls = useControls(setup, question, drafts);
  const { history, work, judging, written } = controls;
  // Gaps are marked only after a try at submitting, so that a fresh list is not a wall of red.
  const [checked, setChecked] = useState(false);
  useLayoutEffect(() => scrollTo(0, 0), []);

  const rows = work.concepts.filter(({ status }) => status !== "offered");
  const empty = !kept(work).length && !work.nothing;
  const [gap] = gaps(work);
  const complete = !gap && !empty;

  function submit() {
    if (submitting) return;
    setChecked(!complete);
    if (complete) onAnswer(toAnswer(history.work, written ? null : controls.names));
    else controls.focus(gap ? fieldId(gap.id, gap.field) : controls.start);
  }

  useKeys((event) => {
    if (submitting) return;
    if (isCommand(event, "enter")) submit();
    else if (isCommand(event, "y") || (isCommand(event, "z") && event.shiftKey)) history.redo();
    else if (isCommand(event, "z")) history.undo();
    else if (event.key === "Escape") {
      if (controls.relating) controls.focus(fieldId(controls.relating.id, "relate"));
      controls.startRelating(null);
      controls.setTool("draw");
    } else return;
    event.preventDefault();
  });

  return html`<div
    class=${classes({ editor: true, judging, describing: !judging, submitting })}
    data-question=${question.key}
  >
    <${written ? Passage : Stage} controls=${controls} question=${question} />
    <section class="panel" aria-labelledby="scale">
      <div class="scale">
        <h2 id="scale">How much does each show <bdi>${controls.label}</bdi>?</h2>
        <p class="ends"><span>1 = not at all</span><span>20 = gives it away</span></p>
        ${judging &&
        html`<p class="columns" aria-hidden="true">
          <span>Needed</span><span>Note</span>
          <span>${written ? "" : "Relate"}</span><span>${written ? "Remove" : "Wrong"}</span>
        </p>`}
      </div>
      <div class="list" inert=${submitting}>
        <ul>
          ${rows.map(
            (concept) =>
              html`<${Row} key=${concept.id} controls=${controls} concept=${concept} checked=${checked} />`,
          )}
        </ul>
        ${!judging && html`<${Offers} controls=${controls} />`}
      </div>
      <div class="next">
        <p role="status" class=${classes({ amiss: checked && !complete })}>
          ${written ? nextStepInText(controls) : nextStep(controls)}
        </p>
        <button
          id="add-box"
          aria-pressed=${controls.tool === "corners"}
          disabled=${submitting}
          onClick=${(/** @type {MouseEvent} */ event) => {
            if (event.detail > 0) controls.setTool(controls.tool === "corners" ? "draw" : "corners");
            else if (written) controls.focus(controls.start);
            else controls.addBoxInView();
          }}
        >
          ${icon("plus")} ${written ? "Add a phrase" : "Add a box"}
        </button>
        <button class=${classes({ primary: complete })} aria-disabled=${submitting} onClick=${submit}>
          ${submitting ? "Sending…" : "Submit"}
        </button>
      </div>
    </section>
  </div>`;
}

/** The one thing to do next, in words. @param {Controls} controls */
function nextStep({ work, judging, tool, relating, label }) {
  const concepts = kept(work);
  const [gap] = gaps(work);
  if (tool === "corners") return "Drag across the thing, or click two opposite corners of it.";
  if (relating) return "Choose the other box, in the list or on the picture.";
  if (gap) return gap.words;
  if (work.nothing) return "Ready to submit.";
  if (!judging) {
    return concepts.length
      ? "Box anything else that is bright, relate boxes that go together, or submit."
      : "Drag a box around a bright area.";
  }
  if (!concepts.length) return `Drag a box around something that shows ${label}.`;
  return concepts.some(({ indispensable }) => indispensable)
    ? "Is anything missing? Drag a box around it. If not, submit."
    : `Tick “Needed” for the fewest that tell you it is ${label}.`;
}

/** @param {Controls} controls */
function nextStepInText({ work, judging, tool, label }) {
  const concepts = kept(work);
  const [gap] = gaps(work, true);
  if (tool === "corners") return "Choose the first word of the phrase, and then the last.";
  if (gap) return gap.words;
  if (work.nothing) return "Ready to submit.";
  if (!judging) return concepts.length ? "Mark any other bright word, or submit." : "Choose a bright word.";
  if (concepts.every(({ given }) => given)) return `Choose the words in the text that show ${label}.`;
  return concepts.some(({ indispensable }) => indispensable)
    ? "Is any word missing? Choose it. If not, submit."
    : `Tick “Needed” for the fewest that tell you it is ${label}.`;
}

/** The ready boxes, and the way out when nothing can be named. @param {{controls: Controls}} props */
function Offers({ controls }) {
  const { work, history, written } = controls;
  const titleOf = (/** @type {Thing} */ offer) => (written ? `“${offer.name}”` : `box ${letterOf(offer)}`);
  const offers = work.concepts.filter(isThing).filter(({ status }) => status === "offered");
  const blank = !kept(work).length;
  return html`<div class=${classes({ offers: true, blank })}>
    ${blank &&
    (written
      ? html`<p><b>Mark each word or phrase that is lit up.</b> Small words such as “and” count too.</p>`
      : html`<p>
          <b>Box each thing that the heat map lights up.</b> Walls, floors and other background
          count too.
        </p>`)}
    ${offers.length > 0 &&
    html`<div class="ready" role="group" aria-label="Suggested ${written ? "words" : "boxes"}">
      ${offers.map(
        (offer) => html`<span key=${offer.id} class="offer">
          <button onClick=${() => (written ? controls.addWords(offer.box, offer.name) : controls.pick(offer))}>
            Use ${titleOf(offer)}
          </button>
          <button
            aria-label="Dismiss ${titleOf(offer)}"
            onClick=${() => {
              controls.remove(offer);
              controls.focus(controls.start);
            }}
          >
            ${icon("cross")}
          </button>
        </span>`,
      )}
    </div>`}
    ${blank &&
    html`<label class="option">
      <input
        type="checkbox"
        checked=${work.nothing}
        onChange=${() => history.change({ ...work, nothing: !work.nothing })}
      />
      ${written ? "No word is lit up" : "Nothing recognisable is highlighted"}
    </label>`}
  </div>`;
}
