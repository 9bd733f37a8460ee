"""The recipe fbk2009-dialog with 2, 4, 6 and 8 groups: perplexity, BLEU and decoding time.

A direction's 13 systems share their links and tables. One language model has a tuning of its own,
and the twelve mixtures share that of six groups with two-step weights.
"""

import itertools
from pathlib import Path

from benchmarks.harness import IWSLTMT, corpus, measure, print_table
from benchmarks.resuming import kept
from iwsltmt import score
from iwsltmt.formats.text import read_lines, write_lines
from iwsltmt.lm import mixture
from iwsltmt.lm.mix import read_hashed
from iwsltmt.lm.model import load_model

GROUPS = 6, 2, 4, 8
OUTPUTS = {"set": "variants/set.out", "sentence": "variants/sentence.out", "two-step": "test.out"}


def split_diabla(folder: Path) -> Path:
    """Of every twelve dialogues, two go to test and one to dev."""
    data = corpus("diabla-en-fr")
    ids = list(read_lines(data / "test.docid"))
    numbers = {name: number for number, name in enumerate(dict.fromkeys(ids))}
    stems = [{0: "test", 3: "dev", 6: "test"}.get(numbers[name] % 12, "train") for name in ids]
    for stem, ending in itertools.product(("train", "dev", "test"), ("en", "fr", "docid")):
        if not (path := folder / f"{stem}.{ending}").exists():
            lines = zip(read_lines(data / f"test.{ending}"), stems, strict=True)
            write_lines(path, (line for line, own in lines if own == stem))
    return folder


class Direction:
    def __init__(self, work: Path, data: Path, source: str, target: str) -> None:
        self.work, self.data, self.source, self.target = work, data, source, target

    def make(self, *arguments: object) -> None:
        given = f"DATA={self.data}", f"SRC={self.source}", f"TGT={self.target}", f"WORK={self.work}"
        measure(IWSLTMT, "recipe", "fbk2009-dialog", *given, "THREADS=1", *arguments)

    def bleu(self, output: str) -> float:
        reference = self.data / f"test.{self.target}"
        options = {"metrics": ["BLEU"], "lang": self.target, "lowercase": True}
        return score(self.work / output, [reference], **options)["BLEU"].score

    def tokens(self, lang: str) -> Path:
        if not (path := self.work / f"test.tokens.{lang}").exists():
            scheme = ["--scheme-model", self.work / "model/source-scheme"] * (lang == self.source)
            options = "--lang", lang, "--lowercase", "--no-reversible", *scheme
            measure(IWSLTMT, "prepare", *options, "-i", self.data / f"test.{lang}", "-o", path)
        return path

    def perplexities(self, groups: int) -> dict[str, float]:
        """Return those of the references, under the weights that the source gives."""
        source, target = (
            mixture.Mixture([
                load_model(self.work / f"system/model/LM0.{side}{number}.probing")
                for number in range(1, groups + 2)
            ]).probabilities(read_hashed(self.tokens(lang)))
            for side, lang in (("source", self.source), ("model", self.target))
        )  # fmt: skip
        weights = {
            "one LM": [0] * groups + [1],
            "set": mixture.set_weights(source),
            "sentence": mixture.sentence_weights(source),
            "two-step": mixture.group_weights(source)[mixture.heaviest_models(source)],
        }
        return {name: mixture.mixed_perplexity(target, found) for name, found in weights.items()}

    def seconds(self, ini: str, *more: str) -> float:
        """Return the CPU time of decoding the test set, without loading, before dev joins."""
        flags = "-i", self.tokens(self.source), "-threads", 1, "-v", 1
        run = measure(IWSLTMT, "decode", "-f", self.work / ini, *flags, *more)
        return float(run.stderr.split()[-3])

    def results(self, groups: int) -> dict[str, dict[str, float]]:
        first = groups == GROUPS[0]
        outputs = OUTPUTS | ({"one LM": "variants/one-lm.out"} if first else {})
        self.make(
            f"GROUPS={groups}", *["--old-file=mixture/tuned.ini"] * (not first), *outputs.values()
        )
        systems = {
            "one LM": ["tuned.ini"],
            "sentence": ["mixture/tuned.ini", "-feature-overwrite", "LM0 weights=sentence"],
            "two-step": ["mixture/tuned.ini"],
        }
        return {
            "BLEU": {name: self.bleu(output) for name, output in outputs.items()},
            "perplexity": self.perplexities(groups),
            "CPU s": {name: self.seconds(*system) for name, system in systems.items() if first},
        }


def run(folder: Path) -> None:
    ted = corpus("ted-en-zh")
    for direction in (
        Direction(folder / "en-fr", split_diabla(folder / "diabla"), "en", "fr"),
        Direction(folder / "en-zh", ted, "en", "zh"),
        Direction(folder / "zh-en", ted, "zh", "en"),
    ):
        found = {
            groups: kept(
                direction.work / f"{groups}.json", lambda d=direction, k=groups: d.results(k)
            )
            for groups in GROUPS
        }

        def cell(result: dict[str, dict[str, float]], name: str) -> str:
            return f"{result['perplexity'][name]:.1f} / {result['BLEU'][name]:.2f}"

        first = found[GROUPS[0]]
        print(f"{direction.work.name}: perplexity / BLEU. One LM: {cell(first, 'one LM')}\n")
        rows = [[k, *(cell(found[k], name) for name in OUTPUTS)] for k in sorted(GROUPS)]
        print_table(["groups", *OUTPUTS], rows)
        print_table(["", "CPU s"], first["CPU s"].items())
