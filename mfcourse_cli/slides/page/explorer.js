// The explorers of a deck: a Player whose frames are embedded in the deck's HTML.

// The speaker view loads the deck in two iframes. Control changes are broadcast to every instance.
const isSpeakerPreview = /[?&]receiver/.test(location.search);
const peerWindows = new Set(isSpeakerPreview && parent.opener ? [parent.opener] : []);
const broadcastMessage = message => peerWindows.forEach(peer => peer.postMessage({ mfcourse: message }, "*"));

const recordings = JSON.parse(document.getElementById("frames").textContent);
const players = [...document.querySelectorAll(".explorer[data-frames]")].map((figure, playerIndex) => {
  const { plan, frames, svg_lines } = recordings[figure.dataset.frames];
  const framesBySetting = new Map(frames.map(frame => [`${frame.setting}`, frame]));
  const decodePicture = picture =>
    Array.isArray(picture) ? { svg: picture.map(i => svg_lines[i]).join("") } : { picture: picture && `data:image/webp;base64,${picture}` };
  const decodeFrame = frame => ({ ...frame, ...decodePicture(frame.picture) });
  const source = { frames: ([setting]) => [decodeFrame(framesBySetting.get(`${setting}`))] };
  const player = new Player(plan, source, setting => broadcastMessage({ playerIndex, setting }));
  // Reserve space for the longest caption, to avoid a layout shift between frames.
  frames.forEach(frame => player.reserveCaptionSpace(frame.caption));
  player.element.prepend(player.view);
  figure.append(player.element);
  return player;
});

const showExplorers = () => players.map(player => player.showSetting(player.setting));

// The minimum height of `view` in pixels: its image scaled by `minScale`, and its tables at full height.
function computeMinViewHeight(view, minScale) {
  const stage = view.querySelector(".mf-stage");
  const imageHeight = stage ? minScale * Math.min((stage.clientWidth * stage.dataset.height) / stage.dataset.width, 560) : 0;
  const tableHeight = Math.max(0, ...[...view.querySelectorAll("table")].map(table => table.offsetHeight));
  return view.matches(".mf-beside") ? Math.max(imageHeight, tableHeight) : imageHeight + tableHeight;
}

// Prefetch frames for `slide` and the next slide, and release those of all other slides.
function prefetchExplorerFrames(slide) {
  const activeSlides = isSpeakerPreview ? [] : [slide, slide.nextElementSibling];
  for (const player of players) {
    player.pauseAnimation();
    if (activeSlides.includes(player.element.closest("section"))) player.startPrefetching();
    else player.releaseFrames();
  }
}

function handlePeerMessage({ data, source }) {
  const message = data?.mfcourse;
  if (message === "connect") {
    peerWindows.add(source);
    players.forEach(({ setting }, playerIndex) => broadcastMessage({ playerIndex, setting }));
  } else if (message) {
    players[message.playerIndex].pauseAnimation();
    players[message.playerIndex].showSetting(message.setting);
  }
}

// Pairs of a selector and the keys that a matching focused control consumes. reveal.js gets all other keys.
const CONTROL_KEYS = [
  [".mf-player :is([type=range], .mf-handle)", /^(Arrow|Home|End|Tab|Shift)/],
  [".mf-player :is(input, select)", /^(?!Page|Escape)/],
  [".mf-player button", /^(Enter|Tab|Shift)/],
];

function routeKeyEvent(event) {
  const [, controlKeys] = CONTROL_KEYS.find(([selector]) => event.target.matches?.(selector)) ?? [];
  if (controlKeys?.test(event.key)) return event.stopPropagation();
  if (controlKeys) event.target.blur();
  if (controlKeys && event.key === "Escape") event.stopPropagation();
  if (!controlKeys && event.key === "Tab" && focusFirstControl()) event.preventDefault();
}

function focusFirstControl() {
  const slide = Reveal.getCurrentSlide();
  const control = slide.querySelector(".mf-fields :is(input, select, button)") ?? slide.querySelector(".mf-handle, .mf-controls button");
  control?.focus();
  return control;
}

function initializeExplorers() {
  // A listener on <body> runs after the control's listeners and before that of reveal.js, on `document`.
  document.body.addEventListener("keydown", routeKeyEvent);
  // The speaker window retains the focus and forwards only key codes (9 is Tab).
  if (isSpeakerPreview) Reveal.addKeyBinding(9, focusFirstControl);
  addEventListener("message", handlePeerMessage);
  broadcastMessage("connect");
}
