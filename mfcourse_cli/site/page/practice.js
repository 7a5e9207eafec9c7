// The practice box: an Exercise whose question can be replaced. practice.py generates the questions.

class PracticeExercise extends Exercise {
  constructor({ firstQuestion, questionsUrl, ...definition }) {
    super({ ...definition, key: "practice", name: "this question", stub: firstQuestion.stub });
    Object.assign(this, { questionsUrl, cursorKey: `${this.storageKey}-cursor` });
    this.getPart("next").onclick = () => this.showNextQuestion();
    this.showQuestion(firstQuestion);
  }

  // An answer belongs to one question, so it is not stored. Only the index of the last question is.
  readState() {
    return {};
  }

  writeState() {
    return true;
  }

  listAnswers() {
    return [{ code: this.code, names: this.names }];
  }

  showQuestion({ title, prompt, hints, solution, stub, check }) {
    if (this.isBusy) pythonWorker.terminate();
    Object.assign(this, { stub, check });
    this.getPart("topic").textContent = title;
    this.getPart("prompt").innerHTML = prompt;
    this.getPart("hints").innerHTML = hints.map((hint, i) => `<div class="help" hidden><b>Hint ${i + 1} of ${hints.length}.</b> ${hint}</div>`).join("");
    this.getPart("hint").textContent = "Hint";
    this.getPart("solution").hidden = true;
    this.getPart("solution").innerHTML = `<b>A solution</b>${solution}`;
    this.getPart("solve").setAttribute("aria-expanded", false);
    for (const element of queryAll("table, math[display=block]", this.element)) {
      const wrapper = createElement("span", { class: "scrolls" });
      element.replaceWith(wrapper);
      wrapper.append(element);
    }
    this.restoreState();
    this.showResult();
  }

  async showNextQuestion() {
    try {
      this.questions ??= await (await fetchOrThrow(this.questionsUrl)).json();
    } catch {
      return this.showResult(createElement("p", { class: "verdict" }, LOAD_ERROR_MESSAGE));
    }
    this.questionIndex = ((this.questionIndex ?? (Number(readStoredJson(this.cursorKey).index) || 0)) + 1) % this.questions.length;
    writeStorage(this.cursorKey, JSON.stringify({ index: this.questionIndex }));
    this.showQuestion(this.questions[this.questionIndex]);
    queryAll("math", this.getPart("prompt")).forEach(trimSquareRootWidths);
    updateScrollContainers();
    this.element.scrollIntoView({ block: "nearest" });
  }
}

if (page.practice) new PracticeExercise(page.practice);
