// The search dialog, which queries the index built by Pagefind.

const MAX_PAGES = 12;
const MAX_SECTIONS_PER_PAGE = 3;

// Convert a Pagefind excerpt to nodes. Only <mark> is kept as an element; all other markup becomes text.
function parseExcerpt(excerpt) {
  const { childNodes } = new DOMParser().parseFromString(excerpt, "text/html").body;
  return [...childNodes].map(node => (node.nodeName === "MARK" ? createElement("mark", {}, node.textContent) : node.textContent));
}

// Split `text` into lower-case words without diacritics.
const splitWords = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const hasWordWithPrefix = (text, prefix) => splitWords(text).some(word => word.startsWith(prefix));

// Return the pages that match every word of `query`, each with its best sections first.
async function searchPages(query) {
  const pagefind = await import(new URL("assets/search/pagefind.js", location));
  const terms = splitWords(query);
  let { results } = await pagefind.search(query);
  // Pagefind indexes "Eckart–Young" as one word, which a query with a space does not match.
  if (!results.length) ({ results } = await pagefind.search(terms.join("")));
  // Pagefind shortens an unknown term until it matches, down to one letter. A quoted term is only
  // stemmed, so a page must match each term either in quotes or as the prefix of a word.
  const exactMatches = await Promise.all(terms.map(term => pagefind.search(`"${term}"`)));
  const hasSearchTerm = (page, term, i) => hasWordWithPrefix(page.content, term) || exactMatches[i].results.some(({ id }) => id === page.id);
  const pages = await Promise.all(results.map(async result => ({ id: result.id, ...(await result.data()) })));
  const matchesTitle = section => terms.every(term => hasWordWithPrefix(section.title, term));
  // The fraction of a matching title that the query covers, so that "null space" precedes "left null space".
  const scoreTitle = section => (matchesTitle(section) ? terms.length / splitWords(section.title).length : 0);
  const compareSections = (a, b) => scoreTitle(b) - scoreTitle(a) || b.locations.length - a.locations.length;
  // A page with the query in a heading comes first, and of those a theorem's statement.
  const getPriority = ({ sections, raw_url }) => (sections.some(matchesTitle) ? 1 + (raw_url === "/theorems.html") : 0);
  return pages
    .filter(page => terms.every((term, i) => hasSearchTerm(page, term, i)))
    .map(page => ({ ...page, sections: page.sub_results.toSorted(compareSections).slice(0, MAX_SECTIONS_PER_PAGE) }))
    .toSorted((a, b) => getPriority(b) - getPriority(a));
}

function renderResult({ raw_url, meta, sections }) {
  const url = `.${raw_url}`;
  const links = sections.map(({ anchor, title, excerpt }) =>
    createElement("a", { href: anchor ? `${url}#${anchor.id}` : url }, createElement("b", {}, title), " ", createElement("span", {}, ...parseExcerpt(excerpt))));
  return createElement("li", {}, createElement("h2", {}, meta.title), ...links);
}

function initializeSearch(dialog) {
  const [input, closeButton, status, list] = ["input", "button", "p", "ul"].map(name => dialog.querySelector(name));
  const openDialog = () => {
    dialog.showModal();
    input.select();
  };
  input.oninput = async () => {
    const query = input.value;
    try {
      const pages = await searchPages(query);
      if (query !== input.value) return;
      list.replaceChildren(...pages.slice(0, MAX_PAGES).map(renderResult));
      const subject = pages.length === 1 ? "One page has" : `${pages.length || "No"} pages have`;
      status.textContent = query.trim() ? `${subject} “${query}”.` : "";
    } catch {
      status.textContent = LOAD_ERROR_MESSAGE;
    }
  };
  input.addEventListener("keydown", ({ key }) => key === "Enter" && list.querySelector("a")?.click());
  dialog.addEventListener("keydown", ({ key }) => key === "Escape" && dialog.close());
  dialog.addEventListener("click", ({ target }) => (target === dialog || target === closeButton || target.closest("a")) && dialog.close());
  document.querySelector(".bar .find").onclick = openDialog;
  addEventListener("keydown", event => {
    if (event.key !== "/" || dialog.open || event.target.matches("input, textarea, select")) return;
    event.preventDefault();
    openDialog();
  });
}

queryAll("dialog.search").forEach(initializeSearch);
