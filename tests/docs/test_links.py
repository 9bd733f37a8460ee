import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).parents[2]


def links(path, tokens):
    """Yield the file and anchor of each link or image that stays within the project."""
    for token in tokens:
        address = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "none:")
        if not address.scheme:
            target = path.parent / unquote(address.path) if address.path else path
            yield target.resolve(), unquote(address.fragment)


def anchors(tokens):
    """Return the headings as GitHub spells them in links."""
    titles = (tokens[n + 1].content for n, t in enumerate(tokens) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_to_a_file_and_heading(pages):
    broken = [
        f"{path.relative_to(ROOT)}: {target.name}#{anchor}"
        for path, tokens in pages.items()
        for target, anchor in links(path, tokens)
        if not target.exists() or (anchor and anchor not in anchors(pages[target]))
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_lists_every_page(pages):
    readme = ROOT / "README.md"
    listed = {target for target, _ in links(readme, pages[readme])}
    assert [path.name for path in ROOT.glob("docs/**/*.md") if path not in listed] == []
