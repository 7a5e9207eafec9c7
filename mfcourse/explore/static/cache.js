// A cache of frames by setting. It fetches the requested frame, and then prefetches likely ones.
//
// `source.frames(settings)` resolves to the frames of a prefix of `settings`. If that is empty, the cache asks again.
// Nothing is prefetched while `source.canPrefetch` is false.
// A frame's `picture` is a URL, a Blob or null. A frame that has `svg` text does not need it.

const MAX_CACHED_FRAMES = 100;
const MAX_BATCH_SIZE = 6;
const PREFETCH_DURATION_MS = 1500; // after each change of a control
const PREFETCH_DELAY_MS = 20; // so that prefetching does not delay painting
const IDLE_TIMEOUT_MS = 300; // then the other controls' frames are prefetched too

const getCacheKey = setting => JSON.stringify(setting);

class FrameCache {
  constructor(source, onFrame, onError) {
    Object.assign(this, { source, onFrame, onError, framesByKey: new Map(), prefetchSettings: [], revision: 0 });
  }

  requestFrame(setting, prefetchSettings = [], idleSettings = []) {
    Object.assign(this, { requestedSetting: setting, prefetchSettings, prefetchDeadline: performance.now() + PREFETCH_DURATION_MS });
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => {
      this.prefetchSettings = [...prefetchSettings, ...idleSettings];
      if (idleSettings.length) this.fetchMissingFrames();
    }, IDLE_TIMEOUT_MS);
    const frame = this.framesByKey.get(getCacheKey(setting));
    if (!frame) return this.fetchMissingFrames();
    this.framesByKey.delete(getCacheKey(setting)); // reinsert, so that the least recently used is first
    this.framesByKey.set(getCacheKey(setting), frame);
    this.deliverFrame(frame, setting);
    this.prefetchTimer ??= setTimeout(() => {
      this.prefetchTimer = null;
      this.fetchMissingFrames();
    }, PREFETCH_DELAY_MS);
  }

  deliverFrame(frame, setting) {
    this.deliveredFrame = frame;
    this.onFrame(frame, setting);
  }

  // Send one request at a time, for the latest setting, so that a drag builds no queue.
  async fetchMissingFrames() {
    if (this.isFetching) return;
    this.isFetching = true;
    try {
      for (let settings; (settings = this.listMissingSettings()).length; ) {
        const { revision, deliveredFrame, requestedSetting } = this;
        const frames = await Promise.all((await this.source.frames(settings)).map(loadFrameImage));
        if (revision !== this.revision) {
          frames.forEach(releaseFrameImage);
          continue;
        }
        frames.forEach((frame, i) => this.storeFrame(settings[i], frame));
        // During a drag, an outdated frame is still newer than the displayed one.
        const next = this.hasFrame(this.requestedSetting) ? this.requestedSetting : deliveredFrame === this.deliveredFrame && requestedSetting;
        if (next && this.hasFrame(next)) this.deliverFrame(this.framesByKey.get(getCacheKey(next)), next);
      }
    } catch (error) {
      queueMicrotask(() => this.onError(error)); // after `isFetching` is reset
    } finally {
      this.isFetching = false;
    }
  }

  hasFrame(setting) {
    return this.framesByKey.has(getCacheKey(setting));
  }

  listMissingSettings() {
    if (!this.requestedSetting) return [];
    if (!this.hasFrame(this.requestedSetting)) return [this.requestedSetting];
    if (this.source.canPrefetch === false || performance.now() > this.prefetchDeadline) return [];
    const uniqueSettings = new Map(this.prefetchSettings.filter(s => !this.hasFrame(s)).map(s => [getCacheKey(s), s]));
    return [...uniqueSettings.values()].slice(0, MAX_BATCH_SIZE);
  }

  storeFrame(setting, frame) {
    this.framesByKey.set(getCacheKey(setting), frame);
    for (const [key, old] of this.framesByKey) {
      if (this.framesByKey.size <= MAX_CACHED_FRAMES) break;
      if (old !== this.deliveredFrame && this.framesByKey.delete(key)) releaseFrameImage(old);
    }
  }

  clear() {
    this.framesByKey.forEach(releaseFrameImage);
    this.framesByKey.clear();
    this.requestedSetting = null;
    this.revision++;
  }
}

// Keep a reference to the loaded image, so that the browser can display it without a delay.
async function loadFrameImage(frame) {
  if (frame.svg || !frame.picture) return frame;
  const image = new Image();
  await new Promise(resolve => {
    image.onload = image.onerror = resolve;
    image.src = frame.picture instanceof Blob ? URL.createObjectURL(frame.picture) : frame.picture;
  });
  image.decode().catch(() => {}); // an optional optimisation
  return { ...frame, image };
}

function releaseFrameImage(frame) {
  if (frame.picture instanceof Blob) URL.revokeObjectURL(frame.image.src);
}
