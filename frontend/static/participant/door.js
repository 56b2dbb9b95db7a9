// Enters the study with this browser's key. It is kept here too, so it outlives the cookies.

import { keep, recall } from "./local.js";

const key = /** @type {HTMLInputElement} */ (document.querySelector("[name=browser]"));
key.value = recall("browser") ?? key.value;
keep("browser", key.value);
key.form?.submit();
