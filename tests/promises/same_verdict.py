"""A random branch to gate, and changes to its surroundings that must not alter the verdict."""

import json
import os
import shutil
from dataclasses import dataclass, field

from checks.core.config import BASELINE_FILE
from tests.support.checkouts import cloned, links_as_text, sparse
from tests.support.project import Project, write_files

CONFIG = """\
budget: {max_resident_tokens: 5000, max_growth_tokens: 1000}
drift:
  renames: [{old: legacy_api, new: modern_api}]
"""
SKILL = ".claude/skills/ship/SKILL.md"
DOCUMENTS = {
    "CLAUDE.md": "# Shop\n\n@docs/style.md\n\nKeep `src/app.py` small. Run `npm run test`.\n",
    "api/CLAUDE.md": "# Api\n\nThe routes are in `api/routes.py`.\n",
    ".claude/rules/db.md": "# Data\n\nThe tables are in `src/tables.py`.\n",
}
OTHER_FILES = {
    ".ctxscope.yaml": CONFIG,
    ".gitignore": "dist/\n__pycache__/\n",
    SKILL: "---\nname: ship\ndescription: Ships a build\n---\nShip it.\n",
    "package.json": '{"scripts": {"test": "true"}}\n',
    "docs/style.md": "# Style\n\nWrite short functions.\n",
    "docs/naming.md": "# Names\n\nUse whole words.\n",
    "api/routes.py": "routes = []\n",
    "src/app.py": "print(1)\n",
    "src/tables.py": "tables = []\n",
}
REMOVED = {"src/cart/": "src/cart/items.py", "src/päy.py": "src/päy.py"}
"""What a line names, and the file whose removal makes it stale."""
FAULTS = {
    "src/cart/": "The basket is in `src/cart/`.",
    "src/päy.py": "Payments are in `src/päy.py`.",
    "gone.md": "Read [the plan](gone.md) first.",
    "#nowhere": "See [the notes](#nowhere) too.",
    "deploy": "Release with `npm run deploy`.",
    "legacy_api": "Call the legacy_api for stock.",
    "lost.md": "@lost.md",
}


@dataclass
class Run:
    """Where and how the gate is run."""

    project: Project
    arguments: tuple = ()
    variables: dict = field(default_factory=dict)
    in_process: bool = True


def build(project, random):
    """A main with some faults and a baseline of them, and a branch that may add more.

    Returns the words that name the old faults, and those that name the new ones.
    """
    names = random.sample(sorted(FAULTS), 6)
    old, new = names[:4], names[4 : 4 + random.choice((0, 1, 2))]
    texts = dict(DOCUMENTS)

    def with_faults(names):
        for name in sorted(names):
            texts[random.choice(sorted(texts))] += f"\n{FAULTS[name]}\n"
        return texts

    def remove(names):
        for name in REMOVED.keys() & names:
            project.git("rm", "-q", REMOVED[name])

    code = {path: f"name = {path!r}\n" for path in REMOVED.values()}
    # A path goes stale when its file is removed, and the other faults when they are written.
    project.link(".claude/rules/naming.md", "../../docs/naming.md")
    project.commit(OTHER_FILES | code | with_faults({*old, *REMOVED}))
    remove(old)
    project.commit()
    project.cli("--write-baseline")
    project.commit()
    project.git("switch", "-qc", "feature")
    remove(new)
    project.commit(with_faults({*new} - {*REMOVED}) | {"src/app.py": "print(2)\n"})
    return old, new


def copied(project, base, name="repo"):
    shutil.copytree(project.root, base / name, symlinks=True)
    copy = Project(base, name)
    copy.git("update-index", "-q", "--refresh")
    return copy


def clone(run, *options, name="clone"):
    run.project = cloned(run.project, *options, name=name)
    run.project.git("branch", "-q", "main", "origin/main")


def rewrite(project, change, names=DOCUMENTS):
    project.write({name: change((project.root / name).read_text("utf-8")) for name in names})


def advance_main(project):
    project.git("switch", "-q", "main")
    project.commit({"src/later.py": "later = 1\n", "docs/later.md": "# Later\n"})
    project.git("switch", "-q", "feature")


CHANGES = {}


