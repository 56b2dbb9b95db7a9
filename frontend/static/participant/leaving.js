// The last page: after time to note the code, goes back to the platform that pays.

const READING_MS = 5000;

const link = document.getElementById("return");
if (link && !sessionStorage.getItem(location.pathname)) {
  // Only once, so that the Back button leads to the code and stays there.
  sessionStorage.setItem(location.pathname, "left");
  setTimeout(() => link.click(), READING_MS);
}
