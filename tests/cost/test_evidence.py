import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from checks.clients.claude import CLIENT_VERSION
from checks.clients.claude.locations import memory_dir
from checks.clients.claude.models import model_profile
from checks.cost.evidence import weigh_evidence
from checks.cost.load_map import measure_load_map
from checks.sources.tokens import token_counter
from tests.support.transcripts import Transcript

SKILL = "---\ndescription: Ships.\n---\n"
LONG = "A sentence that is long enough to count. " * 5


def weigh(project, path="."):
    repository, counter = project.open(path), token_counter("estimate")
    items = measure_load_map(repository, counter, model_profile()).items
    return weigh_evidence(repository, items, counter)


def corrected(project):
    evidence = weigh(project)
    paths = {finding.path for finding in evidence.findings}
    return {item.path: (item.loads, item.chars) for item in evidence.items if item.path in paths}


def later(project, **options):
    time = datetime.now(UTC) + timedelta(minutes=1)
    return Transcript(project, time=time, version="2.1.272", **options)


def touch(path):
    os.utime(path, (time.time() + 3600,) * 2)


def test_a_file_that_an_older_client_did_not_load(project):
    project.commit({"AGENTS.md": "Be brief."})
    later(project).attach("prompt_snapshot").reply().save()
    assert corrected(project) == {"AGENTS.md": ("never", 0)}
    (finding,) = weigh(project).findings
    assert "2.1.272" in finding.message and CLIENT_VERSION in finding.message
    assert finding.tokens > 0 and not finding.gates


def test_files_that_loaded_against_the_prediction_or_at_another_size(project):
    files = {
        "CLAUDE.md": f"<!-- {LONG} -->\n\nBe brief.",
        ".claude/rules/py.md": "---\npaths: ['*.py']\n---\nType it.",
        "docs/FUTURE.md": "New.",
    }
    project.commit(files)
    later(project).instructions(files | {".claude/rules/py.md": "Type it."}).save()
    assert corrected(project) == {
        "CLAUDE.md": ("start", len(files["CLAUDE.md"])),
        ".claude/rules/py.md": ("start", 8),
        "docs/FUTURE.md": ("start", 4),
    }


def test_listings(project):
    manual = "---\ndescription: Ships.\ndisable-model-invocation: true\n---\n"
    skills = {"listed": SKILL, "missed": SKILL, "manual": manual, "init": manual}
    project.commit({f".claude/skills/{name}/SKILL.md": text for name, text in skills.items()})
    later(project).skills("listed", "manual: Ships.", "init: The client's own.", "new: Too.").save()
    assert corrected(project) == {
        ".claude/skills/missed/SKILL.md": ("never", 0),
        ".claude/skills/manual/SKILL.md": ("start", len("- manual: Ships.")),
    }


@pytest.mark.parametrize("changed", ["CLAUDE.md", "docs/a.md", ".claude/settings.json"])
def test_a_change_since_the_session_silences_it(project, changed):
    project.commit({"CLAUDE.md": "@docs/a.md", "docs/a.md": "A.", ".claude/settings.json": "{}"})
    later(project).instructions({"CLAUDE.md": "@docs/a.md"}).save()
    assert list(corrected(project)) == ["docs/a.md"]
    touch(project.root / changed)
    assert corrected(project) == {}


def test_so_does_a_file_that_was_deleted(project):
    project.commit({"AGENTS.md": "Be brief."})
    later(project).instructions({"CLAUDE.md": "Gone since."}).save()
    assert corrected(project) == {}


@pytest.mark.skipif(os.name == "nt", reason="a move leaves no stamp on the file")
def test_and_one_that_was_moved_into_place(project):
    project.write({"notes.md": "Be brief."})
    os.utime(project.root / "notes.md", (0, 0))
    Transcript(project, time=datetime(2020, 1, 1, tzinfo=UTC)).attach("prompt_snapshot").save()
    (project.root / "notes.md").rename(project.root / "AGENTS.md")
    assert corrected(project) == {}


def test_sessions_that_prove_nothing(project):
    project.commit({"CLAUDE.md": "Be brief.", ".claude/rules/a.md": "A."})
    later(project, name="below", cwd=project.root / "pkg").instructions({"../CLAUDE.md": ""}).save()
    assert corrected(project) == {}
    later(project).skills("records-no-files: At all.").save()
    assert corrected(project) == {}
    later(project).attach("prompt_snapshot").save()
    assert corrected(project) == {}


@pytest.mark.parametrize("start", [".", "pkg"])
def test_silent_on_what_the_real_client_records(claude, project, start):
    project.link("CLAUDE.md", "AGENTS.md").commit(
        {
            "AGENTS.md": f"---\na: b\n---\n<!-- {LONG} -->\n\nAño 🎉 @docs/a.md @gone.md\r\n",
            "docs/a.md": f"\ufeff{LONG}\n\n\n",
            "pkg/CLAUDE.md": LONG,
            ".claude/rules/always.md": LONG,
            ".claude/rules/py.md": "---\npaths: ['*.py']\n---\nType it.",
            ".claude/skills/ship/SKILL.md": "---\nname: release\ndescription: Ships.\n---\n",
            ".claude/skills/manual/SKILL.md": "---\ndisable-model-invocation: true\n---\nx",
            ".claude/commands/a/b.md": "Does b.",
            ".claude/agents/reader.md": "---\nname: reader\ndescription: Reads.\n---\n",
            ".claude/agents/dropped.md": "No frontmatter.",
        }
    )
    memory = memory_dir(project.open()).relative_to(project.home) / "MEMORY.md"
    project.write_home({".claude/CLAUDE.md": LONG, memory: "- a fact\n" * 300})
    project.write_home({".claude/skills/ship/SKILL.md": SKILL})
    assert claude.run(project.root / start, project.home)["returncode"] == 0
    assert weigh(project, start).findings == ()
    # The silence is agreement: the same transcript with one file struck out is noticed.
    (transcript,) = project.home.glob(".claude/projects/*/*.jsonl")
    struck = transcript.read_bytes().replace(b"rules/always.md", b"rules/py.md")
    transcript.write_bytes(struck)
    assert ".claude/rules/always.md" in {f.path for f in weigh(project, start).findings}
