// Enters a study as the same browser as before, even if its cookies have since been lost.

import { keep, recall } from "./local.js";

const form = /** @type {HTMLFormElement} */ (document.getElementById("door"));
form.browser.value = recall("browser") ?? form.browser.value;
keep("browser", form.browser.value);
if (navigator.cookieEnabled) form.submit();
