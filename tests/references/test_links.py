"""Links, anchors and imports."""

import pytest


def test_lookalikes_are_not_imports(project, stale):
    text = "Mail ops@example.org; add @Override, @scope/package and @scope/ui/index.js. `@notes.md`"
    project.commit({"CLAUDE.md": text})
    assert stale(project) == []


def test_an_address_does_not_make_its_line_an_example(project, stale):
    project.commit({"CLAUDE.md": "Mail ops@example.org or see https://example.org and @gone.md\n"})
    assert stale(project) == [("stale-import", "gone.md")]


def test_a_seed_may_import_what_is_made_where_it_is_copied(after_removing, stale):
    project = after_removing("seeds/web/index.md", "@index.md", "seeds/web/CLAUDE.md")
    assert stale(project) == []


def test_a_sample_links_to_nothing_real(folder, stale):
    files = dict.fromkeys(["skills/a/SKILL.md", "skills/a/sample-report.md"], "[p](pages/one.md)")
    assert stale(folder.write(files)) == [("broken-link", "pages/one.md")]


def test_a_saved_web_page_links_within_its_site(folder, stale):
    text = "[a](#intro) [b](setup.md)"
    assert len(stale(folder.write({"skills/a/SKILL.md": text}))) == 2
    routes = " [c](/guides/one.md) [d](../basics/two) [e](/three)"
    assert stale(folder.write({"skills/a/SKILL.md": text + routes})) == []


def test_an_import_that_never_loads_is_not_stale_while_its_file_exists(project, stale):
    text = '(@style.md) "@style.md" @notes.mdx\n\nRead @style.md, then build. Read @gone.md, too.\n'
    project.commit({"CLAUDE.md": text, "style.md": "", "notes.mdx": ""})
    assert stale(project) == [("stale-import", "gone.md")]


def test_an_import_resolves_from_its_own_file_alone(project):
    project.commit({".claude/CLAUDE.md": "@docs/a.md\n", "docs/a.md": ""})
    [finding] = project.record("refs")["findings"]
    assert (finding["kind"], finding["target"]) == ("import", "docs/a.md")
    assert finding["fix"] == "Write `@../docs/a.md`."


def test_imported_files_are_read_and_cycles_end(project, stale):
    project.commit({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "@../CLAUDE.md @b.md @~/mine.md\n"})
    assert stale(project) == [("stale-import", "b.md")]


def test_an_at_sign_in_a_file_that_does_not_import_is_a_mention(after_removing, stale):
    project = after_removing("docs/old.md", "@docs/old.md @docs/never.md", "GEMINI.md")
    assert stale(project) == [("stale-path", "docs/old.md")]


def test_anchors_are_made_as_github_makes_them(project, stale):
    headings = "# Setup\n# Setup\n# Run make_all & wait\n# ⚙️ Tools\n# The `x.y` [key](#top)\n"
    anchors = ("setup-1", "run-make_all--wait", "%EF%B8%8F-tools", "the-xy-key", "setup-2")
    project.commit({"CLAUDE.md": headings + " ".join(f"[a](#{name})" for name in anchors)})
    assert stale(project) == [("broken-anchor", "#setup-2")]


def test_a_fenced_heading_counts_only_where_fences_are_tangled(folder, stale):
    plain = "[a](#rule)\n\n```md\n# Rule\n```\n"
    assert stale(folder.write({"CLAUDE.md": plain})) == [("broken-anchor", "#rule")]
    tangled = "[a](#rule)\n\n```md\n```sh\nls\n```\n```\n\n# Rule\n"
    assert stale(folder.write({"CLAUDE.md": tangled})) == []


def test_escapes_fragments_and_rooted_links_resolve(project, stale):
    text = '[a](my%20plan.md) [b](a.py#L3) [c](#old) [d](a.md/extra) [e](/a.md)\n\n<a name="old">\n'
    project.commit({"CLAUDE.md": text, "my plan.md": "", "a.py": "", "a.md": ""})
    assert stale(project) == [("broken-link", "a.md/extra")]


def test_case_is_exact_on_every_platform(project, stale):
    project.commit({"CLAUDE.md": "[g](Guide.md) [g](guide.md)\n", "guide.md": ""})
    assert stale(project) == [("link-case-mismatch", "Guide.md")]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("![shot](img/shot.png)", "img/shot.png"),
        ("[guide][g]\n\n[g]: docs/guide.md", "docs/guide.md"),
        ('<p><img src="img/shot.png"></p>', "img/shot.png"),
        ("[`docs/guide.md`](docs/guide.md)", "docs/guide.md"),
        ('The rule: "Be kind", as [rules](RULES.md) says.', "RULES.md"),
        ("[año](docs/año.md)", "docs/año.md"),
        ("[rule](mdc:src/rule.ts)", "mdc:src/rule.ts"),
    ],
)
def test_a_broken_link_needs_no_history(folder, stale, text, target):
    assert stale(folder.write({"CLAUDE.md": text})) == [("broken-link", target)]


@pytest.mark.parametrize(
    "text",
    [
        "[a](https://example.org/a.md) [b](mailto:a@example.org) [c](../../issues)",
        "[start](/quickstart) [page](docs/page) [c]({{url}}/a.md)",
        "Example: [schema](db/schema.sql)",
        "```markdown\n[faq](docs/faq.md)\n```",
        "[built](out/index.html)",
        "[unused]: docs/guide.md",
        'End the page with: "Read our [rules](RULES.md) first."',
        '<!-- ALL-CONTRIBUTORS-LIST:START -->\n<table><a href="#ideas-ann">x</a></table>',
        "File it in [features](docs/features/) (create the folder if needed).",
        "Read [notes](docs/notes.md) if it exists.",
    ],
)
def test_links_that_are_not_ours_to_check(folder, stale, text):
    assert stale(folder.write({"CLAUDE.md": text, "docs/page.md": "", ".gitignore": "out/"})) == []