def change(function):
    CHANGES[function.__name__] = function
    return function


@change
def named_by_a_subfolder(run):
    run.arguments = ("api",)


@change
def named_by_a_file(run):
    run.arguments = (".claude/rules/db.md",)


@change
def reached_through_a_link(run):
    (run.project.base / "link").symlink_to(run.project.root)
    run.arguments = (run.project.base / "link",)


@change
def cloned_under_names_that_mean_something(run):
    clone(run, name="vendor/tests/fixtures/.claude/archive")


@change
def cloned_under_an_odd_name(run):
    clone(run, name="[my] shöp *{a,b} #1")


@change
def cloned_inside_another_repository(run):
    run.project.write({".git/info/exclude": "*\n"})
    clone(run, name="repo/inner")


@change
def cloned_under_instructions(run):
    files = {"CLAUDE.md": "@absent.md\n\n[Gone](absent.md)\n", "gone.md": "", "lost.md": ""}
    write_files(run.project.base, files | {"package.json": '{"scripts": {"deploy": "x"}}'})


@change
def cloned_without_large_files(run):
    clone(run, "--filter=blob:limit=1m")


@change
def checked_out_sparsely(run):
    sparse(run.project, "/CLAUDE.md")


@change
def checked_out_with_links_as_text(run):
    links_as_text(run.project)


@change
def checked_out_with_crlf(run):
    clone(run, "--config", "core.autocrlf=true")


@change
def checked_out_as_a_linked_worktree(run):
    run.project.git("worktree", "add", "-q", "--detach", run.project.base / "linked")
    run.project = Project(run.project.base, "linked")


@change
def on_a_detached_head(run):
    run.project.git("switch", "-q", "--detach")


@change
def with_a_worktree_inside(run):
    run.project.git("worktree", "add", "-q", "--detach", ".claude/worktrees/other", "main")


@change
def with_a_full_home(run):
    run.project.write_home(
        {
            ".claude/CLAUDE.md": "@absent.md\n\n[Gone](absent.md) legacy_api\n" + "Words. " * 6000,
            SKILL: "---\nname: ship\ndescription: Mine\n---\n[Gone](absent.md)\n",
            ".claude.json": '{"mcpServers": {"db": {"command": "./absent.sh"}}}',
        }
    )


@change
def with_a_damaged_home(run):
    run.project.write_home({".claude/settings.json": "{,", ".claude.json": b"\xff\x00"})


# A run that shows your machine rightly obeys your own excludes, so these four narrow it.
@change
def with_instructions_excluded_by_the_user(run):
    run.arguments = ("--repo-only",)
    run.project.write_home({".claude/settings.json": '{"claudeMdExcludes": ["**/*.md"]}'})


@change
def with_instructions_excluded_locally(run):
    run.arguments = ("--repo-only",)
    run.project.write({".claude/settings.local.json": '{"claudeMdExcludes": ["**/*.md"]}'})


@change
def with_a_global_ignore_file(run):
    run.arguments = ("--repo-only",)
    run.project.write_home({".config/git/ignore": "*.md\n*.py\n"})


@change
def with_a_private_ignore_file(run):
    run.arguments = ("--repo-only",)
    run.project.write({".git/info/exclude": "*.md\n*.py\n"})


@change
def with_personal_instructions(run):
    run.project.write({"CLAUDE.local.md": "@absent.md\n\n[Gone](absent.md) legacy_api\n"})


@change
def with_ignored_output(run):
    run.project.write({"dist/CLAUDE.md": "[Gone](absent.md) legacy_api\n", "dist/src/päy.py": ""})


@change
def with_a_cache_left_in_a_removed_folder(run):
    run.project.write({"src/cart/__pycache__/items.pyc": b"\0"})


@change
def with_an_empty_folder_left_behind(run):
    (run.project.root / "src/cart").mkdir(exist_ok=True)


@change
def with_an_environment_that_ignores_itself(run):
    files = {".gitignore": "*\n", "lib/CLAUDE.md": "[Gone](absent.md)\n", "lib/src/päy.py": ""}
    write_files(run.project.root / "env", files)


@change
def with_attributes_that_hide_text_from_diffs(run):
    run.project.write({".git/info/attributes": "* -diff export-ignore\n"})


