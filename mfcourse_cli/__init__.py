"""The `mfcourse` command: students' workspaces, slide decks and the web edition."""
