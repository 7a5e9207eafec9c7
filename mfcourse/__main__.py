"""`python -m mfcourse` is the `mfcourse` command."""

from mfcourse_cli.main import main

main(prog_name="mfcourse")
