// The editor's state, and everything that the picture and the list can do to it.

import { useLayoutEffect, useMemo, useState } from "../../vendor/hooks.js";
import { spoken, withArticle } from "../words.js";
import { middleOf, spanning, WHOLE } from "./geometry.js";
import { useHistory } from "./history.js";
import { OBJECTS } from "./vocabulary.js";
import { added, changed, gaps, isKept, isThing, nextId, removed, startingWork } from "./work.js";

/** @import {Box, Question, Setup} from "../types.js" */
/** @import {Session} from "../session.js" */
/** @import {Concept, Thing} from "./work.js" */
/** @typedef {ReturnType<typeof useControls>} Controls */

/** A box added by keyboard spans this much of the view on each side of its middle. */
const STARTING_REACH = 0.15;

/** The element id of one field of a row. @param {number} id @param {string} field */
export const fieldId = (id, field) => `concept-${id}-${field}`;

/** @param {Setup} setup @param {Question} question @param {Session | null} drafts */
export function useControls(setup, question, drafts) {
  const history = useHistory(
    () => drafts?.restore(question) ?? startingWork(question),
    (work) => drafts?.save(work),
  );
  const [view, setView] = useState(WHOLE);
  const [tool, setTool] = useState(/** @type {"draw" | "corners" | "pan"} */ ("draw"));
  const [selectedId, select] = useState(/** @type {number | null} */ (null));
  const [litId, light] = useState(/** @type {number | null} */ (null));
  const [relatingId, startRelating] = useState(/** @type {number | null} */ (null));
  const [focusWanted, setFocusWanted] = useState({ id: "" });
  // The element may not exist until the change that asked for it has been drawn.
  useLayoutEffect(() => {
    const wanted = document.getElementById(focusWanted.id);
    wanted?.closest(".row")?.scrollIntoView({ block: "nearest" });
    wanted?.focus();
  }, [focusWanted]);
  const names = useMemo(
    () => [
      ...new Set([...question.objects.map(({ name }) => name), ...OBJECTS]),
    ],
    [],
  );

  const { work } = history;
  const written = !question.picture;
  /** The element from which the next concept is added. */
  const start = written ? "passage" : "add-box";
  /** An undo can take away the concept that an id points to. @param {number | null} id */
  const find = (id) => work.concepts.find((concept) => concept.id === id && isKept(work, concept));
  const relating = /** @type {Thing | undefined} */ (find(relatingId));
  const focus = (/** @type {string} */ id) => setFocusWanted({ id });

  /** Adds a concept, and puts the cursor in its row. @param {Parameters<added>[1]} fields */
  function add(fields, field = "name", base = history.work) {
    const id = nextId(base);
    history.change(added(base, fields));
    setTool("draw");
    startRelating(null);
    select(id);
    focus(fieldId(id, field));
  }

  /** Moves the cursor to whatever is left to do, starting after the row `id`. */
  function carryOn(/** @type {number} */ id) {
    const left = gaps(history.work);
    const gap = left.find((candidate) => candidate.id > id) ?? left[0];
    focus(gap ? fieldId(gap.id, gap.field) : start);
  }

  return {
    history,
    work,
    names,
    written,
    start,
    /** The class, as it reads in a sentence. */
    label: written ? `“${spoken(question.label)}”` : withArticle(question.label),
    /** SHOULD-KNOW judges a dozen given concepts; REALLY-KNOWS describes a few new ones. */
    judging: setup.task === "should_know",
    view,
    setView,
    tool,
    setTool,
    selected: find(selectedId),
    select,
    lit: find(litId),
    light,
    relating,
    startRelating,
    focus,
    carryOn,

    /** @param {number} id @param {Partial<Thing>} fields */
    edit(id, fields, topic = "") {
      history.change(changed(history.work, id, fields), topic && `${id} ${topic}`);
    },

    /** @param {Concept} concept */
    remove(concept) {
      history.change(removed(history.work, concept));
    },

    /** @param {Box} box */
    addBox(box) {
      add({ box, attributes: "" });
    },

    /** Words that have a row already are not marked twice. @param {Box} box @param {string} name */
    addWords(box, name) {
      const same = work.concepts
        .filter(isThing)
        .find((thing) => thing.box.left === box.left && thing.box.right === box.right);
      const fields = { box, name, attributes: "" };
      if (same?.status === "kept") focus(fieldId(same.id, "rating"));
      else add(fields, "rating", same ? removed(history.work, same) : history.work);
      setTool("draw");
    },

    addBoxInView() {
      const { x, y } = middleOf(view);
      const reach = STARTING_REACH / view.zoom;
      const box = spanning({ x: x - reach, y: y - reach }, { x: x + reach, y: y + reach });
      add({ box, attributes: "" }, "box");
    },

    /** Accepts a ready box, finishes a relation, or selects. @param {Concept} concept */
    pick(concept) {
      if (!isThing(concept)) return;
      if (concept.status === "offered") {
        const { box, attributes } = concept;
        add({ box, attributes }, "name", removed(history.work, concept));
      } else if (relating && relating.id !== concept.id) {
        add({ subject: relating.id, object: concept.id });
      } else {
        select(concept.id);
        document.getElementById(fieldId(concept.id, "box"))?.focus();
      }
    },
  };
}
