"""The web edition: the lessons as a static site, with their explorers and exercises.

`lessons` executes a notebook, using `exercise_cells` and, inside the kernel, `capture` and
`serialization`. `chapters` renders it as a page, and `links` adds the cross-references. `builder`
assembles the site and `deployment` copies it to the output directory. `browser_checker` checks
answers in the Pyodide that `dependencies` fetches, and `verification` tests it on each solution.
`browser_explorers` runs the portable explorers in the same Pyodide.
"""