def test_a_link_says_where_its_target_went(project):
    project.commit({"pkg/CLAUDE.md": "[g](../guide.md#a)\n", "guide.md": "# A\n"})
    project.git("mv", "guide.md", "pkg/my guide.md")
    [finding] = project.record("refs")["findings"]
    assert finding["moved_to"] == "pkg/my guide.md"
    assert finding["fix"] == "Link to `my%20guide.md#a`."


def test_a_link_that_works_from_the_root_is_advisory(project, stale):
    project.commit({".claude/rules/a.md": "[s](docs/s.md) [s](../../docs/s.md)", "docs/s.md": ""})
    assert stale(project) == [("link-from-wrong-base", "docs/s.md")]
    assert project.cli("refs").code == 0


def test_links_pass_through_symlinks_and_into_submodules(project, stale):
    project.write({"CLAUDE.md": "[a](ln/a.md) [b](ln/gone.md) [c](sub/any.md)", "real/a.md": ""})
    head = project.link("ln", "real").commit()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{head},sub")
    assert stale(project) == [("broken-link", "ln/gone.md")]


def test_a_manual_may_spell_anchors_as_its_site_does(folder, stale):
    text = "# Cost & speed\n[a](#cost-speed) [b](#cost--speed) [c](#cost)\n"
    folder.write({"CLAUDE.md": text, "docs/guide.md": text})
    assert stale(folder, "docs/guide.md") == [("broken-anchor", "#cost")]
    assert len(stale(folder, "CLAUDE.md")) == 2


def test_a_cursor_link_to_a_neighbour_works_from_another_base(folder):
    folder.write({".cursor/rules/a.mdc": "[b](mdc:b.mdc)", ".cursor/rules/b.mdc": "b"})
    (finding,) = folder.record("refs")["findings"]
    assert finding["rule"] == "link-from-wrong-base"
    assert finding["fix"] == "Link to `mdc:.cursor/rules/b.mdc`."


def test_a_sample_goes_on_past_the_fence_inside_it(folder, stale):
    text = "```md\n```sh\nls\n```\n[a](other/SKILL.md)\n```\n"
    assert stale(folder.write({"CLAUDE.md": text})) == []
    never_closed = text.removesuffix("```\n")
    assert stale(folder.write({"CLAUDE.md": never_closed})) == [("broken-link", "other/SKILL.md")]


def test_an_image_in_a_heading_adds_nothing_to_its_anchor(folder, stale):
    text = (
        "# Team [![Team size](https://example.org/a.svg)](#top)\n[a](#team-) [b](#team-team-size)"
    )
    assert stale(folder.write({"CLAUDE.md": text})) == [("broken-anchor", "#team-team-size")]


def test_a_site_may_write_a_hyphen_for_punctuation(folder, stale):
    text = "# `.tool/hooks.json`\n[a](#tool-hooks-json) [b](#hooks)\n"
    folder.write({"CLAUDE.md": text, "docs/guide.md": text})
    assert stale(folder, "docs/guide.md") == [("broken-anchor", "#hooks")]
    assert len(stale(folder, "CLAUDE.md")) == 2


@pytest.mark.parametrize(
    ("page", "is_stale"),
    [("::: shop.cart", False), ('--8<-- "part.md"', False), ("::: tip\nRead on.\n:::", True)],
)
def test_a_site_may_generate_a_pages_headings(folder, stale, page, is_stale):
    folder.write({"CLAUDE.md": "[a](docs/api.md#shop.cart)", "docs/api.md": page})
    assert len(stale(folder)) == is_stale


def test_a_route_of_the_site_is_no_removed_folder(after_removing, stale):
    project = after_removing("guides/a.md", "[a](/guides) [b](/guides/a.md)", "site/index.mdx")
    assert stale(project, "site/index.mdx") == [("broken-link", "/guides/a.md")]


def test_an_anchor_that_kept_its_punctuation_is_given_its_spelling(folder):
    folder.write({"CLAUDE.md": "# Step 1: Plan\n[a](#step-1:-plan)\n[b](#step-2:-ship)\n"})
    fixes = [finding.get("fix") for finding in folder.record("refs")["findings"]]
    assert fixes == ["Write the anchor as `#step-1-plan`.", None]


def test_a_sites_content_links_by_route(folder, stale):
    folder.write(dict.fromkeys(["website/content/1.start.md", "notes/a.md"], "[a](../tools/vite)"))
    assert stale(folder, "website/content/1.start.md") == []
    assert stale(folder, "notes/a.md") == [("broken-link", "../tools/vite")]


def test_a_sites_page_links_to_its_static_files(folder, stale):
    text = "![a](../../img/a.png) ![b](/img/a.png) ![c](../../img/c.png)"
    folder.write({"doc/content/apps/ios.md": text, "doc/static/img/a.png": ""})
    assert stale(folder, "doc/content/apps/ios.md") == [("broken-link", "../../img/c.png")]


def test_a_link_that_climbs_too_little_is_given_its_depth(folder):
    text = "[a](../../docs/a.md)\n[b](../../docs/b.md)\n"
    folder.write({".claude/skills/k/SKILL.md": text, "docs/a.md": ""})
    fixes = [finding.get("fix") for finding in folder.record("refs")["findings"]]
    assert fixes == ["Link to `../../../docs/a.md`.", None]
