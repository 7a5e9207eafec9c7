// Run check requests through the site's Pyodide under Node.js. verification.py starts this in assets/.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const job = await json(process.stdin);
const { numpy, loaders } = JSON.parse(readFileSync("python/setup.json"));
const { loadPyodide } = await import(pathToFileURL(join(job.pyodide, "pyodide.mjs")));
const { createChecker } = await import(`data:text/javascript;base64,${readFileSync("python/checker.js", "base64")}`);
const readBytes = path => new Uint8Array(readFileSync(path));
let notebookDirectory;

// Return a saved value. If it is missing, first run the loader `call` in native Python to save it.
function readFile(filename, call) {
  const path = join("values", filename);
  if (!existsSync(path)) {
    spawnSync(job.python, ["-m", "mfcourse_cli.site.verification", resolve("values"), call], { cwd: notebookDirectory });
  }
  if (existsSync(path)) return readBytes(path);
}

const startChecker = async () =>
  createChecker(await loadPyodide({ stdLibURL: resolve("python/python_stdlib.zip") }), { numpyUrl: resolve("python", numpy), sourceArchive: readBytes("python/course.zip"), loaders, readFile });

const verdicts = [];
let checkAnswer;
for (const request of job.requests) {
  notebookDirectory = request.directory;
  checkAnswer ??= await startChecker();
  try {
    verdicts.push(checkAnswer(request, () => {}));
  } catch (error) {
    verdicts.push({ status: "unchecked", message: error.message });
  }
  // Restart after a failure: a partially imported module could make a later import succeed wrongly.
  if (verdicts.at(-1).status !== "right") checkAnswer = null;
}
writeFileSync("verdicts.json", JSON.stringify(verdicts));
