import random

import pytest

from checks.sources.shell import Word, following_cd, simple_commands


def words_of(script):
    return [[word.text for word in command.words] for command in simple_commands(script)]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", []),
        ("# only a comment", []),
        ("a 1 && b || c; d | e &", [["a", "1"], ["b"], ["c"], ["d"], ["e"]]),
        (r"""cat 'a b' "año c" d\ e f"g"'h' ''""", [["cat", "a b", "año c", "d e", "fgh", ""]]),
        (r'echo "a \"b\" \n"', [["echo", r'a "b" \n']]),
        ("KEY=value OTHER='a b' make test # why", [["make", "test"]]),
        ("KEY=value", []),
        ("export KEY=a", [["export", "KEY=a"]]),
        ("npm run \\\r\n  build\r\n", [["npm", "run", "build"]]),
        ("for f in a b; do cat $f; done", [["cat", "$f"]]),
        ("if grep -q a b; then ls; fi", [["grep", "-q", "a", "b"], ["ls"]]),
        ('echo "$(cat a)"', [["echo", "$(cat a)"], ["cat", "a"]]),
        ("cat <<'EOF' > a && ls\nrm b\nEOF\npwd", [["cat"], ["ls"], ["pwd"]]),
        ("grep 2>/dev/null x $y", [["grep", "x", "$y"]]),
    ],
)
def test_words(script, expected):
    assert words_of(script) == expected


@pytest.mark.parametrize("word", ["$a", '"${a}/b"', "`a`", "*.md", "a/{b,c}", "a[0-9]", "$(a)"])
def test_expansions_are_marked(word):
    assert simple_commands(f"cat {word}")[0].words[1].expands


@pytest.mark.parametrize("word", ["'$a'", '"*.md"', r"\*", r'"\$a"', "{}", "a.md"])
def test_literals_are_not(word):
    assert not simple_commands(f"cat {word}")[0].words[1].expands


def test_lines_count_from_one_past_comments_and_continuations():
    commands = simple_commands("# é\na \\\n b\n\nc && \\\nd")
    assert [command.line for command in commands] == [2, 5, 6]


def test_a_redirection_belongs_to_the_last_command_of_a_list():
    first, second, third = simple_commands("cat $a && cat b > out 2>&1; cat <<E >> log\nx\nE")
    assert first.redirections == []
    assert second.redirections == [(">", Word("out")), ("2>&", Word("1"))]
    assert [r.diverts_output for r in second.redirections] == [True, False]
    assert sorted(r.operator for r in third.redirections) == ["<<", ">>"]


def test_pipes_and_substitutions():
    commands = simple_commands("a $(b) | c")
    assert [(c.piped, c.captured) for c in commands] == [(1, 0), (0, 1), (0, 0)]


def test_cd_is_followed_and_ends_with_its_subshell():
    script = "cd a; (cd ../b && one); two; cd $X; three; cd /srv; four"
    seen = {c.words[0].text: at for c, at in following_cd(simple_commands(script), "/w")}
    assert [seen[name] for name in ("one", "two", "three", "four")] == [
        "/w/b",
        "/w/a",
        None,
        "/srv",
    ]


def test_broken_and_deep_input_is_survived():
    assert words_of("ls a\ncat 'unclosed \ud83d")[0] == ["ls", "a"]
    assert len(simple_commands(" && ".join(["echo $a"] * 3000))) == 3000
    assert words_of("(" + " (" * 2000 + "ls" + " )" * 2001) == [["ls"]]


def test_the_plain_reader_agrees_with_the_parser():
    chance = random.Random(3)
    arguments = ["a.md", "'b c'", '"d e"f', "-n", "--k=v", "*.py", "año", "1,5p", "'*'", "~/x", "7"]
    endings = ["", "", " > out", " 2>&1", " 2>/dev/null", " < in", " >> 'a log'"]
    for _ in range(300):
        script = ""
        for index in range(chance.randint(1, 4)):
            script += chance.choice([" && ", " || ", "; ", " | ", "\n"]) if index else ""
            script += " ".join(["cat", *chance.sample(arguments, chance.randint(0, 3))])
            script += chance.choice(endings)
        # A comment is enough to need the parser.
        assert simple_commands(script) == simple_commands(script + " # x"), script
