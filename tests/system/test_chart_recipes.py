import pytest

from iwsltmt import Translator
from iwsltmt.formats.derivations import read_derivations


@pytest.mark.parametrize(("decoder", "table"), [("hiero", "rule-table"), ("itg", "phrase-table")])
def test_a_chart_system_is_trained_tuned_and_used(run, small_data, tmp_path, decoder, table):
    variables = f"DATA={small_data}", "SRC=it", "TGT=en", f"WORK={tmp_path}", "THREADS=1"
    run("recipe", "baseline", *variables, f"DECODER={decoder}", "ALIGNER=ibm1,hmm")
    assert (tmp_path / "model" / f"{table}.gz").exists()
    assert "[search-algorithm]\n3" in (tmp_path / "tuned.ini").read_text()
    assert float((tmp_path / "test.scores").read_text().split()[1]) > 30
    assert all(one.tree for one in read_derivations(tmp_path / "test.derivations", 40))
    expected = (tmp_path / "test.out").read_text().splitlines()
    assert Translator(tmp_path / "system").translate(small_data / "test.it") == expected
