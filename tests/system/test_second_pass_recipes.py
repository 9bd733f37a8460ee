import shutil

import pytest

from iwsltmt import Translator, score
from iwsltmt.formats.derivations import read_derivations
from iwsltmt.system.folder import read_stages

CASES = {
    "ntt2008": (["FOLDS=2"], ["rerank"], "bigrams context links pairs"),
    "uw2009": ([], ["rerank"], "pos rankboost supervised"),
    "upv2010-dialog": ([], ["also-decode", "consensus"], "itg mbr set-median with-dev"),
}


@pytest.mark.parametrize("recipe", CASES)
def test_a_recipe_leaves_its_variants_and_a_movable_system(run, small_data, tmp_path, recipe):
    variables, stages, variants = CASES[recipe]
    data, work = shutil.copytree(small_data, tmp_path / "data"), tmp_path / "work"
    for stem in ("dev", "test"):
        (data / f"{stem}.docid").write_text("a\n" * 20 + "b\n" * 20)
    run(
        "recipe",
        recipe,
        f"DATA={data}",
        "SRC=it",
        "TGT=en",
        f"WORK={work}",
        "THREADS=1",
        *variables,
    )
    outputs = list((work / "variants").iterdir())
    assert {path.stem for path in outputs} == {"baseline", *variants.split()}
    for path in [work / "test.out", *outputs]:
        assert score(path, [data / "test.en"], metrics=["BLEU"])["BLEU"].score > 20, path
    page = (work / "report.html").read_text()
    assert all(f"<bdi>{path.stem}</bdi>" in page for path in outputs)
    assert sum(bool(one.links) for one in read_derivations(work / "test.derivations", 40)) == 40
    wanted, system = (work / "test.out").read_text(), (work / "system").rename(tmp_path / "system")
    shutil.rmtree(work)
    assert [stage.name for stage in read_stages(system)][3:-1] == stages
    assert Translator(system).translate(data / "test.it") == wanted.splitlines()
