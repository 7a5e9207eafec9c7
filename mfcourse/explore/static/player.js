// The player: controls, a picture, tables and a caption. `plan` is `serialize_layout()` in player.py,
// and `source` provides the frames (see cache.js). `onChange` receives each setting that the user makes.

const [PREFETCH_AHEAD_COUNT, PREFETCH_BEHIND_COUNT, MAX_PREFETCH_COUNT] = [8, 3, 24];
const LAG_TIMEOUT_MS = 600; // then a picture that is behind its controls is dimmed

class Player {
  static attachPicture(frame, bytes, mimeType) {
    if (mimeType === SVG_MIME_TYPE) return { ...frame, picture: null, ...decodeSvgPicture(bytes) };
    return { ...frame, picture: bytes?.byteLength ? new Blob([bytes], { type: mimeType }) : null };
  }

  constructor(plan, source, onChange = () => {}) {
    Object.assign(this, { plan, source, onChange, setting: plan.start, lastMove: [0, 1] });
    this.cache = new FrameCache(source, (frame, setting) => this.paintFrame(frame, setting), error => this.handleSourceError(error));
    this.handles = plan.handles.map(handle => new Handle(handle, this));
    this.caption = createElement("p", { class: "mf-caption", role: "status" });
    this.notice = createElement("p", { class: "mf-notice", role: "status" });
    this.captionBox = createElement("div", { class: "mf-caption-box", "data-longest": "" }, this.caption);
    this.controls = this.createControls();
    this.view = this.createView();
    this.element = createElement("div", { class: "mf-player" }, this.controls, this.notice, this.view, this.captionBox);
    // Prefetch only after the pointer or the focus enters the controls.
    this.controls.onpointerenter = () => this.startPrefetching();
    this.element.addEventListener("focusin", () => this.startPrefetching());
  }

  createControls() {
    const { controls, presets, downloads = [], columns } = this.plan;
    const createButton = (label, onclick) => createElement("button", { type: "button", onclick }, label);
    this.fields = controls.map((control, c) => {
      if (control.hidden) return null;
      const field = FIELD_FACTORIES[control.kind](control, value => this.applyChange([[c, value]]), message => this.showNotice(message));
      if (control.play) field.elements.push((field.play = createButton("Play", () => this.toggleAnimation(c))));
      field.play?.classList.add("mf-play");
      const classNames = `mf-field ${control.wide || control.kind === "buttons" ? "mf-wide" : ""}`;
      const label = createElement("span", { class: "mf-label", "aria-hidden": true }, control.label);
      return { ...field, element: createElement("div", { class: classNames }, label, ...field.elements) };
    });
    this.presets = presets.map(({ label, setting }) => createButton(label, () => this.applyChange(getPresetEntries(setting))));
    const downloadButtons = downloads.map((label, i) => createButton(label, event => this.downloadFile(i, event.target)));
    downloadButtons.forEach(downloadButton => downloadButton.classList.add("mf-download"));
    const fields = this.fields.filter(Boolean).map(field => field.element);
    const grid = createElement("div", { class: "mf-fields" }, ...fields);
    grid.style.setProperty("--columns", Math.min(columns, grid.querySelectorAll(".mf-field:not(.mf-wide)").length) || 1);
    return createElement("fieldset", { class: "mf-controls" }, grid, createElement("div", { class: "mf-buttons" }, ...this.presets, ...downloadButtons));
  }

  createView() {
    const { size, fullWidth, alt } = this.plan;
    this.tables = createElement("div", { class: "mf-tables", role: "group", tabindex: 0, "aria-label": size ? "Table" : alt });
    const view = createElement("div", { class: "mf-view" }, this.tables);
    if (!size) return view;
    this.picture = new PictureView(this.plan, this.handles);
    view.prepend(this.picture.element);
    view.classList.toggle("mf-beside", size[0] < fullWidth);
    view.style.setProperty("--ratio", size[0] / size[1]);
    view.style.setProperty("--width-fraction", Math.min(size[0] / fullWidth, 1));
    return view;
  }

