import random

import numpy as np
import pytest

from iwsltmt import FormatError
from iwsltmt.formats.arpa import ArpaReader


def probabilities(path, numbers):
    lines = [f"{number}\tword{at}" for at, number in enumerate(numbers)]
    path.write_text(
        "\n".join(["\\data\\", f"ngram 1={len(lines)}", "\\1-grams:", *lines, "\\end\\"])
    )
    return np.concatenate([ngrams.probabilities for ngrams in ArpaReader(path).blocks()])


def test_numbers_of_any_length_are_read_as_python_reads_them(tmp_path):
    chance = random.Random(0)
    numbers = [f"{-chance.uniform(0, 12):.{places}f}" for places in range(12) for _ in range(200)]
    expected = np.array(list(map(float, numbers)), np.float32)
    np.testing.assert_array_equal(probabilities(tmp_path / "lm", numbers), expected)


@pytest.mark.parametrize("stray", "/:xÿ")
@pytest.mark.parametrize("at", range(11))
def test_a_stray_character_anywhere_in_a_number_is_refused(tmp_path, at, stray):
    number = "-1.23456789"
    with pytest.raises(FormatError, match=":4: expected a log probability"):
        probabilities(tmp_path / "lm", [number[:at] + stray + number[at + 1 :]])
