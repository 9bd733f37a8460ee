"""`python -m docs.generate` brings the reference pages up to date."""

from docs.generate.pages import fresh_pages

for path, text in fresh_pages().items():
    path.write_text(text, encoding="utf-8")
