"""The page in a real Chromium."""

import json
import random
import shutil

import pytest
from playwright.sync_api import sync_playwright

from iwsltmt.formats.derivations import HEADER
from iwsltmt.report.page import write_report

OFFLINE = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
]  # fmt: skip
SCRIPT = "</script><script>document.title='run'</script><!--"
IMAGE = "<img/src=x/onerror=document.title='run'>"
ARABIC = "أين محطة القطار؟"
SOURCE = ["il gatto nero", f"{SCRIPT} {IMAGE}", "dov'è la stazione?", "grazie (mille)", "vuoto"]
REFERENCE = ["The black cat sat.", f"{SCRIPT} &amp;", ARABIC, "Thanks a lot.", ""]
OLD = ["The cat black sat down.", f"{SCRIPT} &amp;", "Tom أين محطة؟", "Thanks a lot.", "x"]
NEW = ["The black cat sat.", f"{SCRIPT} &amp;", ARABIC, "Many thanks.", "y"]
INVERTED = ["S", 0, 3, False, [0, ["X", 1, 3, True, [["X", 2, 3, False, [1]], 2]]]]
DERIVED = [
    (1, SOURCE[0].split(), ["the", "black", "cat"], [[0, 0], [2, 1], [1, 2]], [], [], INVERTED),
    (2, [SCRIPT, IMAGE], [SCRIPT], [[0, 0]], [[0, 1, 0, 1], [1, 2, 1, 1]], [1], None),
    (
        3,
        ["dove", "stazione"],
        ARABIC.split(),
        [[0, 0], [1, 1]],
        [[0, 1, 0, 1], [1, 2, 1, 3]],
        [],
        None,
    ),
]
FIELDS = "line", "source", "target", "links", "phrases", "unknown", "tree"


def derivations(rows):
    return [HEADER, *(json.dumps(dict(zip(FIELDS, row, strict=True))) for row in rows)]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH, as from `apt install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    """Return a function that opens a report. It must raise no error and ask for no other file."""
    page, problems, path = browser.new_page(), [], tmp_path / "report.html"
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda r: r.url == path.as_uri() or problems.append(r.url))

    def open_report(outputs, reference, **more):
        write_report(outputs, [reference], path, **more)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert problems == []


@pytest.fixture
def page(show):
    outputs = {f"old{IMAGE}": OLD, "new": NEW}
    return show(outputs, REFERENCE, source=SOURCE, derivations=derivations(DERIVED), lang="en")


def line_numbers(page):
    return [int(text.split()[1]) for text in page.locator(".sentence .line").all_text_contents()]


def sentence(page, line):
    return page.locator(".sentence", has=page.get_by_text(f"line {line}", exact=True))


def test_markup_in_sentences_words_and_names_stays_text(page):
    page.locator("button.word").click()
    assert line_numbers(page) == [2]
    assert page.locator(".row .text").all_text_contents() == [SOURCE[1], *[REFERENCE[1]] * 3]
    assert page.locator(".drawing text").all_text_contents() == [SCRIPT, IMAGE, SCRIPT]
    assert page.locator(".drawing .unknown").text_content() == IMAGE
    assert page.locator(".against .label").text_content() == f"old{IMAGE}"
    assert (page.title(), page.locator("img").count()) == ("Translation report", 0)


def test_right_to_left_text_runs_from_the_right(page):
    page.fill("#search", "القطار")
    direction = "texts => texts.map(text => getComputedStyle(text).direction)"
    assert page.locator(".row .text").evaluate_all(direction) == ["ltr", "rtl", "rtl", "rtl"]
    assert page.locator(".shown ins").all_text_contents() == ["القطار"]
    lefts = [word.bounding_box()["x"] for word in page.locator(".drawing text").all()]
    assert lefts[0] > lefts[1]
    assert lefts[2] > lefts[3] > lefts[4]


def test_sentences_are_sorted_searched_and_filtered(page):
    assert set(line_numbers(page)[:2]) == {1, 3}
    page.select_option("#order", "loss")
    assert line_numbers(page)[0] == 4
    assert page.locator(".gain").first.text_content().startswith("−")
    page.select_option("#order", "line")
    page.check("#differing")
    assert line_numbers(page) == [1, 3, 4, 5]
    page.fill("#search", "(MILLE")
    assert (line_numbers(page), page.locator("mark").all_text_contents()) == ([4], ["(mille"])
    page.fill("#search", ".*")
    assert page.text_content("#count") == "No sentence matches."


def test_differences_are_marked_against_an_output_or_the_reference(page):
    first, fourth = sentence(page, 1), sentence(page, 4)
    assert first.locator(".against del").all_text_contents() == ["cat", "down"]
    assert first.locator(".shown ins").all_text_contents() == ["cat"]
    page.select_option("#against", "")
    assert first.locator("ins, del").count() == 0
    assert fourth.locator(".reference del").all_text_contents() == ["Thanks a lot"]


def test_a_tree_is_drawn_above_its_words(page):
    page.fill("#search", "gatto")
    assert page.locator(".drawing text.swapped").count() == 1
    assert page.locator(".drawing .link").count() == 3
    tops = [node.bounding_box()["y"] for node in page.locator(".drawing .node").all()]
    word = page.locator(".drawing text", has_text="black").first.bounding_box()["y"]
    assert word > tops[0] > tops[1] > tops[2]


def test_five_thousand_sentences_are_shown_a_page_at_a_time(show):
    words = random.Random(0)
    texts = [[f"w{words.randrange(900)} and n{n}x too" for n in range(5000)] for _ in range(3)]
    page = show(texts[:2], texts[2])
    assert page.text_content("#count") == "1–20 of 5,000"
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
    page.select_option("#order", "line")
    page.click("#next")
    assert line_numbers(page) == list(range(21, 41))
    page.fill("#search", "n4999x")
    assert line_numbers(page) == [5000]
