// A frame's picture. An SVG is inserted into the page, which is several times faster than loading it as an image.
// It is a row of sections, cut at `plan.breakpoints`, which a narrow player stacks.

const SVG_MIME_TYPE = "image/svg+xml";

// Return the `svg` text of a buffer, and the `pixels` of its photos, which follow a zero byte (see svg_photos.py).
function decodeSvgPicture(buffer) {
  const bytes = ArrayBuffer.isView(buffer) ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength) : new Uint8Array(buffer);
  const textLength = bytes.includes(0) ? bytes.indexOf(0) : bytes.length;
  return { svg: new TextDecoder().decode(bytes.subarray(0, textLength)), pixels: bytes.subarray(textLength + 1) };
}

// Make `target` equal to `source`. An unchanged node keeps its layout, which is most of the cost of SVG text.
function updateNode(target, source) {
  if (target.isEqualNode(source)) return;
  if (target.nodeName !== source.nodeName || !source.attributes) return target.replaceWith(source.cloneNode(true));
  for (const name of target.getAttributeNames()) if (!source.hasAttribute(name)) target.removeAttribute(name);
  for (const { name, value } of source.attributes) if (target.getAttribute(name) !== value) target.setAttribute(name, value);
  const oldChildren = [...target.childNodes];
  source.childNodes.forEach((child, i) => (oldChildren[i] ? updateNode(oldChildren[i], child) : target.append(child.cloneNode(true))));
  oldChildren.slice(source.childNodes.length).forEach(child => child.remove());
}

// Remove the <image> placeholders from `root`, and return each one's box, shape and part of `pixels`.
function extractPhotos(root, pixels) {
  let offset = 0;
  return [...root.querySelectorAll("image[data-shape]")].map(image => {
    const [rowCount, columnCount, channelCount = 1] = image.dataset.shape.split(" ").map(Number);
    const box = ["x", "y", "width", "height"].map(name => Number(image.getAttribute(name)));
    image.remove();
    return { box, rowCount, columnCount, channelCount, pixels: pixels.subarray(offset, (offset += rowCount * columnCount * channelCount)) };
  });
}

// Copy a photo's grey or RGB bytes to `canvas`.
function drawPhoto(canvas, { rowCount, columnCount, channelCount, pixels }) {
  if (canvas.imageData?.width !== columnCount || canvas.imageData.height !== rowCount) {
    Object.assign(canvas, { width: columnCount, height: rowCount, imageData: new ImageData(columnCount, rowCount) });
    canvas.imageData.data.fill(255); // for the alpha channel
  }
  const rgba = new Uint8Array(canvas.imageData.data.buffer);
  const channelStride = channelCount > 1 ? 1 : 0;
  for (let i = 0, j = 0; i < pixels.length; i += channelCount, j += 4) {
    rgba[j] = pixels[i];
    rgba[j + 1] = pixels[i + channelStride];
    rgba[j + 2] = pixels[i + 2 * channelStride];
  }
  canvas.getContext("2d").putImageData(canvas.imageData, 0, 0);
}

// Show each of the `photos` that overlap `section` on a canvas below its SVG.
function showPhotos({ content, left, width, height }, photos) {
  const visiblePhotos = photos.filter(({ box: [x, , photoWidth] }) => x < left + width && x + photoWidth > left);
  const canvases = [...content.querySelectorAll("canvas")];
  canvases.slice(visiblePhotos.length).forEach(canvas => canvas.remove());
  visiblePhotos.forEach((photo, i) => {
    const canvas = canvases[i] ?? content.insertBefore(createElement("canvas"), content.lastElementChild);
    const [x, y, photoWidth, photoHeight] = photo.box;
    const fractions = { left: (x - left) / width, top: y / height, width: photoWidth / width, height: photoHeight / height };
    Object.entries(fractions).forEach(([name, fraction]) => (canvas.style[name] = `${100 * fraction}%`));
    drawPhoto(canvas, photo);
  });
}

class PictureView {
  constructor({ size, breakpoints, mimeType, alt }, handles) {
    const [width, height] = size;
    const edges = [0, ...breakpoints, 1];
    const fractions = edges.slice(1).map((edge, i) => edge - edges[i]);
    this.sections = fractions.map((fraction, i) => {
      const content =
        mimeType === SVG_MIME_TYPE
          ? createElement("div", i ? { "aria-hidden": true } : { role: "img", "aria-label": alt })
          : createElement("img", { alt, draggable: false, decoding: "sync" });
      content.classList.add("mf-content");
      const element = createElement("div", { class: "mf-section" }, content);
      const section = { element, content, left: edges[i] * width, width: fraction * width, height };
      const sectionHandles = handles.filter(({ box }) => Math.floor(((box[0] + box[2]) / 2 - section.left) / section.width) === 0);
      sectionHandles.forEach(handle => (handle.section = section));
      enableDragging(section, sectionHandles);
      element.classList.toggle("mf-draggable", sectionHandles.length > 0);
      element.style.setProperty("--fraction", fraction);
      return section;
    });
    const picture = createElement("div", { class: "mf-picture" }, ...this.sections.map(({ element }) => element));
    this.element = createElement("div", { class: "mf-stage", "data-width": width, "data-height": height }, picture);
    this.element.classList.toggle("mf-sectioned", this.sections.length > 1);
    this.element.style.setProperty("--max-fraction", Math.max(...fractions));
  }

  // `svg` comes from svg.py, which escapes all text.
  showFrame({ image, svg, pixels }) {
    if (image) this.sections.forEach(({ content }) => (content.src = image.src));
    if (!svg) return;
    const root = Object.assign(createElement("template"), { innerHTML: svg }).content.firstElementChild;
    const photos = extractPhotos(root, pixels);
    root.setAttribute("aria-hidden", true);
    for (const section of this.sections) {
      const { content, left, width, height } = section;
      root.setAttribute("viewBox", `${left} 0 ${width} ${height}`);
      if (content.lastElementChild) updateNode(content.lastElementChild, root);
      else content.append(root.cloneNode(true));
      showPhotos(section, photos);
    }
  }
}