  // Apply a user's change. `entries` are pairs of a control index and its value.
  applyChange(entries, playing = false) {
    if (this.controls.disabled) return;
    if (!playing) this.pauseAnimation();
    if (!this.source.isUnresponsive) this.showNotice("");
    const setting = [...this.setting];
    for (const [c, value] of entries) {
      if (value !== setting[c]) this.lastMove = [c, getEntryPosition(value) < getEntryPosition(setting[c]) ? -1 : 1];
      setting[c] = value;
    }
    this.shouldPrefetch = true;
    this.showSetting(setting);
    this.onChange(setting);
  }

  showSetting(setting) {
    this.setting = setting;
    this.fields.forEach((field, c) => field?.show(setting[c]));
    this.plan.presets.forEach((preset, i) => this.presets[i].setAttribute("aria-pressed", this.isPresetActive(preset)));
    this.setBusy(true);
    return this.cache.requestFrame(setting, ...(this.shouldPrefetch ? this.listPrefetchSettings() : []));
  }

  // A timer sets the class, since a delayed CSS transition would rebuild the page's compositor layers at every step.
  setBusy(isBusy) {
    this.element.setAttribute("aria-busy", isBusy);
    if (isBusy) {
      this.lagTimer ??= setTimeout(() => this.view.classList.add("mf-lagging"), LAG_TIMEOUT_MS);
    } else {
      this.lagTimer = clearTimeout(this.lagTimer);
      this.view.classList.toggle("mf-lagging", false);
    }
  }

  // A preset stays active while an animated control changes, if its other entries distinguish it from every other preset.
  isPresetActive(preset) {
    const { controls, presets } = this.plan;
    const getFixedEntries = ({ setting }) => getPresetEntries(setting).filter(([c]) => !controls[c].play);
    const fixedEntries = getFixedEntries(preset);
    const isDistinct = fixedEntries.length && presets.every(other => other === preset || `${getFixedEntries(other)}` !== `${fixedEntries}`);
    return (isDistinct ? fixedEntries : getPresetEntries(preset.setting)).every(([c, value]) => this.setting[c] === value);
  }

  // Return the neighbouring settings of the last changed control, and those of the other controls.
  listPrefetchSettings() {
    const { controls, presets } = this.plan;
    const [last, direction] = this.lastMove;
    const copySettingWith = entries => Object.assign([...this.setting], Object.fromEntries(entries));
    const listSettingsAlongControl = (c, steps) =>
      steps
        .map(step => getSteppedIndex(this.setting[c], step))
        .filter(value => controls[c]?.kind !== "text" && controls[c]?.labels[value] !== undefined)
        .map(value => copySettingWith([[c, value]]));
    const listSignedOffsets = (count, sign) => Array.from({ length: count }, (_, i) => sign * (i + 1));
    const steps = [direction, -direction, ...listSignedOffsets(PREFETCH_AHEAD_COUNT, direction).slice(1), ...listSignedOffsets(PREFETCH_BEHIND_COUNT, -direction).slice(1)];
    const lastControlSettings = listSettingsAlongControl(last, steps);
    const otherSettings = [
      ...controls.flatMap((_, c) => (c === last ? [] : listSettingsAlongControl(c, [1, -1]))),
      ...presets.map(({ setting }) => copySettingWith(getPresetEntries(setting))),
    ];
    return [lastControlSettings, otherSettings.slice(0, MAX_PREFETCH_COUNT - lastControlSettings.length)];
  }

  startPrefetching() {
    const focused = this.fields.findIndex(field => field?.element.contains(document.activeElement));
    if (focused >= 0 && focused !== this.lastMove[0]) this.lastMove = [focused, 1];
    this.shouldPrefetch = true;
    if (!this.controls.disabled) return this.showSetting(this.setting);
  }

  // Reset the controls to the displayed frame, and disable prefetching until the next input.
  handleSourceError(error) {
    const setting = this.paintedSetting ?? this.plan.start;
    this.shouldPrefetch = false;
    this.pauseAnimation();
    this.showNotice(error.message);
    if (getCacheKey(setting) !== getCacheKey(this.setting)) this.showSetting(setting);
  }

