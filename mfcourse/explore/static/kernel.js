// The player as a widget, with the kernel for its source of frames. widget.py handles its requests.

const TIMEOUT_MS = 2500;
const KERNEL_STOPPED_MESSAGE = "The kernel has stopped or restarted, so these controls no longer work. Choose Run > Run All Cells.";
const KERNEL_BUSY_MESSAGE =
  "Waiting for the kernel. If a cell is running, this picture follows when it ends. " +
  "If not, check that Jupyter is still running, and choose Run > Run All Cells.";

class KernelFrameSource {
  constructor(model, showNotice) {
    Object.assign(this, { model, showNotice, pendingRequests: new Map() });
  }

  sendRequest(request, onProgress) {
    const id = Math.random();
    return new Promise((resolve, reject) => {
      this.pendingRequests.set(id, { request, resolve, reject, onProgress });
      this.model.send({ id, ...request });
    });
  }

  handleReply(reply, buffers) {
    const pending = this.pendingRequests.get(reply.id); // undefined if another view of the widget sent it
    if (!pending) return;
    if ("percent" in reply) return pending.onProgress(reply.percent);
    this.pendingRequests.delete(reply.id);
    if ("error" in reply) pending.reject(new Error(reply.error));
    else pending.resolve({ ...reply, buffers });
  }

  // A reply that was in transit when the connection closed is lost.
  resendPendingRequests() {
    this.pendingRequests.forEach(({ request }, id) => this.model.send({ id, ...request }));
  }

  async frames(settings) {
    const [initialFrame, { start, mimeType }] = [this.model.get("initial_frame"), this.model.get("plan")];
    if (!this.model.get("revision") && JSON.stringify(settings[0]) === JSON.stringify(start)) {
      return [Player.attachPicture(initialFrame, initialFrame.picture, mimeType)];
    }
    const timer = setTimeout(() => {
      this.isUnresponsive = true; // the player then keeps the notice
      this.showNotice(this.pendingRequests.size > 1 ? "This picture follows when the download is ready." : KERNEL_BUSY_MESSAGE);
    }, TIMEOUT_MS);
    try {
      const { frames, buffers } = await this.sendRequest({ settings });
      return frames.map((frame, i) => Player.attachPicture(frame, buffers[i], mimeType));
    } finally {
      clearTimeout(timer);
      if (this.isUnresponsive) this.showNotice("");
      this.isUnresponsive = false;
    }
  }

  async download(download, setting, onProgress) {
    const { name, buffers } = await this.sendRequest({ download, setting }, onProgress);
    return { name, blob: new Blob(buffers) };
  }
}

// Call `onStop` when the kernel stops and `onReconnect` when it reconnects. Returns an unsubscriber.
function watchKernelStatus(kernel, onStop, onReconnect) {
  const listeners = [
    [kernel?.statusChanged, (_, status) => /restarting|dead|terminating/.test(status) && onStop()],
    [kernel?.disposed, onStop],
    [kernel?.connectionStatusChanged, (_, status) => status === "connected" && onReconnect()],
  ];
  listeners.forEach(([signal, listener]) => signal?.connect(listener));
  return () => listeners.forEach(([signal, listener]) => signal?.disconnect(listener));
}

// Jupyter would use the arrow keys and letters for its own shortcuts, such as D, D to delete a cell.
// Notebook 7 receives a key before the control does, so stopPropagation there would be too late.
function suppressJupyterShortcuts({ target, key, ctrlKey, metaKey, shiftKey }) {
  const isJupyterKey = ctrlKey || metaKey || key === "Escape" || (key === "Enter" && shiftKey);
  const isSlideKey = key?.startsWith("Page") && document.querySelector("[data-jp-deck-mode='presenting']");
  // On the control itself: a shortcut for ":focus" matches before any ancestor is looked at.
  if (target.closest?.(".mf-notebook")) target.toggleAttribute("data-lm-suppress-shortcuts", !isJupyterKey && !isSlideKey);
}

export default () => {
  let setting; // outlives a view, which JupyterLab may dispose of and render again
  return {
    render({ model, el }) {
      const source = new KernelFrameSource(model, message => player.showNotice(message));
      const player = new Player(model.get("plan"), source, chosen => (setting = chosen));
      model.on("msg:custom", (reply, buffers) => source.handleReply(reply, buffers));
      model.on("change:revision", () => {
        player.cache.clear();
        player.showSetting(player.setting);
      });
      const unwatch = watchKernelStatus(model.widget_manager?.kernel, () => player.disableControls(KERNEL_STOPPED_MESSAGE), () => source.resendPendingRequests());
      player.element.classList.add("mf-notebook");
      const handleKeyDown = event => suppressJupyterShortcuts(event); // one listener for each view, to remove with it
      addEventListener("keydown", handleKeyDown, true);
      // JupyterLab delays the input of every key event that it receives, even without a shortcut.
      player.element.onkeydown = event => {
        if (event.target.hasAttribute("data-lm-suppress-shortcuts")) event.stopPropagation();
      };
      el.append(player.element);
      player.showSetting(setting ?? player.setting);
      return () => {
        unwatch();
        removeEventListener("keydown", handleKeyDown, true);
        player.releaseFrames();
      };
    },
  };
};
