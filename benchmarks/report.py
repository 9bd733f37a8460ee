"""What the report adds to the baseline recipe, and how quick its page is at 5,000 sentences."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.harness import IWSLTMT, Absent, corpus, measure, print_table
from iwsltmt.formats.text import read_lines, write_lines
from iwsltmt.report.training import read_stage_times
from tests.report.test_browser import OFFLINE

SENTENCES = 5000
#: Each changes a control, and the page is laid out before the clock stops.
ACTIONS = {
    "search": "byId('search').value = 'the'; update()",
    "sort": "byId('search').value = ''; byId('order').value = 'loss'; update()",
    "next page": "byId('next').click()",
}


def run(folder: Path) -> None:
    data, work = corpus("tatoeba-ja-en"), folder / "work"
    variables = f"DATA={data}", "SRC=ja", "TGT=en", f"WORK={work}", "THREADS=1"
    measure(IWSLTMT, "recipe", "baseline", *variables)
    in_a_recipe(work)
    in_a_browser(large_page(data, work, folder))


def in_a_recipe(work: Path) -> None:
    stages = read_stage_times(work)
    translate = IWSLTMT, "translate", "--system=system", "-i", "inputs/test.ja", "--threads=1"
    timed = "env", "IWSLTMT_STEP=nothing", "IWSLTMT_RUN=0", "settings/bin/step", "-c", "true"

    def least(*command: object) -> float:
        return min(measure(*command, cwd=work).cpu_seconds for _ in range(3))

    costs = {
        "the recipe's stages": sum(stage.cpu for stage in stages),
        "the page": least(IWSLTMT, "report", "--work=.", "--threads=1"),
        "keeping derivations": least(*translate, "--derivations=/dev/null") - least(*translate),
        f"timing {len(stages)} stages": len(stages) * least(*timed),
    }
    print_table(["", "CPU s"], ([name, f"{seconds:.2f}"] for name, seconds in costs.items()))


def large_page(data: Path, work: Path, folder: Path) -> Path:
    """The sentences are from train, since test is too small. Two outputs lack a word."""
    for lang in "ja", "en":
        write_lines(folder / lang, list(read_lines(data / f"train.{lang}"))[:SENTENCES])
    given = f"--system={work / 'system'}", "--derivations=derivations", "--threads=1"
    measure(IWSLTMT, "translate", *given, "-i", "ja", "-o", "whole", cwd=folder)
    for word in "the", "a":
        lines = (line.replace(f" {word} ", " ") for line in read_lines(folder / "whole"))
        write_lines(folder / word, lines)
    files = "--source=ja", "--reference=en", "--derivations=derivations", "--output=page.html"
    outputs = (f"--hypothesis={name}" for name in ("the", "a", "whole"))
    used = measure(IWSLTMT, "report", *files, *outputs, "--threads=1", cwd=folder)
    size = (folder / "page.html").stat().st_size / 1e6
    print(f"{SENTENCES} sentences, three outputs: {used.cpu_seconds:.1f} CPU s, {size:.1f} MB\n")
    return folder / "page.html"


def in_a_browser(path: Path) -> None:
    """Times are those of the page's thread, so other work on the machine does not count."""
    if not (chromium := shutil.which("chromium")):
        raise Absent("chromium is absent: install it")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=OFFLINE).new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def clock() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return 1000 * next(one["value"] for one in metrics if one["name"] == "TaskDuration")

        page.goto(path.as_uri())
        rows = [["opening", f"{clock():.0f}"]]
        for name, action in ACTIONS.items():
            before = clock()
            page.evaluate(f"{action}; document.body.offsetHeight")
            rows.append([name, f"{clock() - before:.0f}"])
    print_table(["", "CPU ms"], rows)
