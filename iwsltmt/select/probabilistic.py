"""UPV's probabilistic selection (Sanchis-Trilles et al. 2010).

A pair's probability is that of its length, both sides together, times that of its words under IBM
model 4 in both directions and a language model for each side. All are estimated in the domain.
Short pairs would always win, so pairs compete only within a length, and the lengths take turns.
"""

import numpy as np

from iwsltmt.align.aligner import Aligner
from iwsltmt.core.arrays import Doubles, Integers, Offsets, offsets
from iwsltmt.select.language_models import log_probabilities, train_model
from iwsltmt.select.pool import Blocks
from iwsltmt.select.sides import encode_tokens
from iwsltmt.select.task import Ranking, Task, highest_first

#: The count of a length that the domain lacks. Its turn comes when the others have run out.
_UNSEEN = 1e-9


def rank_by_probability(task: Task) -> Ranking:
    """Rank the pool, so that any beginning of the ranking has the domain's lengths."""
    source, target = map(encode_tokens, task.in_domain)
    seed, threads = task.settings.seed, task.pool.threads
    aligner = Aligner.train_corpus(source, target, "ibm4", seed=seed, threads=threads)
    models = [train_model(task, text) for text in task.in_domain]

    def score(blocks: Blocks) -> tuple[Doubles, Integers]:
        texts = [side.encode(block) for side, block in zip(task.sides, blocks, strict=True)]
        fluency = sum(map(log_probabilities, models, texts))
        lengths = texts[0].sentences.lengths() + texts[1].sentences.lengths()
        return aligner.score_corpus(*texts).sum(axis=1) + fluency, lengths.astype(np.int32)

    scores, lengths = map(np.concatenate, zip(*task.pool.map("scoring", score), strict=True))
    seen = source.sentences.lengths() + target.sentences.lengths()
    counts = np.bincount(seen[seen > 0], minlength=lengths.max() + 1)
    shares = np.maximum(counts, _UNSEEN) / counts.sum()
    ranking = highest_first(task, scores + np.log(shares)[lengths])
    order = take_turns(lengths[ranking.numbers], shares)
    return Ranking(ranking.numbers[order], ranking.scores[order])


def take_turns(groups: Integers, shares: Doubles) -> Offsets:
    """Order items so that every beginning has each group in its share, as far as it lasts.

    This is Sainte-Laguë's apportionment. The items of a group keep their order.
    """
    by_group = np.argsort(groups, kind="stable")
    places = np.empty(len(groups))
    places[by_group] = np.arange(len(groups)) - offsets(np.bincount(groups))[groups[by_group]]
    return np.argsort((places + 0.5) / shares[groups], kind="stable")
