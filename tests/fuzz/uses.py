"""What is done with a file that its parser accepts, since kernels trust their readers."""

import zlib

import numpy as np

import iwsltmt
from iwsltmt.align.choices import HEURISTICS
from iwsltmt.formats.moses_ini import read_ini, write_ini
from iwsltmt.formats.text import read_lines
from iwsltmt.lm.model import load_model, save_model
from iwsltmt.search.settings import CONFUSION, LATTICE
from tests.fuzz.models import GRAMMARS, LINKS, SOURCE, TARGET, TEXT

_INPUTS = {LATTICE: ["((('la',.5,1),('vedo',.5,2),),(('casa',1,1),),)"], CONFUSION: ["la .9 di .1"]}
_RERANKERS = {"linear": {}, "svm": {}, "rankboost": {"rounds": 3}, "bayes": {"samples": 20}}


def one_of(path, choices):
    """Choose by a file's content, so that the same input is always used in the same way."""
    return list(choices)[zlib.crc32(path.read_bytes()) % len(choices)]


def decode(decoder, source=None):
    """Every sentence must get a translation, with finite scores."""
    for result in decoder.decode(source or _INPUTS.get(decoder.settings.inputtype, TEXT), 4, True):
        assert np.diff(result.lists.starts).all()
        assert np.isfinite(result.lists.scores).all() and np.isfinite(result.lists.features).all()
        result.links()


def decode_with(ini, feature, path):
    decode(iwsltmt.Decoder(read_ini(ini).with_paths({feature: path}), threads=1))


def links(models, path):
    iwsltmt.show_alignment(SOURCE, TARGET, path, gold=path)
    iwsltmt.alignment_error_rate(path, LINKS)
    grammar = GRAMMARS[one_of(path, GRAMMARS)]
    iwsltmt.extract_phrases(SOURCE, TARGET, path, models.output, threads=1, **grammar)


def bare_links(models, path):
    heuristic = one_of(path, HEURISTICS)
    iwsltmt.symmetrize_files(path, LINKS, models.output / "links", heuristic, threads=1)
    iwsltmt.alignment_error_rate(LINKS, path)


def table(models, grammar, feature, path):
    """Decoding, filtering and combining each have a parser of their own."""
    ini, output = models.folder / "changed.ini", models.output / "tables"
    write_ini(read_ini(models.ini(grammar)).with_paths({feature: path}), ini)
    match one_of(path, ("decode", "decode", "compile", "filter", "combine")):
        case "compile":
            ini = iwsltmt.compile_model(ini, output)
        case "filter":
            iwsltmt.filter_tables(ini, TEXT, output, threads=1)
            ini = output / "moses.ini"
        case "combine" if grammar == "phrases":
            iwsltmt.combine_tables([ini, models.ini(grammar)], output, threads=1)
            ini = output / "moses.ini"
    decode(iwsltmt.Decoder(ini, threads=1))


def language_model(models, path):
    """A compressed copy has no seal, so it must pass the checks on KenLM's own files."""
    model = load_model(path)
    scored = iwsltmt.perplexity(model, TARGET, threads=1)
    assert np.isfinite(scored.log_probability)
    save_model(model, copy := models.output / "lm.gz")
    try:
        assert iwsltmt.perplexity(copy, TARGET, threads=1) == scored
    except iwsltmt.UserError as error:
        raise AssertionError("the copy was refused") from error
    decode_with(models.ini(one_of(path, ("phrases", "hiero"))), "LM0", path)


def unchanged(sample, load, path):
    load(path)
    assert path.read_bytes() == sample


def resealed(ini, feature, path):
    """A large table is checked only once, so lookups must also withstand later damage."""
    data = path.read_bytes()[:-4]
    path.with_suffix(".resealed").write_bytes(data + zlib.crc32(data).to_bytes(4, "little"))
    decode_with(ini, feature, path.with_suffix(".resealed"))


def nbest(models, path):
    method = one_of(path, [*_RERANKERS, "median", "mbr"])
    if method in _RERANKERS:
        options = _RERANKERS[method] | {"threads": 1}
        reranker = iwsltmt.Reranker.train(path, SOURCE, [TARGET], method, **options)
        assert len(reranker.choose(path, SOURCE, threads=1)) == len(SOURCE)
    else:
        iwsltmt.Consensus(method, scale=1).combine([path, path], threads=1)


def markup(models, grammar, path):
    mode = one_of(path, ("inclusive", "exclusive", "constraint"))
    decode(models.decoder(models.ini(grammar), xml_input=mode), path)


def text_sets(models, path):
    stem = models.output / "set"
    for old in models.output.glob("set.*"):
        old.unlink()
    count = iwsltmt.convert_sets(path, [path], stem, "it", "en", skip_unmatched=True)
    lines = list(read_lines(f"{stem}.en"))
    assert len(lines) == count
    if b"set" in path.read_bytes():  # A file of talks has no set to answer.
        iwsltmt.write_submission(lines, path, models.output / "submission.xml", "en")


def lattices(models, form, path):
    """What we write of lattices, we must read again."""
    found = iwsltmt.LatticeSet.read(path, one_of(path, (form, form, None)))
    assert len(found.best_paths()) == len(found.pruned(2)) == len(found)
    found.oracle(["la casa"] * len(found))
    found.posteriors(), found.confidences(), found.draw()
    texts = {"plf": found.to_plf(), "confusion": found.confusion_networks().to_confusion()}
    for kind, text in texts.items():
        try:
            assert len(iwsltmt.LatticeSet.read(text.split("\n")[:-1], kind)) == len(found)
        except iwsltmt.UserError as error:
            raise AssertionError(f"our own {kind} was refused") from error
    decode(models.decoder(models.for_lattices), found.to_plf(logs=True).split("\n")[:-1])


def lattice_input(models, kind, path):
    limit = one_of(path, (0, 2, 6))
    decode(models.decoder(models.for_lattices, inputtype=kind, distortion_limit=limit), path)


def names(models, path):
    iwsltmt.train_recognizer(path, models.output / "names", threads=1)
    iwsltmt.score_recognizer(path, models.output / "names")