  // Empty the cache. The displayed frame stays.
  releaseFrames() {
    this.pauseAnimation();
    this.shouldPrefetch = false;
    this.cache.clear();
  }

  paintFrame(frame, setting) {
    this.setBusy(false); // restarts the timer, so that a long drag is not dimmed
    if (getCacheKey(setting) !== getCacheKey(this.setting)) this.setBusy(true);
    if (frame === this.frame) return;
    [this.frame, this.paintedSetting] = [frame, setting];
    this.picture?.showFrame(frame);
    this.handles.forEach((handle, i) => handle.updateTracks(frame.tracks?.[i], setting));
    this.caption.textContent = frame.caption;
    this.caption.classList.toggle("mf-failed", Boolean(frame.failed));
    this.tables.replaceChildren(...frame.tables.map(createTable));
    if (frame.tables.length) this.view.classList.add("mf-with-tables");
    if (!frame.failed) this.reserveCaptionSpace(frame.caption);
  }

  // Reserve space for the longest caption so far, so that the picture does not change size.
  reserveCaptionSpace(caption) {
    const estimateCaptionSize = text => text.length + 50 * text.split("\n").length;
    if (caption.length < 500 && estimateCaptionSize(caption) > estimateCaptionSize(this.captionBox.dataset.longest)) this.captionBox.dataset.longest = caption;
  }

  // Each step waits for the picture of the one before, so a slow kernel skips none.
  toggleAnimation(c) {
    const wasPlaying = this.playing === c;
    this.pauseAnimation();
    if (wasPlaying) return;
    const last = this.plan.controls[c].labels.length - 1;
    if (getEntryPosition(this.setting[c]) >= last) this.applyChange([[c, 0]]);
    const advanceFrame = () => {
      if (this.element.getAttribute("aria-busy") === "true") return;
      const next = Math.min(getSteppedIndex(this.setting[c], 1), last);
      this.applyChange([[c, next]], next < last);
    };
    // The whole range takes about 5 s, with 50 to 700 ms a step.
    this.timer = setInterval(advanceFrame, clamp(5000 / last, 50, 700));
    this.playing = c;
    this.fields[c].play.textContent = "Pause";
    this.caption.setAttribute("aria-live", "off");
  }

  pauseAnimation() {
    if (this.playing === undefined) return;
    clearInterval(this.timer);
    this.fields[this.playing].play.textContent = "Play";
    this.caption.removeAttribute("aria-live");
    this.playing = undefined;
  }

  async downloadFile(downloadIndex, button) {
    if (button.hasAttribute("aria-disabled")) return;
    const bar = createElement("progress", { max: 100, "aria-label": button.textContent });
    button.setAttribute("aria-disabled", true);
    button.before(bar);
    this.showNotice("");
    try {
      const { name, blob } = await this.source.download(downloadIndex, this.setting, percent => (bar.value = percent));
      const link = createElement("a", { href: URL.createObjectURL(blob), download: name });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    } catch (error) {
      this.showNotice(error.message);
    }
    bar.remove();
    button.removeAttribute("aria-disabled");
  }

  // The bar overlays the picture, so that a handle does not move during a drag.
  showProgress(label, percent) {
    this.progress ??= this.view.appendChild(createElement("label", { class: "mf-progress", role: "status" }, `${label} `, createElement("progress", { max: 100 })));
    if (percent === undefined) this.progress.control.removeAttribute("value");
    else this.progress.control.value = percent;
  }

  hideProgress() {
    this.progress?.remove();
    this.progress = null;
  }

  showNotice(message) {
    if (!this.controls.disabled) this.notice.textContent = message;
  }

  // Disable the controls, and reset them to the setting of the displayed frame.
  disableControls(message) {
    this.pauseAnimation();
    this.showNotice(message);
    this.controls.disabled = true;
    this.element.classList.add("mf-stopped");
    this.setBusy(false);
    if (this.paintedSetting) this.fields.forEach((field, c) => field?.show(this.paintedSetting[c]));
  }
}

// Return [control index, value] for each control that a preset's `setting` specifies.
const getPresetEntries = setting => [...setting.entries()].filter(([, value]) => value !== null);
