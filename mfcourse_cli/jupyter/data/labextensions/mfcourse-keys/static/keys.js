// A JupyterLab extension that handles the keyboard during a jupyterlab-deck presentation.
//
// jupyterlab-deck binds its keys to a focused notebook, but the focus is on a cell or a control.
// Keys would then run JupyterLab's editing commands: ← collapses a heading, and B inserts a cell.
(() => {
  const STEP_BY_KEY = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 };
  const BLACKOUT_KEYS = ["b", "B", "."]; // sent by a presentation remote's blank-screen button
  // Pairs of a selector and the keys that a matching focused element consumes. The first match applies.
  const CONTROL_KEYS = [
    [".cm-editor *, .jp-Dialog *, .lm-Menu, .lm-CommandPalette *", /./],
    [".jp-OutputArea :is([type=range], [role=slider])", /^Arrow/],
    ["input, textarea, select", /^(?!Page)/],
    [".jp-OutputArea button", /^ $/],
  ];

  // jupyterlab-deck displays the slide that contains the active cell.
  function moveSlide(notebook, step) {
    const startIndices = notebook.widgets.flatMap(({ model }, i) => {
      const slideType = model.getMetadata("slideshow")?.slide_type;
      return ["slide", "subslide", "fragment"].includes(slideType) || (i === 0 && !slideType) ? [i] : [];
    });
    const current = startIndices.findLastIndex(index => index <= notebook.activeCellIndex);
    notebook.activeCellIndex = startIndices[current + step] ?? notebook.activeCellIndex;
  }

  function activate({ shell }) {
    const blackout = Object.assign(document.createElement("div"), { id: "mfcourse-blackout", onclick: () => blackout.remove() });
    blackout.style.cssText = "position: fixed; inset: 0; z-index: 100000; background: black";

    function handleKey(event) {
      const { key, target } = event;
      const wasBlack = blackout.isConnected;
      if (key !== "Shift") blackout.remove();
      const notebook = shell.currentWidget?.content;
      const isPresenting = document.body.dataset.jpDeckMode === "presenting" && notebook?.node.matches(".jp-Notebook");
      if (!isPresenting || !key || event.ctrlKey || event.metaKey || event.altKey) return;
      if (CONTROL_KEYS.find(([selector]) => target.matches(selector))?.[1].test(key)) return;
      const isNavigation = key in STEP_BY_KEY;
      if (!isNavigation && key.length > 1) return; // such as Enter, Tab and Escape
      // Every other character is dropped, because it may be a shortcut that edits the notebook.
      event.preventDefault();
      event.stopImmediatePropagation();
      if (wasBlack) return;
      if (isNavigation) moveSlide(notebook, key === " " && event.shiftKey ? -1 : STEP_BY_KEY[key]);
      else if (BLACKOUT_KEYS.includes(key)) document.body.append(blackout);
    }
    // The capture phase on `window` precedes JupyterLab's listener, whichever element has the focus.
    addEventListener("keydown", handleKey, true);
  }

  // The module federation container of a prebuilt extension. It has no imports, so it needs no bundler.
  const plugin = { id: "mfcourse-keys:plugin", autoStart: true, activate };
  (window._JUPYTERLAB ??= {})["mfcourse-keys"] = { init() {}, get: async () => () => plugin };
})();
