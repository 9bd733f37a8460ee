import shutil

from iwsltmt import Translator, score
from iwsltmt.formats.moses_ini import MIXTURE, read_ini


def run_recipe(run, recipe, data, work, *variables):
    """Return the names of the variants, which must all translate well."""
    run("recipe", recipe, f"DATA={data}", "TGT=en", f"WORK={work}", "THREADS=1", *variables)
    outputs = list((work / "variants").iterdir())
    for path in [work / "test.out", *outputs]:
        assert score(path, [data / "test.en"], metrics=["BLEU"])["BLEU"].score > 15, path
    return {path.stem for path in outputs}


def test_btec_has_its_limit_and_every_variant(run, small_data, tmp_path):
    data, work = shutil.copytree(small_data, tmp_path / "data"), tmp_path / "work"
    for path in data.glob("*.it"):
        path.rename(path.with_suffix(".tr"))
    variants = "baseline unsegmented approximation unlimited drop-unknown kneser-ney"
    assert run_recipe(run, "fbk2009-btec", data, work, "SRC=tr") == set(variants.split())

    def model(system):
        return work / system / "model"

    for system, limit in ("system", "10"), ("contrasts/unlimited", "-1"):
        assert read_ini(model(system) / "moses.ini").sections["distortion-limit"] == [limit]
    lms = [
        (model(name) / "LM0.probing").read_bytes() for name in ("system", "contrasts/kneser-ney")
    ]
    assert lms[0] != lms[1]
    assert "Approximation" not in (model("system") / "moses.ini").read_text()
    assert "Approximation" in (model("contrasts/approximation") / "moses.ini").read_text()
    dropped = (work / "variants" / "drop-unknown.out").read_text()
    assert len(dropped.split()) < len((work / "test.out").read_text().split())


def test_dialog_leaves_a_movable_mixture_that_has_learnt_dev(run, small_data, tmp_path):
    data, work = shutil.copytree(small_data, tmp_path / "data"), tmp_path / "work"
    (data / "train.docid").write_text("".join(f"{line // 30}\n" for line in range(900)))
    variants = run_recipe(run, "fbk2009-dialog", data, work, "SRC=it", "GROUPS=2")
    assert variants == {"baseline", "one-lm", "set", "sentence"}
    wanted, system = (work / "test.out").read_text(), (work / "system").rename(tmp_path / "system")
    shutil.rmtree(work)
    (mixture,) = (f for f in read_ini(system / "model/moses.ini").features if f.kind == MIXTURE)
    assert (mixture.options["weights"], len(mixture.files)) == ("two-step", 6)
    translator = Translator(system)
    assert translator.translate(data / "test.it") == wanted.splitlines()
    assert score(translator.translate(data / "dev.it"), [data / "dev.en"])["BLEU"].score > 70
    piped = run("translate", "--system", system, stdin=(data / "test.it").read_text())
    assert (piped.stdout.count("\n"), piped.stderr.count("is a pipe")) == (40, 1)
