"""Export a notebook as a single-file reveal.js deck that needs no Python and no network.

`outline` groups the rendered cells into slides, and `deck` writes the HTML.
"""
