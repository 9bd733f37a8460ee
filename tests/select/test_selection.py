"""What all methods share: sizes, files, raw and prepared text, and refusals."""

import gzip

import pytest

from iwsltmt import Preparer
from iwsltmt.core.errors import UserError
from iwsltmt.formats.text import block_of, write_lines
from iwsltmt.select.choices import METHODS
from iwsltmt.select.pool import Pool
from iwsltmt.select.selection import select_data
from iwsltmt.select.sides import file_endings, is_prepared

TINY = ["a b", "c"], ["x", "y z"]


def write(stem, sides):
    paths = [stem.with_suffix(ending) for ending in (".it", ".en")]
    for path, lines in zip(paths, sides, strict=True):
        write_lines(path, lines)
    return paths


@pytest.mark.parametrize("method", METHODS)
def test_pairs_are_written_unchanged_however_the_pool_is_read(
    sample, tmp_path, monkeypatch, method
):
    """Lines in memory come 4,096 at a time, and a file's all at once."""
    pool = [[*side, "", *(f" {line}\t" for line in side[:1200])] for side in sample["train"]]
    options = {"test": sample["test"][0], "source_lang": "it", "target_lang": "en"}
    found = select_data(method, pool, sample["dev"], 300, tmp_path / "a", threads=2, **options)
    assert len(set(found.lines)) == 300
    for side, ending in zip(pool, ("it", "en"), strict=True):
        expected = "".join(f"{side[line - 1]}\n" for line in found.lines)
        assert (tmp_path / f"a.{ending}").read_text() == expected
    rows = [line.split("\t") for line in (tmp_path / "a.scores").read_text().splitlines()]
    assert [int(line) for line, _ in rows] == found.lines.tolist()
    assert [float(score) for _, score in rows] == pytest.approx(found.scores)
    files = write(tmp_path / "pool", pool)
    monkeypatch.setattr("iwsltmt.select.pool._BYTES_HELD", 0)
    fewer = select_data(method, files, sample["dev"], 100, test=options["test"], threads=1)
    assert ([*fewer.lines], [*fewer.scores]) == ([*found.lines[:100]], [*found.scores[:100]])


@pytest.mark.parametrize("method", METHODS)
def test_tiny_and_odd_text_is_taken(tmp_path, method):
    domain = ["<s> a <unk> .", ""], ["x ||| </s> .", "y"]
    pool = ["", "<s> a </s> NULL", "a " * 1001, "a"], ["x", "<unk> |||", "x", ""]
    assert select_data(method, pool, domain, 9, test=["a"]).lines.tolist() == [2]
    assert not len(select_data(method, ([""], ["x"]), domain, 9, tmp_path / "o", test=["a"]).lines)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["o.scores", "o.source", "o.target"]


def test_sizes_are_pairs_words_or_a_share(sample):
    pool = [side[:1000] for side in sample["train"]]
    for size, pairs in ("7", 7), ("10%", 100), ("0.7%", 7), ("0.01%", 1), (5000, 1000):
        assert len(select_data("random", pool, size=size).lines) == pairs
    found = select_data("random", pool, size="500w")
    assert found.words.tolist() == [len(pool[0][line - 1].split()) for line in found.lines]
    assert found.words[:-1].sum() < 500 <= found.words.sum()


def test_unspaced_text_is_segmented():
    pool = ["我们喜欢音乐。", "他在图书馆看书。"], ["We like music.", "He reads in the library."]
    domain = ["他在看书。"], ["He is reading."]
    found = select_data("infrequent", pool, domain, test=["图书馆"], source_lang="zh")
    assert (found.lines.tolist(), found.words.tolist()) == ([2], [5])


def test_pairs_chosen_earlier_and_long_ones_are_left():
    pool = ["a", "a", "a", "b c d"], ["x", "y", "x", "z"]
    assert sorted(select_data("random", pool, size=9, after=(["a"], ["x"])).lines) == [2, 4]
    assert sorted(select_data("random", pool, size=9, max_length=2).lines) == [1, 2, 3]


