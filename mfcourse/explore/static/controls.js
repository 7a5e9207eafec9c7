// The input fields. Each factory returns its elements, and `show`, which displays a value.

const KEY_STEPS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, Home: -Infinity, End: Infinity };

function createSlider(control, setValue, showNotice) {
  const { label, labels, positions, numeric } = control;
  const lastIndex = labels.length - 1;
  let entry;
  const range = createElement("input", {
    type: "range", "aria-label": label, min: 0, max: positions ? 1 : lastIndex, step: positions ? "any" : 1,
    oninput() {
      const trackPosition = range.valueAsNumber;
      setValue(positions ? findMinimumIndex(positions, position => Math.abs(position - trackPosition)) : trackPosition);
    },
    onkeydown: handleStepKey,
  });
  const valueBox = createElement(numeric ? "input" : "span", { class: "mf-value" });
  const maxLabelLength = labels.reduce((maximum, text) => Math.max(maximum, text.length), 2);
  if (numeric) {
    valueBox.setAttribute("aria-label", `${label}, typed`);
    valueBox.onfocus = () => valueBox.select();
    valueBox.onchange = () => {
      try {
        setValue(parseTypedValue(valueBox.value, control));
      } catch (error) {
        showNotice(error.message);
      }
      valueBox.value = getEntryLabel(entry, labels);
    };
    valueBox.addEventListener("keydown", event => /^Arrow(Up|Down)/.test(event.key) && handleStepKey(event));
  }

  function handleStepKey(event) {
    if (!(event.key in KEY_STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const index = clamp(getSteppedIndex(entry, KEY_STEPS[event.key]), 0, lastIndex);
    // A typed number can lie beyond the end of the track.
    if ((index - getEntryPosition(entry)) * KEY_STEPS[event.key] >= 0 || !event.key.startsWith("Arrow")) setValue(index);
  }

  function showValue(newEntry) {
    const text = getEntryLabel(newEntry, labels);
    const index = clamp(Math.round(getEntryPosition(newEntry)), 0, lastIndex);
    if (newEntry !== entry) valueBox[numeric ? "value" : "textContent"] = text;
    entry = newEntry;
    valueBox.style.width = `${Math.max(maxLabelLength, Math.min(text.length, 10)) + 0.5}ch`;
    range.value = positions ? positions[index] : index;
    range.setAttribute("aria-valuetext", text);
  }
  return { elements: [range, valueBox], show: showValue };
}

function createDropdown({ label, labels }, setValue) {
  const options = labels.map(text => createElement("option", {}, text));
  const list = createElement("select", { "aria-label": label, onchange: () => setValue(list.selectedIndex) }, ...options);
  return { elements: [list], show: value => (list.selectedIndex = value) };
}

function createButtonGroup({ label, labels }, setValue) {
  const valueButtons = labels.map((text, i) => createElement("button", { type: "button", onclick: () => setValue(i) }, text));
  return {
    elements: [createElement("span", { class: "mf-buttons", role: "group", "aria-label": label }, ...valueButtons)],
    show: value => valueButtons.forEach((button, i) => button.setAttribute("aria-pressed", i === value)),
  };
}

function createTextField({ label }, setValue) {
  const valueBox = createElement("input", { type: "text", "aria-label": label, oninput: () => setValue(valueBox.value) });
  return { elements: [valueBox], show: value => valueBox.value === value || (valueBox.value = value) };
}

const FIELD_FACTORIES = { slider: createSlider, choice: createDropdown, buttons: createButtonGroup, text: createTextField };
