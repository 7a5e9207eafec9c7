"""Render a notebook's cells as self-contained HTML, for decks and for the site.

`execution` runs the notebook, and `recording` captures its explorers' frames inside the kernel.
`cells` converts each cell to HTML blocks, using `markdown` and `mathml`. `fonts`, `content.css`
and `roots.js` style those blocks.
"""
