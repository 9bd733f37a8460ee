"""The small language models that selection trains for itself."""

import math
import tempfile

import numpy as np

from iwsltmt.core.arrays import Doubles, Ragged
from iwsltmt.formats.corpus import Corpus
from iwsltmt.formats.probing import ProbingModel
from iwsltmt.formats.probing_file import map_model
from iwsltmt.formats.probing_writer import write_probing
from iwsltmt.formats.text import Block
from iwsltmt.lm.estimate import LmSettings, estimate
from iwsltmt.lm.query import UNKNOWN_ID, score_sentences, sentence_marks, word_ids
from iwsltmt.select.task import Task

_MEMORY = 1 << 28


def train_model(task: Task, text: Block, vocabulary: list[str] | None = None) -> ProbingModel:
    """Return a Kneser-Ney model of prepared text, which knows only `vocabulary` if given one."""
    settings = LmSettings(order=task.settings.ngram_order, vocab=vocabulary, skip_symbols=True)
    with tempfile.NamedTemporaryFile(prefix=".select-", dir=task.pool.scratch) as file:
        with estimate(text.lines(), settings, _MEMORY, task.pool.scratch) as model:
            write_probing(model, file.file, _MEMORY, task.pool.scratch)  # type: ignore[arg-type]
        file.flush()
        return map_model(file.name)


def model_sentences(model: ProbingModel, text: Corpus) -> Ragged:
    """Return a text in a model's ids. A word that is spelt like a sentence mark is unknown."""
    ids = word_ids(model, text.vocabulary.hashes)
    ids[np.isin(ids, sentence_marks(model))] = UNKNOWN_ID
    return Ragged(ids.take(text.sentences.values), text.sentences.starts)


def log_probabilities(model: ProbingModel, text: Corpus) -> Doubles:
    """Return the natural log of each sentence's probability, with its end."""
    scores, starts = score_sentences(model, model_sentences(model, text)), text.sentences.starts
    return np.add.reduceat(scores, starts[:-1] + np.arange(len(starts) - 1)) * math.log(10)
