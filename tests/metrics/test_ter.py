import random

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics.lib_ter import translation_edit_rate

from iwsltmt.metrics.score import score
from iwsltmt.metrics.ter import edit_count

LINES = st.lists(st.sampled_from([*"aAb.,1- ", "\u00a0", "é", "'s", "&amp;amp;", "你"])).map(
    "".join
)


def check(output, reference):
    found = edit_count(np.array(output, np.int32), np.array(reference, np.int32))
    assert found == translation_edit_rate(output, reference)[0], (output, reference)


def test_short_lines_full_of_ties_equal_sacrebleu():
    draw = random.Random(1)
    for _ in range(400):
        words = range(draw.choice([2, 3, 6]))
        check(*(draw.choices(words, k=draw.randrange(12)) for _ in "ab"))


@pytest.mark.parametrize(
    ("length", "reference_length", "words"),
    [(1, 120, 9), (3, 200, 9), (90, 4, 5), (30, 70, 40), (75, 60, 150), (25, 25, 2)],
)
def test_the_band_and_the_limit_of_trials_are_sacrebleus(length, reference_length, words):
    draw = random.Random(length)
    check(*(draw.choices(range(words), k=count) for count in (length, reference_length)))


@pytest.mark.parametrize("cut", [10, 11, 50, 51])
def test_the_longest_and_farthest_shifts_are_sacrebleus(cut):
    reference = list(range(cut + 3 if cut > 20 else 2 * cut + 1))
    check(reference[cut:] + reference[:cut], reference)


@given(st.lists(st.tuples(LINES, LINES, LINES), min_size=1, max_size=3), st.booleans())
def test_raw_lines_get_sacrebleus_scores(rows, uniform):
    output, *references = zip(*[(a, f"{b}a", f"{c}.b") for a, b, c in rows], strict=True)
    found = score(output, references, "zh", condition="case+punc" if uniform else None)
    oracles = {
        "BLEU": sacrebleu.BLEU(tokenize="zh"),
        "chrF": sacrebleu.CHRF(),
        "TER": sacrebleu.TER(normalized=True, asian_support=True, case_sensitive=uniform),
    }
    stripped = [[line.strip() for line in lines] for lines in references]
    for name, oracle in oracles.items():
        assert found[name].score == pytest.approx(oracle.corpus_score(output, stripped).score)
