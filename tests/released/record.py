"""Records what a release offers and writes: `python -m tests.released.record REVISION`.

First put a configuration that uses every key into `fixtures/REVISION/configuration.yaml`, and add
the release's new flags, tools and entry points to `calls.py`. A release is recorded only once.
"""

import asyncio
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import CHECKOUT, scrubbed
from tests.released import calls, facts, sample


def record_revision(revision):
    """Runs `record` inside an export of the revision, so that it imports that revision's code."""
    with tempfile.TemporaryDirectory() as folder:
        export, scratch = Path(folder, "export").resolve(), Path(folder, "scratch").resolve()
        archive = subprocess.check_output(["git", "archive", revision], cwd=CHECKOUT)
        export.mkdir()
        subprocess.run(["tar", "-x"], input=archive, cwd=export, check=True)
        shutil.copytree(Path(__file__).parent, export / "tests/released", dirs_exist_ok=True)
        code = "import sys, tests.released.record as r; r.record(*map(r.Path, sys.argv[1:]))"
        subprocess.run(
            [sys.executable, "-c", code, sample.FIXTURES / revision, scratch],
            cwd=export,
            env=scrubbed(scratch) | {"PYTHONPATH": str(export)},
            check=True,
        )


def record(release, scratch):
    project = sample.build(scratch / "sample", release)
    rules = (CHECKOUT / "docs/reference/rules.md").read_text(encoding="utf-8")
    names = [f"{at}.{name}" for at, names in calls.PYTHON_NAMES.items() for name in names.split()]
    parts = {
        "commands": _commands(project, scratch),
        "tools": asyncio.run(_tools(project)),
        "python": {name: facts.packed(facts.of_python(name)) for name in names},
        "rules": re.findall(r"^### ([a-z-]+)$", rules, re.MULTILINE),
    }
    for name, part in parts.items():
        (release / f"{name}.json").write_text(json.dumps(part, indent=1) + "\n", encoding="utf-8")
    _baseline(facts.copy_of(project, scratch / "baseline"), release)
    _history(facts.copy_of(project, scratch / "history"), release)
    _monthly(facts.copy_of(project, scratch / "monthly"), release)


def _commands(project, scratch):
    commands = {}
    for name in re.findall(r"^  (\w+)  ", facts.help_of(project), re.MULTILINE):
        usage = facts.help_of(project, name).partition("\n\n")[0]
        choices = re.findall(r"(--[\w-]+) \{(.+?)\}", usage)
        commands[name] = {
            "flags": " ".join(sorted(facts.flags_in(usage))),
            "choices": dict(choices),
            "lines": {},
        }
    for number, (line, plain) in enumerate(calls.LINES.items()):
        result = facts.run(project, line, scratch / str(number))
        if result.code == 1:
            raise RuntimeError(f"'{line}' was refused: {result.stdout}{result.stderr}")
        lines, entry = commands[line.split()[0]]["lines"], {"exit": result.code}
        only_reads = calls.WRITING.isdisjoint(line.split())
        if only_reads and result.stdout != facts.said(project, plain).stdout:
            entry["unlike"] = plain
        if "--json" in line.split():
            # Each key is stored once, under the first line that shows it.
            shown = facts.packed(facts.of_record(result.record))
            known = (fact for earlier in lines.values() for fact in _keys_of(earlier))
            entry |= {"keys": keys} if (keys := facts.lost(shown, known)) else {}
        lines[line] = entry
    return commands


def _keys_of(entry):
    for place, word in facts.unpacked(entry.get("keys", {})):
        yield from ((place, word), (place, word.partition(":")[0]))


async def _tools(project):
    async with project.client() as client:
        tools = (await client.list_tools()).tools
    return {
        tool.name: {
            "call": calls.TOOL_ARGUMENTS[tool.name],
            "facts": facts.packed(facts.of_tool(tool)),
        }
        for tool in tools
    }


def _baseline(project, release):
    project.cli("check", "--write-baseline")
    shutil.copy(project.root / sample.BASELINE, release / "baseline.json")


def _history(project, release):
    """Some findings have been seen three times and have a proposal. The others lack one run."""
    project.cli("drift", "--record", "--check", "license,renames,typos")
    for _ in range(2):
        project.cli("drift", "--record", "--strict-oss", "--upstream", "../upstream")
    shutil.rmtree(release / "drift", ignore_errors=True)
    ignored = shutil.ignore_patterns(".*")
    shutil.copytree(project.root / sample.STATE, release / "drift", ignore=ignored)


def _monthly(project, release):
    for _ in range(12):
        project.cli("drift", "--record", "--no-recurring-scan", "--check", "license")
    (summary,) = project.record("drift", "--roll-up")["roll_up"]["summaries"]
    shutil.copy(project.root / summary, release / "monthly.json")


if __name__ == "__main__":
    record_revision(*sys.argv[1:])
