// A minimal Python editor: a transparent <textarea> over a syntax-highlighted <pre>.

const INDENT = "    ";
// The keys are Pygments' CSS classes, which content.css styles.
const TOKEN_PATTERNS = {
  c: /#.*/,
  s: /"""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/,
  k: /\b(?:and|as|assert|break|class|continue|def|del|elif|else|except|False|finally|for|from|if|import|in|is|lambda|None|not|or|pass|raise|return|True|try|while|with|yield)\b/,
  mi: /\b\d[\d_]*\.?\d*(?:e[-+]?\d+)?/,
};
const ANY_TOKEN = new RegExp(`(${Object.values(TOKEN_PATTERNS).map(pattern => pattern.source).join(")|(")})`);

function highlightCode(code) {
  // `split` repeats this sequence: unmatched text, then one entry for each capture group.
  const classNames = [null, ...Object.keys(TOKEN_PATTERNS)];
  const createToken = (text, className) => (className ? createElement("span", { class: className }, text) : text);
  return code.split(ANY_TOKEN).flatMap((text, i) => (text ? [createToken(text, classNames[i % classNames.length])] : []));
}

// Attach the editor's event handlers to `element`. Return a function that sets its text.
function createEditor(element, { onChange, onRun }) {
  const [highlighted, textarea] = element.children;
  const updateHighlighting = () => highlighted.replaceChildren(...highlightCode(`${textarea.value} `));
  // Unlike an assignment to `value`, execCommand preserves the undo history.
  const replaceSelection = text => document.execCommand(text ? "insertText" : "delete", false, text);
  const findLineStart = () => textarea.value.slice(0, textarea.selectionStart).lastIndexOf("\n") + 1;
  let capturesTab = false; // Tab moves the focus until the user clicks or types in the textarea

  function changeIndentation(outdent) {
    const hasSelection = textarea.selectionStart !== textarea.selectionEnd;
    if (!hasSelection && !outdent) return replaceSelection(INDENT);
    const start = findLineStart();
    const end = hasSelection ? textarea.selectionEnd : start + textarea.value.slice(start).search(/$/m);
    const oldLines = textarea.value.slice(start, end);
    const newLines = outdent ? oldLines.replace(/^ {1,4}/gm, "") : oldLines.replace(/^(?=.)/gm, INDENT);
    if (newLines === oldLines) return;
    textarea.setSelectionRange(start, end);
    replaceSelection(newLines);
    if (hasSelection) textarea.setSelectionRange(start, start + newLines.length);
  }

  textarea.onpointerdown = () => (capturesTab = true);
  textarea.onblur = () => (capturesTab = false);
  textarea.oninput = () => {
    capturesTab = true;
    updateHighlighting();
    onChange(textarea.value);
  };
  textarea.onkeydown = event => {
    const hasSelection = textarea.selectionStart !== textarea.selectionEnd;
    const linePrefix = textarea.value.slice(findLineStart(), textarea.selectionStart);
    if (event.isComposing) return;
    if (event.key === "Escape") return void (capturesTab = false);
    if (event.key === "Enter" && (event.shiftKey || event.ctrlKey || event.metaKey)) onRun();
    else if (event.key === "Enter") replaceSelection(`\n${linePrefix.match(/^ */)[0]}${/:\s*$/.test(linePrefix) ? INDENT : ""}`);
    else if (event.key === "Tab" && capturesTab) changeIndentation(event.shiftKey);
    else if (event.key === "Backspace" && !hasSelection && /^( {4})+$/.test(linePrefix)) {
      textarea.selectionStart -= INDENT.length;
      replaceSelection("");
    } else return;
    event.preventDefault();
  };
  return text => {
    textarea.value = text;
    updateHighlighting();
  };
}
