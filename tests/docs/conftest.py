from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def pages():
    """The tokens of every page, by its path. Those inside a paragraph or cell follow it."""
    parser = MarkdownIt("commonmark").enable("table")
    paths = [*ROOT.glob("*.md"), *ROOT.glob("data/**/*.md"), *ROOT.glob("docs/**/*.md")]
    return {
        path: [
            token
            for block in parser.parse(path.read_text(encoding="utf-8"))
            for token in (block, *(block.children or []))
        ]
        for path in sorted(paths)
    }
