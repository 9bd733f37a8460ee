import numpy as np
import pytest

from iwsltmt.core.radix import sort_order, take_rows
from iwsltmt.core.sorting import RowSorter


def numbered_rows(count, key_width, spread):
    """Rows with keys of every magnitude up to `spread`, and their own index as the last column."""
    random = np.random.default_rng(count)
    keys = random.integers(0, spread, (count, key_width))
    keys >>= random.integers(0, spread.bit_length(), keys.shape)
    return np.column_stack([keys, np.arange(count)]).astype(np.uint32)


@pytest.mark.parametrize("count", [0, 1, 2, 24, 25, 1000, 30_000])
@pytest.mark.parametrize(("key_width", "spread"), [(1, 2**32), (3, 2**32), (2, 1), (9, 4)])
def test_rows_are_sorted_stably(count, key_width, spread):
    rows = numbered_rows(count, key_width, spread)
    assert take_rows(rows, sort_order(rows, key_width)).tolist() == sorted(rows.tolist())


@pytest.mark.parametrize("memory", [0, 50_000, 2_000_000, 1 << 40])
def test_the_result_does_not_depend_on_memory(tmp_path, memory):
    rows = numbered_rows(150_000 if memory else 3000, 3, 50)
    with RowSorter(4, 3, memory, tmp_path) as sorter:
        for part in np.array_split(rows, 7):
            sorter.add(part)
        assert len(sorter) == len(rows)
        for _ in range(2):
            found = np.concatenate(list(sorter.sorted_blocks()))
            assert np.array_equal(found, rows[np.lexsort(rows.T[::-1])])
    assert not list(tmp_path.iterdir())


def test_no_rows_give_no_blocks(tmp_path):
    with RowSorter(2, 1, 1000, tmp_path) as sorter:
        assert list(sorter.sorted_blocks()) == []


def test_rows_that_a_kernel_would_misread_are_refused():
    with pytest.raises(ValueError, match="uint32"):
        sort_order(np.zeros((3, 2), np.int64), 1)
    with pytest.raises(ValueError, match="no key of 3"):
        sort_order(np.zeros((3, 2), np.uint32), 3)
