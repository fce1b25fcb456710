import pytest

from checks.sources.markdown.visible import height, visible_text


@pytest.mark.parametrize(
    ("line", "visible"),
    [
        ("See [the guide](docs/guide.md).", "See the guide."),
        ("![Logo](a.png) and [b](c_(d).md)", "Logo and b"),
        ("`[a](b)` and `<tag>`", "`[a](b)` and `<tag>`"),
        ("``a ` [b](c)`` [d](e)", "``a ` [b](c)`` d"),
        ("[`code`](target.md)", "[`code`"),
        ("Go to <https://example.org> now", "Go to  now"),
        ("a < b and c > d", "a < b and c > d"),
        ("an unclosed ` and [a](b)", "an unclosed ` and a"),
    ],
)
def test_visible_text(line, visible):
    assert visible_text(line) == visible


@pytest.mark.parametrize(
    ("line", "rows"),
    [("", 1), ("é" * 80, 1), ("é" * 81, 2), (f"[a]({'x' * 200})", 1), (f"<{'x' * 200}>", 1)],
)
def test_height(line, rows):
    assert height(line) == rows