def test_raw_text_is_ranked_as_its_tokens_are(sample):
    def prepared(stem):
        sides = zip(("it", "en"), sample[stem], strict=True)
        return [Preparer(lang, lowercase=True, reversible=False)(side) for lang, side in sides]

    languages = {"source_lang": "it", "target_lang": "en"}
    raw = select_data("probabilistic", sample["test"], sample["dev"], 50, **languages)
    tokens = select_data("probabilistic", prepared("test"), prepared("dev"), 50, **languages)
    assert raw.scores.tolist() == tokens.scores.tolist()


def test_prepared_text_is_told_from_raw(caplog):
    raw, tokens, bare = (block_of([line]) for line in ("Yes, 1.5.", "Yes , Mr. X .", "Yes"))
    assert is_prepared([tokens, bare], "en") and is_prepared([bare], "en")
    assert not is_prepared([raw, bare], "en") and not is_prepared([bare], "zh")
    assert not caplog.text
    assert not is_prepared([tokens, raw], "en")
    assert "looks prepared" in caplog.text


@pytest.mark.parametrize(
    ("pool", "endings"),
    [
        (["a.tok.en", "a.tok.fr.gz"], ["en", "fr"]),
        (["a.en.txt", "a.fr.txt"], ["en.txt", "fr.txt"]),
        (["x/en", "x/fr"], ["en", "fr"]),
        (["en/a.txt", "fr/a.txt"], None),
        (["-", "a.fr"], None),
    ],
)
def test_outputs_end_as_the_pool_does(pool, endings):
    assert file_endings(pool) == endings


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "best"}, "choose among"),
        *(({"size": size}, "expected a size") for size in (0, -1, "1.5", "101%", "5k", "0w")),
        ({"size": None}, "give --size"),
        ({"in_domain": None}, "give --in-domain"),
        ({"method": "infrequent"}, "give --test"),
        ({"threshold": 1}, "belongs to infrequent"),
        ({"order": 11}, "--order from 1 to 10"),
        ({"max_length": 0}, "--max-length from 1"),
        ({"pool": "ab"}, "a source and a target"),
        ({"pool": ([], [])}, "is empty"),
        ({"pool": (["a"], ["x", "y"])}, "has 2 lines but <text> has 1"),
        ({"in_domain": (["a"], ["x", "y"])}, "has 2 lines but <text> has 1"),
        ({"in_domain": ([" "], ["x"])}, "has no words"),
        ({"pool": ("-", ["a"]), "test": "-"}, "only one input"),
    ],
)
def test_mistakes_are_refused_and_leave_nothing(tmp_path, changes, message):
    arguments = {"method": "moore-lewis", "pool": TINY, "in_domain": TINY, "size": 1} | changes
    with pytest.raises(UserError, match=message):
        select_data(**arguments, output=tmp_path / "chosen")
    assert not list(tmp_path.iterdir())


def test_a_pool_that_changes_between_passes_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("iwsltmt.select.pool._BYTES_HELD", 0)
    with Pool(write(tmp_path / "pool", TINY), tmp_path, 1) as pool:
        list(pool.map("reading", len))
        write(tmp_path / "pool", [side * 2 for side in TINY])
        with pytest.raises(UserError, match="changed while it was read"):
            list(pool.map("reading", len))


def test_the_pool_is_never_written_over(tmp_path):
    with pytest.raises(UserError, match="named twice"):
        select_data("random", write(tmp_path / "pool", TINY), size=1, output=tmp_path / "pool")


def test_the_command_reads_pipes_and_files_as_people_save_them(run, sample, tmp_path):
    source, target = ("\ufeff" + "\r\n".join(side) for side in sample["train"])
    (tmp_path / "pool.gz").write_bytes(gzip.compress(target.encode()))
    domain = write(tmp_path / "dev", sample["dev"])
    result = run(
        *("select-data", "--pool", "-", tmp_path / "pool.gz", "--in-domain", *domain),
        *("--source-lang", "it", "--target-lang", "en", "--size", "5%", "-o", tmp_path / "a"),
        stdin=source,
    )
    assert "chose 159 pairs" in result.stderr
    pool = write(tmp_path / "pool", sample["train"])
    select_data("moore-lewis", pool, domain, "5%", tmp_path / "b")
    for ending in ("it", "en", "scores"):
        assert (tmp_path / f"a.{ending}").read_bytes() == (tmp_path / f"b.{ending}").read_bytes()
