"""Training a mixture for the decoder: a source and a target model for each group of documents."""

from collections import defaultdict
from pathlib import Path

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike, all_or_nothing
from iwsltmt.core.vocabulary import Vocabulary
from iwsltmt.formats.corpus import read_corpus, refuse_tokens
from iwsltmt.formats.moses_ini import (
    LANGUAGE_MODEL,
    MIXTURE,
    Feature,
    MosesIni,
    read_ini,
    write_ini,
)
from iwsltmt.formats.text import TextSource, name_of, read_lines, require_equal_lengths
from iwsltmt.lm.choices import ADAPTATIONS, KNESER_NEY, MAX_GROUPS, TWO_STEP
from iwsltmt.lm.model import load_model
from iwsltmt.lm.train import LmSettings, train_lm


def train_mixture(
    config: PathLike,
    source: TextSource,
    target: TextSource,
    groups: TextSource,
    output: PathLike,
    *,
    weights: str = TWO_STEP,
    order: int | None = None,
    smoothing: str = KNESER_NEY,
) -> Path:
    """Write the groups' models and a moses.ini into the folder `output`. Return the ini.

    `groups` names the group of each line of the tokenized texts. In the ini, a mixture takes the
    place, name and weight of the first model of words in `config`. That stays as its last model,
    beside a source model of all the lines, and gives the default `order`.
    """
    if weights not in ADAPTATIONS:
        raise UserError(f"expected the weights {', '.join(ADAPTATIONS)}, found {weights!r}")
    ini, result = read_ini(config), Path(output, "moses.ini")
    general = _general_model(ini)
    order = order or load_model(ini.file_of(general)).order
    texts, members = _read_groups(source, target, groups)
    files = {
        f"{side}{number}": Path(output, f"{side}{number}.probing").absolute()
        for number in range(1, len(members) + 2)
        for side in texts
    }
    require_distinct([config, source, target, groups, *ini.files()], result, *files.values())
    files[f"model{len(members) + 1}"] = ini.file_of(general)
    with all_or_nothing():
        for side, (lines, words) in texts.items():
            settings = LmSettings(order, vocab=words.words(), smoothing=smoothing)
            everything = [range(len(lines))] if side == "source" else []
            for number, rows in enumerate([*members, *everything], start=1):
                train_lm([lines[row] for row in rows], settings, binary=files[f"{side}{number}"])
        mixture = Feature(MIXTURE, general.name, {"weights": weights}, general.weights, files=files)
        features = [mixture if feature is general else feature for feature in ini.features]
        write_ini(MosesIni(features, ini.sections), result)
    return result


def _general_model(ini: MosesIni) -> Feature:
    for feature in ini.features:
        if feature.kind == LANGUAGE_MODEL and not feature.files:
            return feature
    raise FormatError(ini.name, None, f"expected a {LANGUAGE_MODEL} model of words to mix with")


def _read_groups(
    source: TextSource, target: TextSource, groups: TextSource
) -> tuple[dict[str, tuple[list[str], Vocabulary]], list[list[int]]]:
    """Return each side's lines and words by its key in the ini, and the rows of each group."""
    labels, texts = [line.strip() for line in read_lines(groups)], {}
    for side, text in ("model", target), ("source", source):
        lines = list(read_lines(text))
        require_equal_lengths((name_of(groups), len(labels)), (name_of(text), len(lines)))
        corpus = read_corpus(lines)._replace(name=name_of(text))
        refuse_tokens(corpus, r"^</?s>$", "a sentence mark")
        texts[side] = lines, corpus.vocabulary
    members = defaultdict(list)
    for row, label in enumerate(labels):
        if all(lines[row].strip() for lines, _ in texts.values()):
            members[label].append(row)
    if not 1 <= len(members) <= MAX_GROUPS:
        problem = f"expected 1 to {MAX_GROUPS} groups with text, found {len(members)}"
        raise FormatError(name_of(groups), None, f"{problem}; use `iwsltmt cluster-documents`")
    return texts, [members[label] for label in sorted(members, key=lambda name: (len(name), name))]
