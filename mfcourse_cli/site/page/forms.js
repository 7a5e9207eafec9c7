// The forms that give a live explorer a user's own data. page_forms.py describes them, and Python does all computation.

const createLabel = (text, input) => createElement("label", {}, `${text} `, input);
const createOption = (text, value = text) => createElement("option", { value }, text);

// The browser decodes the photo, upright and in sRGB. Transparency is composited on white.
async function readPhoto(file, maxSide) {
  const image = createElement("img", { src: URL.createObjectURL(file) });
  try {
    await image.decode();
    const scale = Math.min(1, maxSide / Math.max(image.naturalWidth, image.naturalHeight));
    const [width, height] = [image.naturalWidth, image.naturalHeight].map(side => Math.max(1, Math.round(side * scale)));
    const context = createElement("canvas", { width, height }).getContext("2d");
    Object.assign(context, { fillStyle: "white", imageSmoothingQuality: "high" }).fillRect(0, 0, width, height);
    context.drawImage(image, 0, 0, width, height);
    const rgba = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
    const notice = scale < 1 ? `It was scaled down from ${image.naturalWidth} × ${image.naturalHeight} to ${width} × ${height} pixels.` : "";
    return { image: { rgba, width, height }, notice };
  } catch {
    throw new Error(`This browser cannot read ${file.name} as a picture. Save it as JPEG or PNG.`);
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

function createPhotoForm(figure, source, { maxSide }) {
  const status = createElement("p", { role: "status" }, "The photo stays on your device.");
  const input = createElement("input", { type: "file", accept: "image/*" });
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    input.disabled = true;
    status.textContent = `Computing the SVD of ${file.name}…`;
    try {
      const { image, notice } = await readPhoto(file, maxSide);
      mountPlayer(figure, await source.replaceArguments({ image }), source);
      status.textContent = `Loaded ${file.name}. ${notice}`;
    } catch (error) {
      status.textContent = error.message;
    }
    Object.assign(input, { disabled: false, value: "" }); // so that choosing the same file again sends an event
  };
  return [createLabel("Upload a photo", input), status];
}

// A null entry is unknown, and cannot be edited.
function createTableForm(figure, source, { rows, columns, choices, originalTable, startTable }) {
  const createEntryInput = (i, j) => createElement("select", { "aria-label": `Viewer ${rows[i]}, ${columns[j]}` }, ...choices.map(choice => createOption(choice)));
  const entries = originalTable.map((row, i) => row.map((value, j) => (value === null ? null : createEntryInput(i, j))));
  const readTable = () => entries.map(row => row.map(entry => entry && Number(entry.value)));
  const showTable = table =>
    entries.forEach((row, i) => row.forEach((entry, j) => entry && Object.assign(entry, { value: table[i][j] }).classList.toggle("changed", table[i][j] !== originalTable[i][j])));
  function submitTable(table) {
    showTable(table);
    source.setFormValues({ table });
  }
  const heading = createElement("tr", {}, ...["viewer", ...columns].map(text => createElement("th", { scope: "col" }, createElement("span", {}, text))));
  const body = entries.map((row, i) => createElement("tr", {}, createElement("th", { scope: "row" }, `${rows[i]}`), ...row.map(entry => createElement("td", {}, entry ?? "?"))));
  showTable(startTable);
  return [
    createElement("table", { onchange: () => submitTable(readTable()) }, createElement("caption", {}, "Change any rating"), createElement("thead", {}, heading), createElement("tbody", {}, ...body)),
    createElement("button", { type: "button", onclick: () => submitTable(originalTable) }, "Restore the original table"),
  ];
}

function createRatingsForm(figure, source, { stars }) {
  const OWN_PROFILE_ENTRY = [0, 0]; // the first value of the first control is "my ratings"
  const storageKey = getAnswerKey(page.file, "my-ratings");
  const readRatings = () => Object.fromEntries(Object.entries(readStoredJson(storageKey)).filter(([, rating]) => stars.includes(rating)));
  let ratings = readRatings(); // stars by title
  const search = createElement("input", { type: "search", placeholder: "part of a title", autocapitalize: "off", autocomplete: "off" });
  const results = createElement("ul", { "aria-label": "Films found" });
  const rated = createElement("ul", { "aria-label": "Rated films" });
  const searchStatus = createElement("p", { role: "status" });
  const storageStatus = createElement("p", { role: "status" });
  const ratedHeading = createElement("b");

  function createFilmItem(title) {
    const options = [createOption("not rated", ""), ...stars.map(rating => createOption(`${rating} ★`, rating))];
    const select = createElement("select", { onchange: () => rateFilm(title, Number(select.value)) }, ...options);
    select.dataset.title = title;
    return createElement("li", {}, createLabel(title, select));
  }

  // Existing items are kept, so that the focused <select> is not replaced.
  function showRatings() {
    const listedTitles = new Set(queryAll("select", rated).map(select => select.dataset.title));
    rated.prepend(...Object.keys(ratings).filter(title => !listedTitles.has(title)).reverse().map(createFilmItem));
    queryAll("select[data-title]", results).concat(queryAll("select", rated)).forEach(select => (select.value = ratings[select.dataset.title] ?? ""));
    ratedHeading.textContent = `rated: ${Object.keys(ratings).length}`;
  }

  function submitRatings() {
    showRatings();
    source.setFormValues({ own_ratings: ratings });
  }

  function rateFilm(title, rating) {
    ratings = { ...ratings, [title]: rating };
    if (!rating) delete ratings[title];
    const isStored = writeStorage(storageKey, JSON.stringify(ratings));
    storageStatus.textContent = isStored ? "" : "This browser will not keep your ratings. Download them before you leave.";
    figure.player.setting = Object.assign([...figure.player.setting], Object.fromEntries([OWN_PROFILE_ENTRY]));
    submitRatings();
  }

  // Send one request at a time, for the latest query.
  let isSearching = false;
  search.oninput = async () => {
    if (isSearching) return;
    isSearching = true;
    if (!source.isLoaded) searchStatus.textContent = "Loading Python and the model…";
    try {
      let titles;
      for (let query; query !== search.value; ) {
        [titles, searchStatus.textContent] = await source.callFormFunction("search", (query = search.value));
      }
      results.replaceChildren(...titles.map(createFilmItem));
      results.scrollTop = 0;
      showRatings();
    } catch (error) {
      searchStatus.textContent = error.message;
    }
    isSearching = false;
  };

  // Another tab can change the stored ratings, also while this page is in the back/forward cache.
  function reloadRatings() {
    const stored = readRatings();
    if (storageStatus.textContent || JSON.stringify(stored) === JSON.stringify(ratings)) return;
    ratings = stored;
    submitRatings();
  }
  addEventListener("storage", reloadRatings);
  addEventListener("pageshow", reloadRatings);

  source.formValues = { own_ratings: ratings }; // the recorded frames are of examples, so they stay valid
  showRatings();
  const showOwnList = createElement("button", { type: "button", onclick: () => figure.player.applyChange([OWN_PROFILE_ENTRY]) }, "Show my list");
  return [
    createElement("div", {}, createLabel("search", search), results, searchStatus),
    createElement("div", {}, createElement("p", {}, ratedHeading, showOwnList), rated, storageStatus),
  ];
}

const FORM_FACTORIES = { photo: createPhotoForm, table: createTableForm, ratings: createRatingsForm };

for (const figure of queryAll("figure[data-explorer]")) {
  const { plan: { form }, source } = figure.player;
  if (form) figure.prepend(createElement("div", { class: `form ${form.kind}-form` }, ...FORM_FACTORIES[form.kind](figure, source, form.options)));
}
