import re

from docs.generate import commands
from docs.generate.pages import DOCS, MARK, fresh_pages
from iwsltmt.cli.main import COMMANDS


def test_generated_pages_are_fresh():
    stale = [path.name for path, text in fresh_pages().items() if path.read_text("utf-8") != text]
    assert stale == [], "run `python -m docs.generate`"


def test_every_command_has_an_exported_call():
    tops = map(commands.context_of, COMMANDS)
    leaves = [leaf for top in tops for leaf in commands.subcommands(top) or [top]]
    lacking = [leaf.command_path for leaf in leaves if not commands.calls(leaf)]
    assert lacking == ["iwsltmt completion", "iwsltmt warm-up"]


def test_every_option_is_on_its_page():
    for top in map(commands.context_of, COMMANDS):
        page = (DOCS / f"tools/{top.command_path.split()[0]}.md").read_text("utf-8")
        shown = set(re.findall(r"-[\w-]+", " ".join(re.findall(r"(?m)^\| `(.*?)`", page))))
        for context in top, *commands.subcommands(top):
            spellings = {name for option in context.command.params for name in option.opts}
            assert {name for name in spellings if name.startswith("-")} <= shown


def test_every_helper_is_in_the_table_of_jobs():
    by_hand = (DOCS / "tools/iwsltmt.md").read_text("utf-8").partition(MARK)[0]
    assert [name for name in commands.HELPERS if f"(#{name})" not in by_hand] == []
