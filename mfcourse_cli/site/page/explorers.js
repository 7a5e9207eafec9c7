// The explorers of a page: a Player whose frames are fetched from the site's assets, or computed by Python.

class RecordedFrameSource {
  constructor({ plan, initialFrame, indexUrl }) {
    Object.assign(this, { plan, initialFrame, indexUrl });
  }

  // Resolves to undefined if `setting` was not recorded.
  async fetchFrame(setting) {
    if (`${setting}` === `${this.plan.start}`) return this.initialFrame;
    try {
      const frame = (await (this.indexPromise ??= fetchOrThrow(this.indexUrl).then(response => response.json())))[setting];
      if (!frame?.picture || frame.svg) return frame;
      return { ...frame, picture: await (await fetchOrThrow(frame.picture)).blob() };
    } catch {
      this.indexPromise = undefined;
      throw new Error(LOAD_ERROR_MESSAGE);
    }
  }

  frames(settings) {
    return Promise.all(settings.map(setting => this.fetchFrame(setting)));
  }
}

// Show a Player in `figure`, in place of the previous one.
function mountPlayer(figure, plan, source) {
  const player = new Player(plan, source, () => source.handleChange?.());
  figure.player?.releaseFrames();
  if (figure.player) figure.player.element.replaceWith(player.element);
  else figure.prepend(player.element);
  figure.player = source.player = player;
  player.showSetting(plan.start);
  return player;
}

for (const figure of queryAll("figure[data-explorer]")) {
  const explorerIndex = Number(figure.dataset.explorer);
  const explorer = page.explorers[explorerIndex];
  const recordedSource = new RecordedFrameSource(explorer);
  const source = explorer.factoryUrl ? new LiveFrameSource(explorerIndex, recordedSource) : recordedSource;
  mountPlayer(figure, explorer.plan, source).reserveCaptionSpace(explorer.longestCaption);
}
