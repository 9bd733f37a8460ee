"""Each reference page is written by hand down to `MARK`, and generated from there on."""

from pathlib import Path

from docs.generate import commands, library
from iwsltmt.cli.main import TOOLS

DOCS = Path(__file__).parents[1]
MARK = "<!-- The rest comes from the code. Edit that, and run `python -m docs.generate`. -->"


def fresh_pages() -> dict[Path, str]:
    """Return the text that each page should have."""
    generated = {DOCS / f"tools/{tool}.md": commands.tool_page(tool) for tool in TOOLS}
    generated[DOCS / "tools/iwsltmt.md"] = commands.helpers_page()
    generated[DOCS / "python.md"] = [commands.table_of_calls(), *library.reference()]
    return {
        path: "\n\n".join([_by_hand(path), MARK, *blocks]) + "\n"
        for path, blocks in generated.items()
    }


def _by_hand(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition(MARK)[0].rstrip()
