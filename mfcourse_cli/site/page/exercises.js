// The exercises of a page: their answers, checks, hints and progress.

class Exercise {
  constructor(definition) {
    const element = document.getElementById(`exercise-${definition.key}`);
    Object.assign(this, definition, { element, storageKey: getAnswerKey(page.file, definition.key) });
    this.getPart = className => element.querySelector(`.${className}`);
    this.setText = createEditor(this.getPart("editor"), {
      onChange: code => this.saveState({ code }),
      onRun: () => this.isCheckable && this.checkAnswer(),
    });
    this.getPart("check").hidden = !this.isCheckable;
    this.getPart("needs").hidden = this.isCheckable;
    if (!this.isCheckable) this.getPart("keys").textContent = "Esc, then Tab, moves on.";
    this.getPart("check").onclick = ({ detail: clickCount }) => {
      if (clickCount > 1) return; // the button alternates between Check and Stop, so a double click would undo itself
      if (this.isBusy) pythonWorker.terminate();
      else this.checkAnswer();
    };
    this.getPart("reset").onclick = () => this.resetAnswer();
    this.getPart("solve").onclick = ({ target }) =>
      target.setAttribute("aria-expanded", !this.getPart("solution").toggleAttribute("hidden"));
    this.getPart("hint")?.addEventListener("click", ({ target }) => {
      const [nextHint, ...laterHints] = queryAll(".help[hidden]", element);
      if (nextHint) nextHint.hidden = false;
      else queryAll(".help", element).forEach(hint => (hint.hidden = true));
      target.textContent = !nextHint ? "Hint" : laterHints.length ? "Next hint" : "Hide hints";
    });
    this.restoreState();
  }

  get code() {
    return this.state.code ?? this.stub;
  }

  readState() {
    return readStoredJson(this.storageKey);
  }

  writeState() {
    return writeStorage(this.storageKey, JSON.stringify(this.state));
  }

  // This answer, after the earlier answers whose names it may use.
  listAnswers() {
    return exercises.slice(0, exercises.indexOf(this) + 1).map(({ code, names }) => ({ code, names }));
  }

  restoreState() {
    this.state = this.readState();
    this.setText(this.code);
    this.getPart("solved").hidden = !this.state.solved;
  }

  saveState(changes) {
    this.state = { ...this.state, ...changes };
    this.getPart("solved").hidden = !this.state.solved;
    this.getPart("result").classList.add("stale");
    if (this.writeState()) return;
    const warning = "This browser will not keep your answer. Before you leave, download the notebook at the end of the page.";
    if (!this.getPart("unsaved")) this.getPart("actions").after(createElement("p", { class: "aside unsaved", role: "alert" }, warning));
  }

  resetAnswer() {
    if (this.code !== this.stub && !confirm(`Discard your answer to ${this.name}?`)) return;
    if (this.isBusy) pythonWorker.terminate();
    this.saveState({ code: undefined, solved: false });
    this.setText(this.code);
    this.showResult();
    showProgress();
  }

  showResult(...nodes) {
    this.getPart("result").classList.remove("stale");
    this.getPart("result").replaceChildren(...nodes);
  }

  async checkAnswer() {
    if (this.isBusy) return;
    const [answers, check] = [this.listAnswers(), this.check];
    const progressBar = createElement("progress", { "aria-label": "Loading Python" });
    const showStatus = (...nodes) => this.showResult(createElement("p", { class: "working" }, ...nodes));
    this.setBusy(true);
    if (!pythonWorker.isIdle) showStatus("Loading Python for this visit. ", progressBar);
    const { status, heading, message, printed } = await pythonWorker.runCheck({ answers, check }, ({ progress, running }) => {
      if (running) showStatus("Checking…");
      else if (progress < 0.99) progressBar.value = progress;
      else progressBar.removeAttribute("value");
    });
    this.setBusy(false);
    if (check !== this.check) return; // the question has been replaced
    if (status !== "unchecked") this.saveState({ solved: status === "right" });
    const messageNodes = message.split(/`([^`]+)`/).map((text, i) => (i % 2 ? createElement("code", {}, text) : text));
    this.showResult(
      ...(printed ? [createElement("pre", { class: "printed", tabindex: 0 }, printed)] : []),
      createElement("p", { class: "verdict", "data-status": status }, createElement("b", {}, heading), " ", ...messageNodes),
    );
    this.getPart("result").classList.toggle("stale", this.code !== answers.at(-1).code);
    showProgress();
  }

  setBusy(isBusy) {
    this.isBusy = isBusy;
    this.getPart("check").textContent = isBusy ? "Stop" : "Check";
  }
}

const exercises = page.exercises.map(definition => new Exercise(definition));

function showProgress() {
  for (const label of queryAll(".progress")) {
    const { file, keys } = label.dataset;
    const states = file ? keys.split(" ").map(key => readStoredJson(getAnswerKey(file, key))) : exercises.map(({ state }) => state);
    const solvedCount = states.filter(({ solved }) => solved).length;
    label.textContent = solvedCount ? `${solvedCount} of ${states.length} solved.` : "";
  }
}

async function downloadAnswers() {
  const notebook = await (await fetchOrThrow(page.notebookUrl)).json();
  for (const { cellId, code, stub, ending } of exercises) {
    if (code === stub) continue;
    const source = code.includes(ending.trim()) ? code : `${code.trimEnd()}\n\n${ending}`;
    Object.assign(notebook.cells.find(({ id }) => id === cellId), { source, outputs: [], execution_count: null });
  }
  const blob = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  const filename = decodeURIComponent(page.notebookUrl.split("/").pop());
  const link = createElement("a", { href: URL.createObjectURL(blob), download: filename });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

document.querySelector(".download-answers button")?.addEventListener("click", async ({ target }) => {
  target.nextElementSibling.textContent = await downloadAnswers().then(() => "", () => LOAD_ERROR_MESSAGE);
});

// Another tab can change a stored answer, also while this page is in the back/forward cache.
function reloadAnswers(isStale) {
  exercises.filter(isStale).forEach(exercise => exercise.restoreState());
  showProgress();
}
addEventListener("storage", ({ key }) => reloadAnswers(({ storageKey }) => storageKey === key));
addEventListener("pageshow", ({ persisted }) => reloadAnswers(({ getPart }) => persisted && !getPart("unsaved")));
showProgress();
