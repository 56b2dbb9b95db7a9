// Undo and redo over whole snapshots of the work.

import { useState } from "../../vendor/hooks.js";

/** @import {Work} from "./work.js" */

const MOST_STEPS = 200;

class History {
  /** @type {Work[]} */
  past = [];
  /** @type {Work[]} */
  future = [];
  #topic = "";

  /** @param {Work} work @param {(work: Work) => void} onChange */
  constructor(work, onChange) {
    this.work = work;
    this.onChange = onChange;
  }

  /** Changes in a row on one `topic`, such as typing a name, are undone as one. */
  change(/** @type {Work} */ work, topic = "") {
    if (!topic || topic !== this.#topic) this.past = [...this.past.slice(-MOST_STEPS), this.work];
    this.future = [];
    this.#show(work, topic);
  }

  undo() {
    this.#step(this.past, this.future);
  }

  redo() {
    this.#step(this.future, this.past);
  }

  /** @param {Work[]} from @param {Work[]} to */
  #step(from, to) {
    const work = from.pop();
    if (!work) return;
    to.push(this.work);
    this.#show(work, "");
  }

  /** @param {Work} work @param {string} topic */
  #show(work, topic) {
    this.work = work;
    this.#topic = topic;
    this.onChange(work);
  }
}

/** @param {() => Work} first @param {(work: Work) => void} onChange */
export function useHistory(first, onChange) {
  const [, redraw] = useState({});
  const [history] = useState(
    () =>
      new History(first(), (work) => {
        onChange(work);
        redraw({});
      }),
  );
  return history;
}
