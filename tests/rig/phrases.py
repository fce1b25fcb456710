"""Pieces of Markdown and YAML from which random layouts are put together. `§` is an import."""

INLINE = (
    *("§", "§", "§", "See § for more.", "See §.", "Read §, then build.", "(see §)", "(§)", '"§"'),
    *("**§**", "*§*", "_§_", "**Note:** §", "**Note:**§", "[§](x)", "[text](§)", "![§](x.png)"),
    *("`§`", "`see § here`", "``a ` § b``", "a`b`§", "\\§", "x§", "§#part", "§:12", "§:", "§?!"),
    *("a <!-- § --> b", "<b>§</b>", "a<br>§", "~~§~~", "§ and §", "§,§", "[ ] §", "a\u00a0§"),
    *("ops@example.org and @Override", "plain words", "più parole 😀", "§  ", "§\\", "a * § * b"),
    *("snake_case § more_words", "<https://a.example> §", "[a][r] §", "a & b < c §", "→ §"),
)
BLOCKS = (
    *("¶", "¶", "¶", "¶\n¶", "¶\n    ¶", "# ¶", "## ¶ ##", "¶\n===", "¶\n---", "***", "   ¶"),
    *("- ¶", "- ¶\n- ¶", "* ¶\n\n* ¶", "1. ¶\n2. ¶", "- ¶\n  - ¶", "- ¶\n¶", "- ¶\n\n  ¶", "-\t¶"),
    *("1) ¶\n   - ¶\n     ¶", "- ¶\n  ```\n  ¶\n  ```", "1. ¶\n\n    ¶", "- ¶\n\n      ¶"),
    *("> ¶", "> ¶\n¶", "> - ¶", "- > ¶", "> ```\n> ¶\n> ```", "> [!NOTE]\n> ¶", "    ¶", "\t¶"),
    *("```\n¶\n```", "~~~sh\n¶\n~~~", "````\n```\n¶\n```\n````", "  ```\n¶\n  ```"),
    *("| a | b |\n|---|---|\n| ¶ | c |", "|a|\n|:-:|\n|¶|", "a | b\n--- | ---\n¶ | c"),
    *("<div>\n¶\n</div>", "<details>\n<summary>a</summary>\n\n¶\n\n</details>", "<br>"),
    *("<rules>\n¶\n</rules>", "<my_rules>\n- ¶\n</my_rules>", "<pre>\n\n¶\n</pre>"),
    *("<!-- ¶ -->", "<!-- note -->", "<!--\n¶\n\nnote\n-->", "<!-- a --> ¶", "  <!-- note -->  "),
    *("<!-- a --><!-- b -->", "- ¶\n  <!-- note -->", "> <!-- note -->", "```\n<!-- note -->\n```"),
    *("[r]: https://a.example", "[//]: # (¶)", "<!-- start -->\n¶\n<!-- end -->"),
)
LAST_BLOCKS = ("<!-- never closed\n¶", "```\n¶", "<!-- note -->")
GAPS = ("\n\n", "\n\n", "\n\n", "\n", "\n", "\n\n\n", "\n \n")

GLOBS = (
    *("src/**", "src/**/*.py", "*.py", "**/*.ts", "src", "src/", "/src/*.py", "./src/**", "**/*"),
    *("**", "*.{py,ts}", "{src,lib}/**", "lib/**, *.go", "SRC/**", "deep/*", "**/deep/**", "*.go"),
    *("pkg/**", "pkg/src/*", "a.py", "src/[ab].py", "!*.ts", "src/*", "proj/src/**", "*"),
)
RULE_FRONTMATTER = (
    *('paths: "§"', "paths: §", 'paths: ["§"]', "paths: [§]", 'paths: ["§", "§"]', "paths: §, §"),
    *('paths:\n  - "§"\n  - "§"', "paths:\n  - §", "paths:\n- '§'", 'paths:\n\t- "§"', "paths: []"),
    *('globs: "§"', "globs: §\nalwaysApply: false", 'description: Use when: x\npaths: ["§"]'),
    *('description: a: b\npaths:\n  - "§"', 'paths: ["§"\n  x: : [', "paths:", "title: Notes"),
    *('paths: [\n  "§",\n]', 'paths: [\n  "§"\n  ]', 'paths: "§" # why', "paths: |\n  §\n  §"),
    *('# comment\npaths: "§"', 'paths: "§"\npaths: "§"', "paths: >-\n  §,\n  §", 'Paths: "§"'),
)
DESCRIPTIONS = (
    *("Does a thing.", "Does a thing.", "Use when: asked", "Fix #12 fast", '"Fix #12 fast"'),
    *("use <b> & more", "'it''s'", "'it's'", '"a" and "b"', "[a] b", "[a, b]", "*bold* start"),
    *("|\n  one\n  two", ">\n  one\n\n  two", ">-\n  one\n  two", "one\n  two", "one\n  two: x"),
    *('"one\n  two"', '"one\ntwo"', "a --- b", "a — b 😀", "日本語の説明です", "5", "true", ""),
    *("a\\nb", '"a\\nb\\tc"', "a\tb", "ends with:", "`code` first", "@user first", "trailing   "),
    *("👩‍💻 ⚙️ e\u0301", "50% of a|b", "{curly}", "\n  on the next line", "C# and F#", "- dash"),
)
EXTRA_FIELDS = (
    *("argument-hint: [a] [b]", "argument-hint: <file>", "allowed-tools: Bash(git add:*), Read"),
    *("tags: [unclosed", "tags: [a, b]", "foo: [unclosed\n  - x: : y", "version: 1.10"),
    *("metadata:\n  a: b", "metadata:\n\ta: b", "metadata:\n  a: b: c", "# comment", "model: opus"),
)
SKILL_FIELDS = (
    *("disable-model-invocation: true", "disable-model-invocation: yes", "user-invocable: false"),
    *('disable-model-invocation: "true"', "disable-model-invocation: false", "context: fork"),
    *("when_to_use: When asked.", "when_to_use: |\n  one\n  <two>", 'paths: ["src/**"]'),
    *("paths: '*.go'", 'paths: "**"', "name: other", "name: Two Words", "name: no", "name: x-1"),
)
AGENT_FIELDS = (
    *("tools: Read, Bash", "tools: [Read, Grep]", "tools:\n  - Read\n  - Write", 'tools: "*"'),
    *("tools: Read Bash(git log:*)", "disallowedTools: Write, Edit", "tools: []", "color: blue"),
    *("memory: project", "tools:"),
)
FIRST_LINES = (
    "Body line.",
    "# A heading",
    "## <b> x",
    "w" * 150,
    "",
    "<!-- note -->",
    "\n\n  Late.",
)
DENY_RULES = (
    *("Read(./.env)", "Read(*.env)", "Read(**/*.json)", "Read(./docs/t1*)", "Read(sub/**)"),
    *("Read(~/notes/**)", "Read(/CLAUDE.local.md)", "Read(./.claude/rules/**)", "Agent(x-agent3)"),
    *("Read(CLAUDE.md)", "Read(/{ROOT}/.claude/**)", "Bash(rm:*)", "Skill(x-1)", "Edit(docs/**)"),
)
