// The last page: copies the code, and goes back to the platform unless asked to stay.

const LEAVE_MS = 5000;

const [code, copy, onward, stay, leaving] = ["code", "copy", "onward", "stay", "leaving"].map((id) =>
  document.getElementById(id),
);

if (code && copy) {
  copy.onclick = async () => {
    // The clipboard is closed to pages without HTTPS. There the code is at least selected.
    getSelection()?.selectAllChildren(code);
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(code.textContent);
    copy.textContent = "Copied";
  };
}

if (onward && stay && leaving) {
  const timer = setTimeout(() => onward.click(), LEAVE_MS);
  stay.onclick = () => {
    clearTimeout(timer);
    stay.hidden = leaving.hidden = true;
    onward.focus();
  };
}
