import pytest

from checks.core.report import Finding, Report
from checks.core.rules import Rule

RULE = Rule(id="some-fault", severity="P1", gates=True, summary="s.", why="w", fix="f")
HINT = Rule(id="some-hint", severity="P3", summary="s.", why="w", fix="f")


def concluded(project, *findings):
    return project.open().conclude(Report(audit="test", findings=findings))


def test_gating_findings_come_first_and_set_the_status(folder):
    hint, fault = Finding.of(HINT, "a.md", 1, "m"), Finding.of(RULE, "b.md", 1, "m")
    report = concluded(folder, hint, fault)
    assert [finding.rule for finding in report.findings] == ["some-fault", "some-hint"]
    assert (report.outcome, report.exit_code) == ("findings", 2)
    assert (concluded(folder, hint).outcome, concluded(folder, hint).exit_code) == ("findings", 0)
    assert concluded(folder).outcome == "clean"


@pytest.mark.parametrize("path", ["~/.claude/CLAUDE.md", "/etc/CLAUDE.md", "C:/x/CLAUDE.md"])
def test_nothing_outside_the_repository_gates(folder, path):
    assert concluded(folder, Finding.of(RULE, path, 1, "m")).exit_code == 0


def test_fingerprints_survive_moved_lines_and_tell_repeats_apart(folder):
    def fingerprints(*lines):
        findings = (Finding.of(RULE, "a.md", line, "m", target="x") for line in lines)
        return [finding.fingerprint for finding in concluded(folder, *findings).findings]

    assert fingerprints(1, 2) == fingerprints(7, 30)
    assert len(set(fingerprints(1, 2))) == 2


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("one <!-- ctxscope-ignore: some-fault -->\ntwo\nthree\n", [2, 3]),
        ("<!-- ctxscope-ignore: other, some-fault -->\r\ntwo\r\nthree\r\n", [3]),
        ("one\n  # ctxscope-ignore: some-fault\nthree\n", [1]),
        ("<!-- ctxscope-ignore: some-faults -->\ntwo\nthree\n", [1, 2, 3]),
    ],
)
def test_a_marker_hides_its_line_and_alone_also_the_next(folder, text, shown):
    folder.write({"a.md": text})
    report = concluded(folder, *(Finding.of(RULE, "a.md", line, "m") for line in (1, 2, 3)))
    assert [finding.line for finding in report.findings] == shown
    assert report.suppressed == 3 - len(shown)
