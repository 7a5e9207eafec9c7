from tests.mfcourse_cli.sample_deck import sample_deck as sample_deck
