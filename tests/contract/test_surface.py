"""What a release has promised stays."""

from pathlib import Path

from docs import surface

PROMISED = set(Path(__file__).with_name("surface.txt").read_text().splitlines())


def test_no_public_name_has_gone():
    assert PROMISED - set(surface.names()) == set()


def test_each_new_public_name_is_added_to_the_promise():
    assert set(surface.names()) - PROMISED == set()
