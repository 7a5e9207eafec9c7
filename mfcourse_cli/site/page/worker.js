// The Web Worker that runs Python. One instance checks answers, and is terminated to stop an infinite loop.
// Another serves the page's live explorers.

import { createChecker } from "./checker.js";
import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide } from "./pyodide.js";

const resolveUrl = path => new URL(path, import.meta.url).href;
const nativeFetch = fetch;

// Pyodide fetches its own files, so progress is measured by wrapping the global `fetch`.
function trackDownloads(totalBytes) {
  let loadedBytes = 0;
  self.fetch = async (url, options) => {
    try {
      const response = await nativeFetch(url, options);
      if (!response.ok) throw new Error(`HTTP ${response.status} for ${url}`);
      const chunks = [];
      for (let chunk, reader = response.body.getReader(); (chunk = (await reader.read()).value); ) {
        chunks.push(chunk);
        postMessage({ progress: (loadedBytes += chunk.length) / totalBytes });
      }
      // Streaming compilation requires this MIME type, which some hosts do not send.
      return new Response(new Blob(chunks), { headers: /\.wasm$/.test(url) ? { "Content-Type": "application/wasm" } : {} });
    } catch (error) {
      postMessage({ failure: error.message }); // `loadPyodide` would otherwise never settle
      throw error;
    }
  };
}

// The request is synchronous, because a student's code cannot await a promise.
function readFile(filename) {
  const request = new XMLHttpRequest();
  request.open("GET", resolveUrl(`../values/${filename}`), false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status === 200) return request.response;
  if (request.status >= 500) throw new Error(`HTTP ${request.status} for ${filename}`);
}

async function startPython() {
  const { numpy, loaders, size } = await (await fetch(resolveUrl("setup.json"), { cache: "no-cache" })).json();
  trackDownloads(size);
  const sourceArchive = fetch(resolveUrl("course.zip"), { cache: "no-cache" }).then(response => response.arrayBuffer());
  const pyodide = await loadPyodide({ indexURL: resolveUrl("."), createPyodideModule });
  return { pyodide, checkAnswer: await createChecker(pyodide, { numpyUrl: resolveUrl(numpy), sourceArchive, loaders, readFile }) };
}

let explorerHost;
function handleExplorerRequest(pyodide, request) {
  explorerHost ??= pyodide.pyimport("mfcourse_cli.site.browser_explorers").ExplorerHost();
  const pythonRequest = pyodide.toPy(request);
  try {
    explorerHost.handle_request(pythonRequest, (json, pythonBuffers) => {
      const buffers = pythonBuffers.toJs();
      postMessage({ ...JSON.parse(json), id: request.id, buffers }, buffers.map(({ buffer }) => buffer));
    });
  } finally {
    pythonRequest.destroy();
  }
}

const pythonPromise = startPython();
onmessage = async ({ data: request }) => {
  try {
    const { pyodide, checkAnswer } = await pythonPromise;
    if ("explorerIndex" in request) return handleExplorerRequest(pyodide, request);
    postMessage({ running: true });
    // Output is posted as it is printed, so that the page still has it after a termination.
    postMessage({ verdict: checkAnswer(request, output => postMessage({ output })) });
  } catch (error) {
    postMessage({ failure: error.message });
  }
};
