"""Cross-entropy difference (Moore and Lewis 2010), on one side or both (Axelrod et al. 2011).

A side scores its log probability per token under a model of the domain, less that under a model of
as much text drawn from the pool. Both models know just the words that the domain repeats.
"""

import numpy as np

from iwsltmt.core.arrays import Doubles, Offsets
from iwsltmt.formats.text import Block
from iwsltmt.select.choices import SIDES
from iwsltmt.select.contrast import Contrast
from iwsltmt.select.language_models import train_model
from iwsltmt.select.pool import Blocks
from iwsltmt.select.sides import encode_tokens
from iwsltmt.select.task import Ranking, Task, highest_first, rank_at_random, reaching

_LEAST_COUNT = 2


def rank_by_cross_entropy(task: Task) -> Ranking:
    """Rank the pool. The general model has seen its own sample, so a second one scores that."""
    samples = _draw_samples(task)
    texts = [b"".join(side) for side in zip(*task.pool.fetch(np.concatenate(samples)), strict=True)]
    models, sample_scores = {}, np.zeros(len(samples[0]))
    for side in SIDES[task.settings.sides or "both"]:
        drawn = task.sides[side].prepare(Block(texts[side], task.pool.names[side], 1))
        lines, cut = drawn.lines(), len(samples[0])
        first, second = drawn.with_lines(lines[:cut]), drawn.with_lines(lines[cut:])
        vocabulary = [" ".join(_repeated_words(task.in_domain[side]))]
        domain, general, spare = (
            train_model(task, text, vocabulary) for text in (task.in_domain[side], first, second)
        )
        models[side] = Contrast(domain, general)
        sample_scores += Contrast(domain, spare).score(encode_tokens(first))

    def score(blocks: Blocks) -> Doubles:
        return np.sum([models[s].score(task.sides[s].encode(blocks[s])) for s in models], axis=0)

    scores = np.concatenate(list(task.pool.map("scoring", score)))
    scores[samples[0]] = sample_scores
    return highest_first(task, scores)


def _draw_samples(task: Task) -> tuple[Offsets, Offsets]:
    """Draw two samples, each as large as the in-domain text or else half of the pool."""
    shuffled = rank_at_random(task).numbers
    words = int(task.sides[0].count_words(task.in_domain[0]).sum())
    halves = shuffled[::2], shuffled[min(1, len(shuffled) - 1) :: 2]
    first, second = (half[: reaching(task.words[half], words)] for half in halves)
    return first, second


def _repeated_words(text: Block) -> list[str]:
    """Return the words that occur often enough to be modelled, or if none do, all."""
    corpus = encode_tokens(text)
    counts = np.bincount(corpus.sentences.values)
    words = corpus.vocabulary.words()
    return [words[word] for word in np.flatnonzero(counts >= _LEAST_COUNT).tolist()] or words
