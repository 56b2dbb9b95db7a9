// The upload form: a folder wherever a ZIP is wanted, and a bar while the files travel.

import { zipped } from "./zip.js";

/** @param {HTMLFormElement} form */
export function enhanceUpload(form) {
  const sending = /** @type {HTMLElement} */ (form.querySelector("#sending"));
  const bar = /** @type {HTMLProgressElement} */ (sending.querySelector("progress"));

  /** Progress or, with no share, what went wrong. @param {string} text @param {number} [share] */
  function show(text, share) {
    sending.hidden = !text;
    sending.children[0].textContent = text;
    bar.hidden = share === undefined;
    sending.children[0].className = bar.hidden ? "note error" : "";
    bar.value = share ?? 0;
    form.ariaBusy = bar.hidden ? null : "true";
  }

  for (const input of form.querySelectorAll("input")) {
    if (input.accept.includes(".zip")) offerFolder(input, show);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => show("Uploading…", loaded / total);
    request.onerror = () => show("The upload broke off. Check the connection, and try again.");
    request.onload = () => {
      if (request.responseURL !== form.action) return location.assign(request.responseURL);
      // Only the complaints are taken from the reply, so that the files stay chosen.
      const errors = request.responseXML?.querySelectorAll("form [role=alert], form .errorlist");
      const words = [...(errors ?? [])].map((error) => error.textContent).join(" ");
      show(words || `The server refused the upload (${request.status}).`);
    };
    request.open("POST", form.action);
    request.responseType = "document";
    request.send(new FormData(form));
  });
}

/** @param {HTMLInputElement} input @param {(text: string, share?: number) => void} show */
function offerFolder(input, show) {
  const picker = Object.assign(document.createElement("input"), {
    type: "file",
    id: `${input.id}_folder`,
    webkitdirectory: true,
    hidden: true,
  });
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    textContent: "or a folder",
    onclick: () => picker.click(),
  });
  const row = Object.assign(document.createElement("div"), { className: "chooser" });
  input.replaceWith(row);
  row.append(input, button, picker);

  picker.onchange = async () => {
    if (!picker.files?.length) return;
    try {
      const chosen = new DataTransfer();
      chosen.items.add(await zipped([...picker.files], (share) => show("Reading the folder…", share)));
      input.files = chosen.files;
      show("");
    } catch (error) {
      show(/** @type {Error} */ (error).message);
    }
  };
}
