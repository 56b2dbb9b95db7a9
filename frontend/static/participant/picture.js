// An image that says when it is ready, and keeps trying if the network drops.

import { useEffect, useState } from "../vendor/hooks.js";
import { html } from "./ui.js";

const RETRY_MS = 2000;

/**
 * @param {{src: string, alt: string, onReady: (image: HTMLImageElement) => void,
 *   hidden?: boolean, class?: string, style?: object}} props
 */
export function Picture({ onReady, ...attributes }) {
  const [attempt, setAttempt] = useState(0);
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    if (!failed) return;
    const timer = setTimeout(() => {
      setFailed(false);
      setAttempt(attempt + 1);
    }, RETRY_MS);
    return () => clearTimeout(timer);
  }, [failed]);

  return html`<img
    key=${attempt}
    ...${attributes}
    hidden=${attributes.hidden || failed}
    draggable=${false}
    onLoad=${(/** @type {Event} */ event) =>
      onReady(/** @type {HTMLImageElement} */ (event.currentTarget))}
    onError=${() => setFailed(true)}
  />`;
}
