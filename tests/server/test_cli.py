import io

import pytest

from checks.registry import rules_by_id
from mcp_server import __version__
from mcp_server.audits import command_names
from mcp_server.screen import Screen, bar


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cost", "--tokeniser", "ctok"], "unrecognized arguments: --tokeniser"),
        (["cost", "nowhere"], "nowhere: no such file"),
        (["cots"], "Did you mean 'cost'?"),
        (["explain", "nothing-at-all"], "nothing-at-all"),
    ],
)
def test_a_refusal_exits_1_with_a_message_and_a_record(folder, words, message):
    result = folder.cli(*words, "--json")
    assert result.code == 1
    assert message in result.stderr
    assert result.record["outcome"] == "refused"
    assert message in result.record["reason"]
    assert folder.cli(*words).stdout == ""


def test_help_lists_every_command_and_version_prints(folder):
    assert all(f"  {name} " in folder.cli("--help").stdout for name in command_names())
    assert folder.spawn("--version").stdout == f"ctxscope {__version__}\n"


def test_explain_documents_every_rule(folder):
    for rule in rules_by_id().values():
        assert rule.summary in folder.cli("explain", rule.id).stdout


class Tty(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(("stream", "is_styled"), [(Tty, True), (io.StringIO, False)])
def test_only_a_terminal_gets_styles_and_repository_text_brings_none(stream, is_styled):
    output = stream()
    screen = Screen(output, {})
    screen.headline("a \x1b]0;title\x07 \u202e [red]b")
    screen.table(["path", "tokens"], [["[bold]c\n", 1200], ["d", None]])
    text = output.getvalue()
    assert ("\x1b[" in text) == is_styled
    assert not any(harmful in text for harmful in ("\x1b]", "\x07", "\u202e"))
    assert all(kept in text for kept in ("[red]b", "[bold]c", "1,200", "?"))


def test_no_row_starts_like_a_command_to_a_ci_runner():
    output = io.StringIO()
    screen = Screen(output, {})
    screen.line("::error::a")
    screen.table([""], [["::error::b"]])
    assert output.getvalue().split() == [">", "::error::a", ">", "::error::b"]


def test_a_bar_shows_any_share_above_zero():
    assert (bar(0, 10), bar(1, 10_000), bar(5, 10, width=4)) == ("", "▏", "██")
