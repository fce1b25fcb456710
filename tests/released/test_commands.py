"""The released commands, flags, JSON keys, exit codes and rule ids."""

import json

import pytest

from tests.released import facts
from tests.released.facts import said


def lines_of(commands):
    return [line for command in commands.values() for line in command["lines"].items()]


@pytest.mark.parametrize(("release", "name", "command"), facts.cases("commands"))
def test_help_lists_the_command_and_its_flags(folder, release, name, command):
    assert f"\n  {name} " in facts.help_of(folder)
    assert set(command["flags"].split()) - facts.flags_in(facts.help_of(folder, name)) == set()


@pytest.mark.parametrize(("release", "name", "command"), facts.cases("commands"))
def test_every_flag_is_in_a_recorded_line(release, name, command):
    used = {word for line in command["lines"] for word in line.split()}

    assert set(command["flags"].split()) - used == {"-h"}


@pytest.mark.parametrize(("release", "line", "then"), facts.cases("commands", lines_of))
def test_a_line_keeps_its_status_keys_and_effect(sample, tmp_path, line, then):
    result = facts.run(sample, line, tmp_path.resolve())

    assert result.code == then["exit"], result.stderr
    if "keys" in then:
        assert facts.lost(then["keys"], facts.of_record(result.record)) == {}
    if "unlike" in then:
        assert result.stdout != said(sample, then["unlike"]).stdout


def test_every_choice_is_accepted(folder, release):
    """A choice that needs an absent package may be refused, but not as an unknown word is."""
    for name, command in facts.recorded(release, "commands").items():
        for flag, choices in command["choices"].items():
            unknown = folder.cli(name, flag, "no-such-choice")
            assert unknown.code == 1
            for choice in choices.split(","):
                result = folder.cli(name, flag, choice)
                assert result.stderr != unknown.stderr.replace("no-such-choice", choice)
                assert result.code == 0 or choice == "ctok", result.stderr


@pytest.mark.parametrize(
    ("spelling", "usual"),
    [
        ("../upstream", "check ../upstream"),
        ("--repo-only ../upstream", "check ../upstream --repo-only"),
        ("check -v ../upstream", "check ../upstream --verbose"),
        ("check ../upstream --json --output -", "check ../upstream --format json"),
        ("score -json", "score --json"),
        ("drift --check typos . --json", "drift --json --check typos"),
        ("score -threshold 0 CONTEXT.yaml -json", "score --json --threshold 0"),
        ("score --threshold=0 --json", "score --json --threshold 0"),
        ("drift --check typos,license --json", "drift --check typos --check license --json"),
        (
            "folders --folder context,diagrams --json",
            "folders --folder context --folder diagrams --json",
        ),
        ("refs AGENTS.md --strict CLAUDE.md --json", "refs --strict --json AGENTS.md CLAUDE.md"),
        ("markdown AGENTS.md --json docs", "markdown --json AGENTS.md docs"),
        ("explain prose --json .", "explain prose . --json"),
        *(
            (f"{name} --json .", f"{name} --json")
            for name in ("cost", "mcp", "sessions", "folders", "standards")
        ),
    ],
)
def test_another_spelling_means_the_same(sample, spelling, usual):
    assert said(sample, usual).code != 1
    assert said(sample, spelling) == said(sample, usual)


def test_a_repeated_flag_adds_up(sample):
    record = said(sample, "drift --check typos --check license --json").record

    assert {finding["rule"] for finding in record["findings"]} == {"typos", "license"}


def test_recording_flags_decide_what_is_written(copy):
    def record(*flags):
        return copy.record("drift", "--check", "license", "--record", *flags)["history"]

    assert record("--no-history") is None
    assert [record("--no-recurring-scan")["new_proposals"] for _ in range(3)] == [[], [], []]
    assert len(record()["new_proposals"]) == 1


def test_fix_edits_the_file(copy):
    copy.cli("drift", "--check", "renames", "--fix")

    assert b"Run /remote," in (copy.root / "README.md").read_bytes()


def test_output_takes_its_format_from_the_suffix(project):
    assert project.cli("check", "--output", "report.sarif").code == 0
    assert json.loads((project.root / "report.sarif").read_bytes())["version"] == "2.1.0"


def test_only_new_passes_over_old_faults(project):
    project.commit({"CLAUDE.md": "See [it](gone.md).\n"})

    assert project.cli().code == 2
    assert project.cli("check", "--base", "main").code == 2
    assert project.cli("check", "--base", "main", "--only-new").code == 0


def test_an_unknown_flag_is_refused_with_a_record(folder, release):
    for name in facts.recorded(release, "commands").keys() - {"serve"}:
        assert folder.cli(name, "x", "--no-such-flag").code == 1
        result = folder.cli(name, "x", "--no-such-flag", "--json")
        assert (result.code, result.record["outcome"]) == (1, "refused")
        assert result.record["audit"] == name
        assert "--no-such-flag" in result.record["reason"]
        assert {"headline", "root", "findings", "not_measured", "suppressed"} <= set(result.record)


@pytest.mark.parametrize(
    "line",
    [
        "chek --json",
        "check no-such-folder --json",
        "check --only-new --json",
        "check --base no-such-ref --format json",
        "check --write-baseline --no-baseline --json",
        "mcp --trust --json",
        "mcp --probe --timeout 0 --json",
        "sessions --sessions 0 --json",
        "sessions --since soon --json",
        "drift --check no-such-check --json",
        "folders --gate --citations-only --json",
        "standards --list --base main --json",
        "score --threshold 101 -json",
        "explain no-such-rule --json",
    ],
)
def test_a_refusal_has_status_1_and_a_reason(sample, line):
    result = said(sample, line)

    assert (result.code, result.record["outcome"]) == (1, "refused")
    assert result.record["reason"]


def test_a_process_exits_with_the_status(sample):
    assert sample.spawn("--version").stdout.startswith("ctxscope ")
    assert sample.spawn("score", "--threshold", 100).code == 2


def test_every_rule_is_explained_and_can_be_ignored(project, release):
    rules = facts.recorded(release, "rules")
    explained = [project.record("explain", rule) for rule in rules]

    assert [(each.get("kind"), each.get("name")) for each in explained] == [
        ("rule", rule) for rule in rules
    ]
    project.write({".ctxscope.yaml": json.dumps({"ignore": {"rules": rules}})})
    assert project.cli("check").code == 0


def test_no_baseline_shows_what_the_baseline_hides(project):
    project.commit({"CLAUDE.md": "See [it](gone.md).\n"})
    flags = ("--write-baseline", "--repo-only", "--no-baseline")

    assert [project.cli("check", flag).code for flag in flags] == [0, 0, 2]
