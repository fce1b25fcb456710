import random

import pytest

from checks.sources.shell import MAX_NESTING, Word, following_cd, simple_commands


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
    assert words_of("( " * MAX_NESTING + "ls" + " )" * MAX_NESTING) == [["ls"]]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("a $(", ")"), ("(a; ", ")"), ("", ")"), ("cd a;", ""), ("{ a; ", "} >x;"), ("$a{,", "")],
)
def test_the_result_stays_in_proportion_to_a_long_script(opening, closing):
    count = 20_000 // len(opening + closing)
    commands = simple_commands(f"first\n{opening * count}b{closing * count}")
    size = sum(
        sum(len(word.text) for word in command.words)
        + len(command.subshells + tuple(command.redirections))
        + len(directory or "")
        for command, directory in following_cd(commands, "/w")
    )
    assert commands[0].words[0].text == "first" and size < 40 * 20_000


def test_a_very_long_pipeline_is_read_in_part():
    assert 900 < len(simple_commands("a $b|" * 5000)) <= 1000


STATEMENTS = (
    *("@ a", '@ "x\ny"', "@ 'x\n\ny' é", "@ a \\\n  b", "# c\n@", "\n@", "A=1 \\\n @", "A=1 @ a"),
    *("@ <<E\nq\nE", "@ <<E | @\nq\nE", "@ <<-'E' && @\n\tq\n\tE", "@ &&\n@", "@ |\n @", "@ &"),
    *("A=$(@\n@) @", "if @\nthen\n@\nfi", "for f in a\ndo @ $f\ndone", "(@\n@)", "@ $(\n@\n)"),
    *("@ # it's", "@ `@`", "@ > o 2>&1", "case $a in\nb) @;;\nesac", "f() {\n@\n}", "@ [x]"),
    *("@ x | @ | @", "@ x | @ y | @ -3", "@ | @ | @ > o", "@ 2>&1 | @", "@ $a", "@ a=b"),
)


def test_every_program_is_found_on_its_line_under_either_line_ending():
    chance = random.Random(5)
    for _ in range(1000):
        script, *rest = "\n".join(chance.choices(STATEMENTS, k=chance.randint(1, 4))).split("@")
        lines = {}
        for number, text in enumerate(rest):
            lines[f"p{number}"] = script.count("\n") + 1
            script += f"p{number}{text}"
        commands = simple_commands(script)
        assert {command.words[0].text: command.line for command in commands} == lines, script
        assert simple_commands(script.replace("\n", "\r\n")) == commands


def test_any_text_is_survived_under_either_line_ending():
    chance = random.Random(6)
    pieces = [
        *"()`'\"\\{}[]$#|&;<>= \n\n\0é\ud83d",
        "<<E",
        "E",
        "cd ",
        "a",
        "if ",
        "do ",
        "$(",
        "2>",
    ]
    for _ in range(1000):
        script = "".join(chance.choices(pieces, k=chance.randint(1, 30)))
        commands = simple_commands(script)
        assert simple_commands(script.replace("\n", "\r\n")) == commands
        for command, _ in following_cd(commands, "/w"):
            assert 1 <= command.line <= script.count("\n") + 1, script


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
