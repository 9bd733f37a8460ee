"""Dense features that the first pass lacked, and the files that they are computed from."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from iwsltmt.align.aligner import Aligner
from iwsltmt.align.saving import load_parameters
from iwsltmt.core.arrays import Doubles, concatenate
from iwsltmt.core.errors import UserError, require_choice
from iwsltmt.core.files import PathLike
from iwsltmt.formats.corpus import Corpus
from iwsltmt.formats.probing import OtherBinary
from iwsltmt.lm.model import load_model
from iwsltmt.lm.perplexity import score_lines
from iwsltmt.metrics.bleu import ORDER
from iwsltmt.neural.model import JointModel
from iwsltmt.rerank import pos
from iwsltmt.rerank.choices import ADDED
from iwsltmt.rerank.ibm1 import apply_ibm1
from iwsltmt.rerank.lists import Batch, each, hashed, lines_of, log_softmax, owners
from iwsltmt.rerank.ngrams import ngram_posteriors

#: For n-gram posteriors, a candidate at the usual gap is this much less likely, in logs.
_SHARPNESS = 4.0

#: The names of some columns, and what gives their values.
_Feature = tuple[list[str], Callable[[Batch], Doubles]]


def name_files(
    lms: Sequence[PathLike] = (),
    aligner: PathLike | None = None,
    pos_lms: PathLike | None = None,
    joint_model: PathLike | None = None,
) -> dict[str, Path]:
    """Return the files that a reranker needs, by their roles."""
    if isinstance(lms, str):
        raise UserError("expected a list of language models, each a path")
    files = {f"lm{index}": Path(path) for index, path in enumerate(lms)}
    if joint_model is not None and aligner is None:
        raise UserError("--joint-model needs the --aligner of its links, from `align --save`")
    for role, path in ("aligner", aligner), ("joint", joint_model):
        files |= {} if path is None else {role: Path(path)}
    return files | ({} if pos_lms is None else {name: Path(pos_lms, name) for name in pos.FILES})


class AddedFeatures:
    """Those that `files` bring, and those `named`. `gap` is the usual lead of a list's best."""

    def __init__(self, files: Mapping[str, Path], named: Sequence[str], gap: float) -> None:
        self.aligner = load_parameters(files["aligner"]) if "aligner" in files else None
        self._gap = gap
        lms = [path for role, path in files.items() if role.startswith("lm")]
        self._features: list[_Feature] = [
            ([f"AddedLM{index}"], _language_model(path)) for index, path in enumerate(lms)
        ]
        if pos.FILES[0] in files:
            self._features.append((["PosLM"], pos.PosLms(*map(files.__getitem__, pos.FILES)).score))
        if "joint" in files and self.aligner:
            joint = JointModel.load(files["joint"])
            score = functools.partial(_score_jointly, joint, Aligner(self.aligner))
            self._features.append((joint.names, score))
        self._features += map(self._named, named)
        self.names = [name for names, _ in self._features for name in names]

    def columns(self, batch: Batch) -> list[Doubles]:
        """Return arrays with a row for each candidate, and together a column for each name."""
        return [compute(batch) for _, compute in self._features]

    def _named(self, name: str) -> _Feature:
        require_choice("feature to add", name, ADDED)
        if name == "length-ratio":
            return ["LengthRatio"], _length_ratios
        if name == "posteriors":
            return [f"Posterior{order + 1}" for order in range(ORDER)], self._posteriors
        if (aligner := self.aligner) is None:
            raise UserError("--add ibm1 needs an --aligner, from `align --model ibm1 --save`")
        return ["Ibm1Forward", "Ibm1Reverse"], lambda batch: apply_ibm1(aligner, batch).scores

    def _posteriors(self, batch: Batch) -> Doubles:
        logs = log_softmax(batch.lists.starts, batch.lists.scores * _SHARPNESS / self._gap)
        return ngram_posteriors(batch.lists, np.exp(logs))


def _length_ratios(batch: Batch) -> Doubles:
    sources = each(batch.lists.starts, batch.source.sentences.lengths())
    return batch.lists.words.lengths() / np.maximum(sources, 1)


def _score_jointly(joint: JointModel, aligner: Aligner, batch: Batch) -> Doubles:
    """The aligner links the candidates as it did the training pairs, so any decoder's will do."""
    sentences = batch.source.sentences.take(owners(batch.lists.starts))
    sides = (
        batch.source._replace(sentences=sentences),
        Corpus(batch.lists.words, batch.vocabulary, ""),
    )
    parts = aligner.align_corpus(*sides, "grow-diag-final-and", threads=1)
    return joint.score(*sides, concatenate([part.links for part in parts]))


def _language_model(path: Path) -> Callable[[Batch], Doubles]:
    try:
        model = load_model(path)
    except OtherBinary:
        return functools.partial(_score_with_kenlm, path)
    return lambda batch: pos.log_probabilities(model, hashed(batch.lists.words, batch.vocabulary))


def _score_with_kenlm(path: Path, batch: Batch) -> Doubles:
    lines = lines_of(batch.lists.words, batch.vocabulary)
    return np.concatenate([part.scores for part in score_lines(path, lines, 1)]) * np.log(10)
