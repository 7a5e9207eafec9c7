// Run bytecode.py on each archive, and write the results to the working directory.
// Arguments: Pyodide's directory, the path of bytecode.py, and the archives. dependencies.py starts this.

import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

const [pyodideDirectory, scriptPath, ...archivePaths] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(pyodideDirectory, "pyodide.mjs")));
const pyodide = await loadPyodide();
pyodide.runPython(readFileSync(scriptPath, "utf8"));
for (const path of archivePaths) {
  pyodide.FS.writeFile("source.zip", readFileSync(path));
  pyodide.runPython('compile_zip_to_bytecode("source.zip", "target.zip")');
  writeFileSync(basename(path), pyodide.FS.readFile("target.zip"));
}
