// Prepare a Pyodide instance to check answers. Both worker.js and verify.mjs use this module.
// `readFile(filename, call)` synchronously returns the bytes of a saved value, or undefined.

export async function createChecker(pyodide, { numpyUrl, sourceArchive, loaders, readFile }) {
  await pyodide.loadPackage(numpyUrl, { messageCallback() {} });
  pyodide.unpackArchive(await sourceArchive, "zip");
  const checker = pyodide.pyimport("mfcourse_cli.site.browser_checker").AnswerChecker(readFile, JSON.stringify(loaders));
  return (request, onOutput) => JSON.parse(checker.check_answer(JSON.stringify(request), onOutput));
}