@change
def with_history_replaced_in_this_clone(run):
    run.project.git("replace", "--graft", "main")


@change
def with_files_assumed_unchanged(run):
    run.project.git("update-index", "--split-index", "--assume-unchanged", *DOCUMENTS)


@change
def with_a_wrong_clock(run):
    date = "1999-01-01T00:00:00+1400"
    run.project.git("commit", "-q", "--amend", "--no-edit", "--date", date, GIT_COMMITTER_DATE=date)


@change
def with_the_baseline_saved_by_another_editor(run):
    def saved(text):
        stored = json.loads(text)
        stored["findings"].reverse()
        return "\ufeff" + json.dumps(stored, indent="\t").replace("\n", "\r\n")

    rewrite(run.project, saved, [BASELINE_FILE])


@change
def with_the_clients_variables(run):
    run.variables = {
        "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
        "CLAUDE_CONFIG_DIR": str(run.project.root / "docs"),
        "CLAUDE_PROJECT_DIR": str(run.project.root),
        "ANTHROPIC_MODEL": "claude-haiku-4-5",
    }


@change
def with_the_variables_of_a_git_hook(run):
    run.variables = {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index", "GIT_PREFIX": "api/"}


@change
def in_a_process_with_the_c_locale(run):
    run.in_process = False
    run.variables = {"LC_ALL": "C", "TZ": "UTC+12"}


@change
def with_unusual_git_settings(run):
    settings = {
        "diff": "renames = false\nnoprefix = true\nrelative = true\nalgorithm = patience\n"
        "context = 9\ninterHunkContext = 9\nmnemonicPrefix = true\nrenameLimit = 1",
        "log": "showRoot = false\ndecorate = full\nfollow = true\nmailmap = true\ndate = relative",
        "blame": "showRoot = true\nblankBoundary = true\nignoreRevsFile = .absent-revisions",
        "format": "pretty = oneline",
        "i18n": "logOutputEncoding = UTF-16",
        "color": "diff = always\ngrep = always",
        "grep": "patternType = perl\nlineNumber = true\ncolumn = true",
        "status": "showUntrackedFiles = no\nbranch = true",
        "core": "abbrev = 4\nignoreCase = true",
    }
    text = "".join(f"[{section}]\n{lines}\n" for section, lines in settings.items())
    run.project.write_home({".gitconfig": text})


@change
def with_every_file_touched(run):
    for name in (*DOCUMENTS, *OTHER_FILES):
        os.utime(run.project.root / name, (0, 0))


@change
def with_a_stash_and_other_branches(run):
    run.project.write({"gone.md": "", "src/päy.py": ""})
    run.project.git("stash", "-qu")
    run.project.git("tag", "feature-1", "stash")


@change
def with_the_branch_only_staged(run):
    run.project.git("reset", "-q", "--soft", "main")


@change
def with_the_branch_not_even_staged(run):
    run.project.git("reset", "-q", "main")


@change
def with_lines_inserted_above(run):
    rewrite(run.project, lambda text: f"<!-- A note. -->\n\n{text}", ["api/CLAUDE.md"])
    rewrite(run.project, lambda text: f"\n\n{text}")
    run.project.commit()


@change
def saved_with_a_byte_order_mark(run):
    rewrite(run.project, lambda text: f"\ufeff{text}")
    run.project.commit()


@change
def saved_with_crlf(run):
    rewrite(run.project, lambda text: text.replace("\n", "\r\n"))
    run.project.commit()


@change
def behind_main(run):
    advance_main(run.project)


@change
def while_main_is_being_merged(run):
    advance_main(run.project)
    run.project.git("merge", "-q", "--no-commit", "main")


@change
def after_main_was_merged(run):
    advance_main(run.project)
    run.project.git("merge", "-q", "--no-edit", "main")


@change
def after_a_rebase(run):
    advance_main(run.project)
    run.project.git("rebase", "-q", "main")


@change
def on_the_merge_commit_of_a_pull_request(run):
    advance_main(run.project)
    run.project.git("switch", "-q", "--detach", "main")
    run.project.git("merge", "-q", "--no-edit", "feature")
