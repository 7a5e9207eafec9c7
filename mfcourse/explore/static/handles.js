// Draggable rings. Python sends `tracks` with each frame: the position of each of a handle's points
// for every value of each of its controls. So this file computes no geometry.

const COINCIDENT_DISTANCE = 8; // pixels of the picture; of two handles this close, the later is on top
const ARROW_DIRECTIONS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Handle {
  constructor(plan, player) {
    Object.assign(this, plan, { player, rings: [] });
  }

  updateTracks(tracks, setting) {
    if (!tracks) return; // the frame failed: keep the previous tracks, so the drag can return
    this.tracks = tracks.map(track => track.map(points => points.map(p => p.map(x => x ?? NaN))));
    this.points = this.tracks[0][this.getTrackIndex(setting, 0)];
    const { left: sectionLeft, width, height } = this.section;
    const [left, top, right, bottom] = this.box;
    const valueTexts = this.controls.map(c => {
      const { label, labels } = this.player.plan.controls[c];
      return `${label}: ${getEntryLabel(setting[c], labels)}`;
    });
    this.points.forEach(([x, y], i) => {
      const ring = (this.rings[i] ??= this.createRing(i));
      ring.hidden = Number.isNaN(x + y);
      ring.style.left = `${(100 * (clamp(x, left, right) - sectionLeft)) / width}%`;
      ring.style.top = `${(100 * clamp(y, top, bottom)) / height}%`;
      ring.setAttribute("aria-valuenow", clamp(getEntryPosition(setting[this.controls[0]]), 0, this.countControlValues(0) - 1));
      ring.setAttribute("aria-valuetext", valueTexts.join("; "));
    });
  }

  countControlValues(i) {
    return this.player.plan.controls[this.controls[i]].labels.length;
  }

  // A typed number is at the end of its track, after the control's values.
  getTrackIndex(setting, i) {
    const entry = setting[this.controls[i]];
    return typeof entry === "number" ? entry : this.countControlValues(i);
  }

  // Only the first ring of a handle is focusable.
  createRing(i) {
    const accessibleAttributes = { role: "slider", tabindex: 0, "aria-label": this.label, "aria-valuemax": this.countControlValues(0) - 1 };
    const ring = createElement("div", {
      class: "mf-handle", title: `Drag ${this.label}, or use the arrow keys`,
      ...(i ? { "aria-hidden": true } : accessibleAttributes),
      onkeydown: event => this.handleArrowKey(event),
    });
    return this.section.element.appendChild(ring);
  }

  // Return the displacement of point `i` for every value of each control.
  computePointDisplacements(i) {
    const [x, y] = this.points[i];
    return this.tracks.map((track, j) => track.slice(0, this.countControlValues(j)).map(points => [points[i][0] - x, points[i][1] - y]));
  }

  measureDistanceTo([x, y]) {
    return Math.min(...this.points.map(p => Math.hypot(p[0] - x, p[1] - y)).filter(d => d >= 0));
  }

  moveTo([x, y]) {
    let [bestMove, minDistance] = [null, Infinity];
    this.points.forEach((point, i) => {
      const [first, second = [[0, 0]]] = this.computePointDisplacements(i);
      first.forEach((a, m) => second.forEach((b, n) => {
        const squaredDistance = (point[0] + a[0] + b[0] - x) ** 2 + (point[1] + a[1] + b[1] - y) ** 2;
        if (squaredDistance < minDistance) [bestMove, minDistance] = [[m, n], squaredDistance];
      }));
    });
    if (bestMove) this.player.applyChange(this.controls.map((c, i) => [c, bestMove[i]]));
  }

  // With one control, step as its slider does. With two, take the step nearest the arrow's direction.
  handleArrowKey(event) {
    const arrow = ARROW_DIRECTIONS[event.key];
    if (!arrow) return;
    event.preventDefault();
    const shifts = this.computePointDisplacements(0);
    const moves = this.controls.flatMap((c, i) => {
      const entry = this.player.setting[c];
      const currentShift = shifts[i][entry] ?? [0, 0];
      const directions = this.controls.length === 1 ? [KEY_STEPS[event.key]] : [1, -1];
      return directions.map(direction => getSteppedIndex(entry, direction)).filter(index => shifts[i][index]).map(index => {
        const [dx, dy] = [0, 1].map(axis => shifts[i][index][axis] - currentShift[axis]);
        return { change: [c, index], alignment: (dx * arrow[0] + dy * arrow[1]) / Math.hypot(dx, dy) };
      });
    });
    const bestMove = moves[findMinimumIndex(moves, move => -move.alignment || 0)];
    if (bestMove && (this.controls.length === 1 || bestMove.alignment > 0.5)) this.player.applyChange([bestMove.change]);
  }
}

// Pressing a ring grabs the nearest handle. A mouse also grabs the only handle of an axes anywhere
// in it. A touch there must still scroll the page, so only a tap moves that handle.
function enableDragging({ element: picture, left, width, height }, handles) {
  const getPointerPosition = event => {
    const box = picture.getBoundingClientRect();
    return [left + ((event.clientX - box.left) * width) / box.width, ((event.clientY - box.top) * height) / box.height];
  };
  const findOnlyHandleAt = ([x, y]) => {
    const candidates = handles.filter(({ box, points }) => points && box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
    return candidates.length === 1 ? candidates[0] : null;
  };
  const findNearestHandle = position => {
    const distances = handles.map(handle => (handle.points ? handle.measureDistanceTo(position) : Infinity));
    return handles.findLast((_, i) => distances[i] <= Math.min(...distances) + COINCIDENT_DISTANCE);
  };
  let activeHandle;
  picture.onpointerdown = event => {
    if (event.button) return;
    const [position, onRing] = [getPointerPosition(event), event.target.matches(".mf-handle")];
    activeHandle = onRing ? findNearestHandle(position) : findOnlyHandleAt(position);
    if (!activeHandle) return;
    event.preventDefault();
    picture.setPointerCapture(event.pointerId);
    activeHandle.rings[0].focus({ preventScroll: true });
    activeHandle.followsPointer = onRing || event.pointerType !== "touch";
    activeHandle.isGrabbed = onRing;
    if (!onRing && activeHandle.followsPointer) activeHandle.moveTo(position);
  };
  picture.onpointermove = event => activeHandle?.followsPointer && activeHandle.moveTo(getPointerPosition(event));
  picture.onpointerup = event => {
    if (activeHandle && !activeHandle.isGrabbed) activeHandle.moveTo(getPointerPosition(event));
    activeHandle = null;
  };
  picture.onpointercancel = () => (activeHandle = null);
}
