// The oracle task: one item, the classes, and one key or tap to answer.

import { useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
import { Picture } from "./picture.js";
import { classes, html, icon, inputOf, isCommand, useKeys } from "./ui.js";
import { matching, spoken } from "./words.js";

/** @import {Answer, ClassCard, OracleAnswer, Question} from "./types.js" */

const NUMBER_KEYS = 9;
const SHORT_TEXT = 280;
const OTHERS = /** @type {const} */ ([
  { other: "none", title: "None of these", shortcut: "0" },
  { other: "cant_tell", title: "Can’t tell", shortcut: "?" },
]);

/** @param {{cards: ClassCard[], queue: Question[], onAnswer: (answer: Answer) => void}} props */
export function Oracle({ cards, queue, onAnswer }) {
  const [question] = queue;
  const [loaded, setLoaded] = useState(/** @type {string[]} */ ([]));
  const [typed, setTyped] = useState("");
  const search = useRef(/** @type {HTMLInputElement | null} */ (null));
  const cardOf = useMemo(() => new Map(cards.map((card) => [card.name, card])), [cards]);
  useLayoutEffect(() => setTyped(""), [question.key]);

  const many = cards.length > NUMBER_KEYS;
  const names = [...cardOf.keys()];
  const found = !many ? names : typed.trim() ? matching(names, typed) : question.shortlist;
  const offered = found.slice(0, NUMBER_KEYS);
  // Nobody may answer for a picture that they cannot see yet.
  const visible = !question.picture || loaded.includes(question.key);

  /** @param {OracleAnswer} answer */
  const give = (answer) => {
    if (!visible) return;
    search.current?.blur();
    onAnswer(answer);
  };

  useKeys((event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target === search.current) {
      if (event.key === "Enter" && typed.trim() && offered.length) give({ label: offered[0] });
      if (event.key === "Escape") {
        setTyped("");
        search.current?.blur();
      }
      return;
    }
    if (!shortcutsAreOn()) return;
    const label = /^[1-9]$/.test(event.key) && offered[Number(event.key) - 1];
    const other = OTHERS.find(({ shortcut }) => shortcut === event.key)?.other;
    if (label) give({ label });
    else if (other) give({ other });
    else if (/^\p{L}$/u.test(event.key)) search.current?.focus();
  });

  /** The second half of a double click would answer the next item unseen. */
  const clicked = (/** @type {OracleAnswer} */ answer) => (/** @type {MouseEvent} */ event) =>
    event.detail < 2 && give(answer);
  /** @param {number} position */
  const shortcutAt = (position) => (!typed ? String(position + 1) : position ? "" : "Enter");

  return html`<div class="oracle" data-question=${question.key} data-ready=${visible}>
    <div class=${question.picture ? "item" : "item written"}>
      ${!visible && html`<p class="loading">Loading the picture…</p>`}
      ${queue
        .filter(({ picture }) => picture)
        .map(
          ({ key, picture }) => html`<${Picture}
            key=${key}
            src=${picture}
            alt="The picture to judge"
            hidden=${key !== question.key}
            onReady=${() => setLoaded((keys) => [...keys.slice(-NUMBER_KEYS), key])}
          />`,
        )}
      ${!question.picture &&
      html`<section
        key=${question.key}
        class=${classes({ passage: true, short: question.text.length <= SHORT_TEXT })}
        tabindex="0"
        aria-label="The text to judge"
      >
        <p dir="auto">${question.text}</p>
      </section>`}
    </div>
    <div class="answers" role="group" aria-label="Your answer">
      ${many &&
      html`<input
        ref=${search}
        type="search"
        dir="auto"
        autocomplete="off"
        aria-label="Search all the choices"
        placeholder=${`Type to search all ${cards.length.toLocaleString("en")} choices`}
        value=${typed}
        onInput=${(/** @type {Event} */ event) => setTyped(inputOf(event).value)}
      />`}
      <div class="choices">
        ${offered.map(
          (name, position) => html`<${Choice}
            key=${position}
            title=${spoken(name)}
            card=${cardOf.get(name)}
            shortcut=${shortcutAt(position)}
            onClick=${clicked({ label: name })}
          />`,
        )}
      </div>
      ${many && html`<p class="hint" role="status">${typed.trim() && searchNote(found.length)}</p>`}
      <div class="others">
        ${OTHERS.map(
          ({ other, title, shortcut }) => html`<${Choice}
            title=${title}
            shortcut=${typed ? "" : shortcut}
            onClick=${clicked({ other })}
          />`,
        )}
      </div>
    </div>
  </div>`;
}

/** @param {number} count */
function searchNote(count) {
  if (count > NUMBER_KEYS) return `${count - NUMBER_KEYS} more match. Keep typing to narrow them.`;
  return count ? "" : "Nothing matches. Try another word.";
}

/** Speech input sends stray letters, so single-key shortcuts can be switched off in the help. */
const shortcutsAreOn = () => document.querySelector("#shortcuts:checked") !== null;

/** @param {{title: string, card?: ClassCard, shortcut: string, onClick: Function}} props */
function Choice({ title, card, shortcut, onClick }) {
  return html`<button class="choice" aria-keyshortcuts=${shortcut || null} onClick=${onClick}>
    <kbd aria-hidden="true" class=${classes({ none: !shortcut })}>
      ${shortcut === "Enter" ? "↵" : shortcut}
    </kbd>
    <span class="words">
      <bdi>${title}</bdi>
      ${card?.description && html`<small dir="auto">${card.description}</small>`}
    </span>
    ${card?.examples.map((src) => html`<img key=${src} src=${src} alt="" />`)}
  </button>`;
}

/** @param {{answer: OracleAnswer, onUndo: () => void}} props */
export function LastAnswer({ answer, onUndo }) {
  useKeys((event) => {
    const typing = event.target instanceof HTMLInputElement;
    if (!typing && !event.repeat && (isCommand(event, "z") || event.key === "Backspace")) onUndo();
  });
  const title =
    "label" in answer
      ? spoken(answer.label)
      : OTHERS.find(({ other }) => other === answer.other)?.title;
  return html`<p class="last">
    <span role="status"><span class="roomy">You answered </span><b><bdi>${title}</bdi></b></span>
    <button class="quiet" aria-keyshortcuts="Backspace" onClick=${onUndo}>
      ${icon("undo")} Undo
    </button>
  </p>`;
}
