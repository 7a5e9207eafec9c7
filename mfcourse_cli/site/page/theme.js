// Runs before the first paint, so that the default theme does not flash before the stored one.
try {
  document.documentElement.dataset.theme = localStorage.getItem("mfcourse:theme") ?? "";
} catch {} // localStorage is disabled
