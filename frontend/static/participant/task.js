// The task page: progress, the current question or the reason to wait, and how saving is going.

import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { render } from "../vendor/preact.js";
import { FeedbackDialog, ProblemDialog } from "./dialogs.js";
import { Editor } from "./editor/editor.js";
import { LastAnswer, Oracle } from "./oracle.js";
import { Rehearsal } from "./rehearsal.js";
import { Session } from "./session.js";
import { html, icon } from "./ui.js";
import { worded } from "./words.js";

/** @import {Answer, Setup} from "./types.js" */

const WAITING = {
  held: [
    "Others hold the remaining questions",
    "If one of them leaves, their question comes to you. If not, you will finish shortly.",
  ],
  choosing: ["Choosing more questions", "The next ones depend on the answers so far."],
  paused: ["The study is paused", "Your answers so far are saved."],
  working: ["One moment", "Your answers are on their way."],
  over: ["That was the last one", "Your answers are on their way."],
  done: ["That was the last one", "Your answers are saved."],
};

/** @param {{run: Session | Rehearsal}} props */
function TaskPage({ run }) {
  const [, redraw] = useState({});
  const [reporting, setReporting] = useState(false);
  useLayoutEffect(() => {
    run.onChange = () => redraw({});
  }, []);

  const { setup, queue, last } = run;
  const [question] = queue;
  const session = run instanceof Session ? run : null;
  const onAnswer = (/** @type {Answer} */ answer) => run.answer(answer);
  const [title, explanation] = question
    ? [worded(setup.heading, question.label)]
    : WAITING[run.turn.status];

  return html`
    <header class="bar">
      <h1 dir="auto">${title}</h1>
      <${Progress} mode=${setup.mode} done=${run.done} share=${run.turn.share} />
      <button class="quiet" onClick=${showHelp}>Instructions</button>
    </header>
    <main>
      <div role="alert" class="alerts">
        ${run.failures > 0 &&
        html`<p>
          <b>Not saved yet.</b> We can’t reach the server. Your work is kept on this device, and we
          keep trying.
        </p>`}
        ${run.refusal && html`<p>${run.refusal}</p>`}
      </div>
      ${!question
        ? html`<div class="waiting" role="status">
            <span class="spinner" />
            <p>${explanation}</p>
            <p class="hint">Keep this page open. It carries on by itself.</p>
          </div>`
        : setup.task === "oracle"
          ? html`<${Oracle} cards=${setup.classes} queue=${queue} onAnswer=${onAnswer} />`
          : html`<${Editor}
              key=${question.key}
              setup=${setup}
              question=${question}
              drafts=${session}
              submitting=${run.submitting}
              onAnswer=${onAnswer}
            />`}
    </main>
    <footer class="foot">
      ${setup.task === "oracle"
        ? last && html`<${LastAnswer} answer=${last.answer} onUndo=${() => run.undo()} />`
        : session && html`<p class="saving">${session.saved ? "All saved" : "Saving…"}</p>`}
      ${question &&
      setup.mode !== "practice" &&
      html`<button class="quiet report" disabled=${run.submitting} onClick=${() => setReporting(true)}>
        ${icon("flag")} <span>Report a problem<span class="roomy"> with this item</span></span>
      </button>`}
    </footer>
    ${reporting &&
    html`<${ProblemDialog}
      onReport=${(/** @type {string} */ problem) => session?.report(problem)}
      onClose=${() => setReporting(false)}
    />`}
    ${run instanceof Rehearsal &&
    run.feedback &&
    html`<${FeedbackDialog}
      setup=${setup}
      feedback=${run.feedback}
      onAgain=${() => run.startAgain()}
    />`}
  `;
}

/** @param {{mode: Setup["mode"], done: number, share: number}} props */
function Progress({ mode, done, share }) {
  if (!share) return html`<div class="progress">${done} answered</div>`;
  return html`<div class="progress">
    ${mode !== "live" && html`<span class="pill">${mode}</span>`}
    <progress aria-label="Questions answered" value=${done} max=${share} />
    <span>${Math.min(done + 1, share)} of ${share}</span>
  </div>`;
}

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const showHelp = () => /** @type {HTMLDialogElement} */ (element("help")).showModal();

/** @type {Setup} */
const setup = JSON.parse(element("setup").textContent);
const run = setup.mode === "live" ? new Session(setup) : new Rehearsal(setup);
render(html`<${TaskPage} run=${run} />`, element("task"));
if (setup.mode === "preview") showHelp();
