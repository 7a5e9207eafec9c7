// A source of frames that runs an explorer's Python in worker.js. browser_explorers.py answers its requests.

const explorerWorker = {
  pendingRequests: new Map(),
  lastRequestId: 0,

  // Resolves to the reply. `onProgress` receives the percentage of Python's files, or of a download.
  sendRequest(request, onProgress = () => {}) {
    return new Promise((resolve, reject) => {
      this.worker ??= Object.assign(new Worker("assets/python/worker.js", { type: "module" }), {
        onmessage: ({ data }) => this.handleMessage(data),
        onerror: () => this.terminate(),
      });
      this.pendingRequests.set(++this.lastRequestId, { resolve, reject, onProgress });
      this.worker.postMessage({ ...request, id: this.lastRequestId });
    });
  },

  handleMessage(message) {
    if ("failure" in message) return this.terminate();
    if ("progress" in message) return this.pendingRequests.forEach(({ onProgress }) => onProgress(100 * message.progress));
    const { resolve, reject, onProgress } = this.pendingRequests.get(message.id);
    if ("percent" in message) return onProgress(message.percent);
    this.pendingRequests.delete(message.id);
    if ("error" in message) reject(new Error(message.error));
    else resolve(message);
  },

  terminate() {
    this.worker?.terminate();
    this.worker = null;
    this.pendingRequests.forEach(({ reject }) => reject(new Error(LOAD_ERROR_MESSAGE)));
    this.pendingRequests.clear();
  },
};

// Python cannot be interrupted, so it prefetches only when no control has changed for longer than one screen refresh.
const PREFETCH_DEBOUNCE_MS = 25;

// Serves the frames that `recordedSource` has until the first change of a control, which loads Python.
class LiveFrameSource {
  constructor(explorerIndex, recordedSource) {
    Object.assign(this, { explorerIndex, recordedSource, overrides: {}, formValues: {} });
  }

  // False after the worker that built this explorer has been terminated.
  get isLoaded() {
    return Boolean(this.worker) && this.worker === explorerWorker.worker;
  }

  get canPrefetch() {
    return this.isLoaded && !this.debounceTimer;
  }

  // Call the explorer's factory with `overrides` of its keyword arguments, and return the new plan.
  async rebuild(overrides) {
    const { explorerIndex } = this;
    this.player.showProgress("Loading Python");
    try {
      const response = await fetchOrThrow(page.explorers[explorerIndex].factoryUrl).catch(() => Promise.reject(new Error(LOAD_ERROR_MESSAGE)));
      const factory = new Uint8Array(await response.arrayBuffer());
      const showPercent = percent => this.player.showProgress("Loading Python", percent < 99 ? percent : undefined);
      const { plan } = await explorerWorker.sendRequest({ explorerIndex, factory, overrides }, showPercent);
      if (overrides !== this.overrides) this.recordedSource = null;
      Object.assign(this, { overrides, worker: explorerWorker.worker });
      return plan;
    } finally {
      this.player.hideProgress();
    }
  }

  // Rebuild after any load in progress. `loadExplorer` waits for this, and so cannot restore the previous arguments.
  async replaceArguments(overrides) {
    await this.loading?.catch(() => {});
    return (this.loading = this.rebuild(overrides).finally(() => (this.loading = null)));
  }

  async loadExplorer() {
    if (!this.isLoaded) await (this.loading ??= this.rebuild(this.overrides).finally(() => (this.loading = null)));
  }

  // Pass `formValues` to the explorer's `draw` in every later frame.
  setFormValues(formValues) {
    Object.assign(this, { formValues, recordedSource: null });
    this.player.cache.clear();
    return this.player.showSetting(this.player.setting);
  }

  handleChange() {
    clearTimeout(this.debounceTimer);
    this.debounceTimer = setTimeout(() => {
      this.debounceTimer = null;
      this.player.cache.fetchMissingFrames();
    }, PREFETCH_DEBOUNCE_MS);
    this.stopWaiting?.();
    this.loadExplorer().catch(() => {}); // `frames` reports the error if it needs Python
  }

  sendRequest(request, onProgress) {
    return explorerWorker.sendRequest({ ...request, explorerIndex: this.explorerIndex, formValues: this.formValues }, onProgress);
  }

  async frames(settings) {
    if (!this.isLoaded) {
      const frame = await this.recordedSource?.fetchFrame(settings[0]);
      if (frame) return [frame];
      // Also return at the next change, so that a preset is shown while Python loads.
      if (JSON.stringify(settings[0]) === JSON.stringify(this.player.setting)) {
        await Promise.race([this.loadExplorer(), new Promise(resolve => (this.stopWaiting = resolve))]);
      }
      return [];
    }
    const { frames, buffers } = await this.sendRequest({ settings: settings.slice(0, 1) }); // a batch would delay the next change
    return frames.map((frame, i) => Player.attachPicture(frame, buffers[i], this.player.plan.mimeType));
  }

  // Call one of the `functions` of the explorer's PageForm, and return its result.
  async callFormFunction(functionName, ...functionArguments) {
    await this.loadExplorer();
    return (await this.sendRequest({ functionName, functionArguments })).result;
  }

  async download(download, setting, onProgress) {
    await this.loadExplorer();
    const { name, buffers } = await this.sendRequest({ download, setting }, onProgress);
    return { name, blob: new Blob(buffers) };
  }
}
