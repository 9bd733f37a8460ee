"""Accents that were saved apart from their letters, as macOS and PDF files often have them."""

import unicodedata

from iwsltmt.formats.name_lists import read_name_pairs, read_names
from iwsltmt.metrics.resegment import resegment
from iwsltmt.metrics.score import score
from iwsltmt.ner.lexicon import name_keys
from iwsltmt.text.prepare import Preparer
from iwsltmt.text.spoken import Speaker

LINES = ["Zoé habite à côté de la 34ème rue.", "Où était-elle l'été dernier ?"]


def apart(lines):
    return [unicodedata.normalize("NFD", line) for line in lines]


def test_scores_are_the_same():
    output = [line.replace("habite", "vit") for line in LINES]
    wanted = score(output, [LINES], "fr")
    assert score(output, [apart(LINES)], "fr") == score(apart(output), [LINES], "fr") == wanted


def test_resegmenting_finds_no_errors_and_keeps_the_text():
    assert resegment([" ".join(apart(LINES))], [LINES]) == (apart(LINES), 0)


def test_text_to_translate_is_the_same():
    for convert in Speaker("fr"), Preparer("fr", reversible=False):
        assert convert(apart(LINES)) == convert(LINES)


def test_names_are_the_same():
    lines = ["Zoé\tZoë\tPER"]
    assert list(read_names(apart(lines))) == list(read_names(lines))
    assert read_name_pairs(apart(lines)) == [("Zoé", "Zoë")]
    assert name_keys(apart(["São Tomé"])) == name_keys(["São Tomé"])
