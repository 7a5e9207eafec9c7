// Wrappers for localStorage and fetch.

// One key for each answer, so that tabs do not overwrite each other. The path separates sites on one origin.
const getAnswerKey = (file, key) => `mfcourse:${new URL(".", location).pathname}${file}:${key}`;

function readStoredJson(key) {
  try {
    return JSON.parse(localStorage.getItem(key)) ?? {};
  } catch {
    return {};
  }
}

// Return false if localStorage is disabled or full.
function writeStorage(key, text) {
  try {
    localStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

const LOAD_ERROR_MESSAGE =
  location.protocol === "file:"
    ? "This needs a web server. In the site's directory run “python -m http.server”, and open the URL that it prints."
    : "That could not be loaded. Check your connection and try again, or reload the page.";

async function fetchOrThrow(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP ${response.status} for ${url}`);
  return response;
}
