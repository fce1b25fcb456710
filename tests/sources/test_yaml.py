import random

import pytest

from checks.core.errors import Unreadable
from checks.sources.yaml import MAX_YAML_CHARS, MAX_YAML_DEPTH, PastLimit, parse_yaml

KINDS = {
    "string": "no|yes|on|off|12:30|2024-07|1.0.0|2026-02-30|'12'|!!str 12|=|+_|１２|tRUE|0o9",
    "integer": "2024|-3|0o17|0x1F|0b11|1_000|007",
    "float": "1e3|1.10|.5e3|-.inf|.NaN|1.",
    "boolean": "true|False|TRUE",
    "null": "|~|null|NULL",
    "timestamp": "2024-07-09|2024-7-9|2024-07-09T10:00:00Z|2024-07-09 10:00:00.5",
}


def failure(text, **options):
    with pytest.raises(Unreadable) as caught:
        parse_yaml(text, **options)
    return caught.value


@pytest.mark.parametrize("directive", ["", "%YAML 1.1\n---\n"])
@pytest.mark.parametrize("kind", KINDS)
def test_scalars_have_one_kind_under_any_directive(kind, directive):
    for scalar in KINDS[kind].split("|"):
        assert parse_yaml(f"{directive}key: {scalar}\n").get("key").kind == kind, scalar


def test_values_stay_as_written_and_a_cut_is_kept():
    root = parse_yaml("name: no\nversion: 1.10\ndescription: Closes ticket #4 safely\nq: 'a' #b\n")
    assert [value.text for _, value in root.entries] == ["no", "1.10", "Closes ticket", "a"]
    assert [value.comment for _, value in root.entries] == ["", "", "#4 safely", ""]


def test_plain_gives_python_values():
    root = parse_yaml("a: [0o17, 1_000, 1e3, True, ~, 2024-07-09, 010]\n1: b\n")
    assert root.plain() == {"a": [15, 1000, 1000.0, True, None, "2024-07-09", 10], "1": "b"}


def test_only_the_first_document_is_read():
    assert parse_yaml("a: 1\n---\n[broken\n").plain() == {"a": 1}
    assert parse_yaml("# nothing\n").kind == "null"


def test_tabs_separate_and_survive_but_do_not_indent():
    text = "a:\tone\ttwo\t# note\nb: 'x\ty'\t\nc: |\t\n  p\tq\n  \tr\n"
    assert parse_yaml(text).plain() == {"a": "one\ttwo", "b": "x\ty", "c": "p\tq\n\tr\n"}
    assert str(failure("a:\n\tb: c\n")) == "line 2: invalid YAML: a tab is used as indentation"


def test_own_keys_beat_merged_ones_and_earlier_merges_beat_later():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: *a\n"
    values = parse_yaml(text).plain()
    assert values["c"] == {"x": 3, "y": 1, "z": 2}
    assert values["d"] == values["a"]
    assert parse_yaml("'<<': text").plain() == {"<<": "text"}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\nb: 2\na: 3\n", 3, "duplicate key 'a'"),
        ("a: 1\n<<: text\n", 2, "only mappings can be merged"),
        ("a: 1\nb: *gone\n", 2, "undefined alias"),
        ("a: 1\nb: [open\n", 2, "expected ','"),
        ("a: 1\nb: \x01\n", 2, "U+0001"),
    ],
)
def test_faults_name_their_line(text, line, cause):
    error = failure(text, first_line=11)
    assert (error.line, type(error)) == (line + 10, Unreadable)
    assert cause in error.cause


def test_duplicates_can_be_allowed():
    assert parse_yaml("a: 1\na: 2\n", allow_duplicates=True).plain() == {"a": 2}


def test_line_of_falls_back_to_the_nearest_holder():
    root = parse_yaml("a:\n  - x\n  - k: 1\n    l: 2\nb:\n")
    lines = [root.line_of(*path) for path in (["a"], ["a", 1, "l"], ["a", 1, "gone"], ["b", "c"])]
    assert lines == [1, 4, 3, 5]


ALIAS_BOMB = "n0: &n0 [x]\n" + "".join(
    f"n{level}: &n{level} [{', '.join([f'*n{level - 1}'] * 9)}]\n" for level in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * (MAX_YAML_CHARS + 1), "longer than"),
        ("[" * 5_000, "nested deeper"),
        ("&self [*self]", "nested deeper"),
        (ALIAS_BOMB, "expands to"),
    ],
    ids=["size", "depth", "cycle", "aliases"],
)
def test_limits(text, cause):
    error = failure(text)
    assert isinstance(error, PastLimit)
    assert cause in error.cause


def test_nesting_up_to_the_limit_is_read():
    assert parse_yaml("[" * MAX_YAML_DEPTH + "]" * MAX_YAML_DEPTH).kind == "list"


def generated(chance):
    """A document in which every key names its own line."""
    lines = []

    def mapping(indent):
        for _ in range(chance.randint(1, 3)):
            lines.extend(chance.choice([[], [], [""], ["# note"]]))
            key = f"{indent}k{len(lines) + 1}:"
            if len(indent) < 6 and chance.random() < 0.4:
                lines.append(key)
                mapping(indent + "  ")
            else:
                more = [[f"{key} |", f"{indent}  a", f"{indent}  b"], [f"{key} x", f"{indent}  y"]]
                scalars = ("é\u2028ü", "[1, 2]", '"q"', "a\tb #c", "")
                lines.extend(chance.choice([*more, *([f"{key} {text}"] for text in scalars)]))

    mapping("")
    return "\n".join(lines) + "\n"


def keys(node):
    for key, value in node.entries:
        yield key
        yield from keys(value)


def outcome(text):
    try:
        return parse_yaml(text)
    except Unreadable as error:
        assert error.line is None or 1 <= error.line <= text.count("\n") + 1
        return error.line


def test_generated_documents_keep_their_lines_and_damage_raises_only_unreadable():
    chance = random.Random(6)
    damage = [*"[]{}:,&*!|>'\"%@`#?-\t\n \\\0\ud83d", "<<: ", "&a ", "*a", "\\U7fffffff", "---\n"]
    for _ in range(120):
        text = generated(chance)
        root = parse_yaml(text)
        assert [key.text for key in keys(root)] == [f"k{key.line}" for key in keys(root)]
        assert parse_yaml(text.replace("\n", "\r\n")) == root
        for _ in range(3):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(damage) + text[at:]
            assert outcome(text.replace("\n", "\r\n")) == outcome(text), text
