import gzip
import shutil

from iwsltmt import Translator, score
from iwsltmt.formats.text import read_lines, write_lines
from iwsltmt.system.folder import read_stages

CUE = "1\n00:00:01,000 --> 00:00:02,000\n"


def test_selected_pairs_join_a_movable_system(run, sample, tmp_path):
    """The other variants are further runs of the same rules, so only their pairs are chosen."""
    data, work = tmp_path / "data", tmp_path / "work"
    for side, lang in enumerate(("it", "en")):
        write_lines(tmp_path / f"pool.{lang}", sample["train"][side][400:])
        for stem in ("dev", "test"):
            write_lines(data / f"{stem}.{lang}", sample[stem][side][:40])
        train = "\n".join(sample["train"][side][:400])
        (data / f"train.{lang}.gz").write_bytes(gzip.compress(train.encode()))
    (data / "test.srt").write_text(f"{CUE}Io sono Tom.\n")
    variables = f"DATA={data}", "SRC=it", "TGT=en", f"WORK={work}", f"POOL={tmp_path / 'pool'}"
    goals = "test.out", "test.out.srt", "variants/n500-t10.out", "data/n50-t1/train.en"
    run("recipe", "upv2010-talk", *variables, "THREADS=1", *goals)

    def lines(*names):
        return [line for name in names for line in read_lines(work / name)]

    assert lines("chosen/n50.en") == lines("chosen/probabilistic.en")[:28]
    for name in ("n50", "n50-t1"), ("n500", "n500-t10"):
        added = lines(*(f"chosen/{part}.it" for part in name))
        assert lines(f"data/{name[1]}/train.it") == sample["train"][0][:400] + added
    for name in ("test.out", "variants/n500-t10.out"):
        assert score(work / name, [data / "test.en"], metrics=["BLEU"])["BLEU"].score > 20
    assert (work / "test.out.srt").read_text().startswith(f"{CUE}I")
    wanted, system = lines("test.out"), (work / "system").rename(tmp_path / "system")
    shutil.rmtree(work)
    assert "rerank" in [stage.name for stage in read_stages(system)]
    assert Translator(system).translate(data / "test.it") == wanted
