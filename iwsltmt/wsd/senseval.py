"""Senseval's lexical-sample task: choosing among a dictionary's senses of a marked word."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from iwsltmt.core.arrays import Ragged, gather, run_positions
from iwsltmt.core.errors import FormatError
from iwsltmt.core.files import PathLike, require_writable
from iwsltmt.core.vocabulary import hash_words
from iwsltmt.formats.corpus import read_corpus
from iwsltmt.formats.senseval import Instance, read_key, read_sample
from iwsltmt.formats.text import TextSource, name_of
from iwsltmt.learn.classifiers import MAX_CLASSES
from iwsltmt.learn.ensemble import Settings
from iwsltmt.learn.examples import find_sorted
from iwsltmt.learn.templates import Spans
from iwsltmt.learn.voting import vote_shares
from iwsltmt.search.sense_model import FILE_NAME, Column, Contexts, SenseModel
from iwsltmt.tag.tagger import Tagger
from iwsltmt.text.escapes import escape
from iwsltmt.wsd.explain import Choice, choose
from iwsltmt.wsd.training import Design, Uses, pack_names, train_classifiers, with_strength

#: Chosen by five-fold cross-validation on the training set of Senseval-3's English sample.
DESIGN = Design(
    plain=with_strength(1, "word, word-1, word+1, stem~3")
    | with_strength(0.7, "word-2, word+2, word-2 word-1, word-1 word+1, word+1 word+2")
    | with_strength(0.7, "class-1, class+1, word-1 word, word word+1")
    | with_strength(0.4, "class-2, class+2, class-1 class+1, class+1 class+2, class-2 class-1")
    | with_strength(0.5, "stem~10, stem~100"),
    tagged=with_strength(0.7, "tag, tag-1, tag+1, tag-2, tag+2, tag-2 tag-1, tag+1 tag+2"),
    parsed=with_strength(0.7, "relation, head, relation head, subject, object, modifier, particle"),
    classes=100,
    voters={"bayes": 2.0, "maxent": 1.0, "boosting": 0.3, "kpca": 0.5},
    settings=Settings(
        min_count=1,
        bayes_smoothing=0.55,
        bayes_scale=0.3,
        variance=0.3,
        passes=30,
        rounds=100,
        stump_smoothing=0.5,
        points=1000,
        components=1000,
    ),
    sharpness=15.0,
)
_SENTENCE_ENDS = frozenset(".!?。！？")
#: A tagger sees the marked word's sentence, but no more than this many words to either side.
_TAGGED_WORDS = 25


def train_senseval(
    sample: TextSource,
    model: PathLike,
    *,
    key: TextSource | None = None,
    voters: Iterable[str] | None = None,
    tagger: Tagger | None = None,
    threads: int | None = None,
) -> None:
    """Save in the folder `model` a classifier for each item of a lexical sample.

    The right senses are the sample's own answers, or those of a `key`.
    """
    shares = vote_shares(voters, DESIGN.voters)
    instances = _read_answered(sample, key)
    require_writable(Path(model, FILE_NAME))
    items, rows = np.unique(hash_words(i.item for i in instances), return_inverse=True)
    members = [np.flatnonzero(rows == item) for item in range(len(items))]
    senses = [sorted({s for row in own for s in instances[row].senses}) for own in members]
    if max(map(len, senses)) > MAX_CLASSES:
        raise FormatError(name_of(sample), None, f"an item may have at most {MAX_CLASSES} senses")
    contexts = DESIGN.contexts(map(_line, instances), tagger)
    columns, spans = describe(contexts, instances)
    uses = (
        Uses(spans.take(own), _shares([instances[row] for row in own], names))
        for own, names in zip(members, senses, strict=True)
    )
    classifiers = train_classifiers(
        DESIGN, shares, contexts.templates, contexts.stack(columns), uses, len(items), threads
    )
    names = [name for own in senses for name in own]
    result = SenseModel(contexts, items, hash_words(names), pack_names(names), classifiers, False)
    result.save(Path(model, FILE_NAME))


def answer_senseval(
    sample: TextSource, model: PathLike, *, reasons: int = 0
) -> list[tuple[Instance, Choice]]:
    """Return each instance with the sense chosen for it, and up to so many `reasons`."""
    return _answer(list(read_sample(sample)), model, reasons)


def score_senseval(sample: TextSource, model: PathLike, *, key: TextSource | None = None) -> float:
    """Return the fine-grained accuracy: the percentage of choices that are a right sense."""
    answers = _answer(_read_answered(sample, key), model, 0)
    return 100 * sum(choice.sense in one.senses for one, choice in answers) / len(answers)


def _answer(
    instances: list[Instance], model: PathLike, reasons: int
) -> list[tuple[Instance, Choice]]:
    loaded = SenseModel.load(model)
    items, known = find_sorted(loaded.items, hash_words(i.item for i in instances))
    for row in np.flatnonzero(~known)[:1]:
        problem = f"has no item {instances[row].item}; train it on a lexical sample that has"
        raise FormatError(model, None, problem)
    choices = choose(loaded, *describe(loaded.contexts, instances), items, reasons)
    return list(zip(instances, choices, strict=True))


def describe(contexts: Contexts, instances: Sequence[Instance]) -> tuple[dict[str, Column], Spans]:
    """Return the columns of all the instances' words, and where the marked ones are."""
    sentences, vocabulary, _ = read_corpus(map(_line, instances))
    edges = np.array([(i.begin, i.end, *_sentence(i)) for i in instances])
    begins, ends, firsts, stops = (edges + sentences.starts[:-1, None]).T
    tagged: Ragged = gather(sentences.values, firsts, stops - firsts)
    rows = np.zeros(len(sentences.values), np.int64)
    rows[run_positions(firsts, stops - firsts)] = np.arange(len(tagged.values)) + 1
    columns = contexts.own_columns(sentences, vocabulary) | {
        name: Column(["_", *column.values], rows)
        for name, column in contexts.tag_columns(tagged, vocabulary).items()
    }
    return columns, Spans.within(sentences.starts, begins, ends)


def _read_answered(sample: TextSource, key: TextSource | None) -> list[Instance]:
    instances = list(read_sample(sample))
    if key is not None:
        senses = read_key(key)
        instances = [one._replace(senses=senses.get(one.name, [])) for one in instances]
    for instance in (instance for instance in instances if not instance.senses):
        problem = f"has no answer for {instance.name}; give the sample's own key with --key"
        raise FormatError(name_of(sample if key is None else key), None, problem)
    return instances


def _line(instance: Instance) -> str:
    return escape(" ".join(instance.words))


def _sentence(instance: Instance) -> tuple[int, int]:
    words, first, stop = instance.words, instance.begin, instance.end
    while first > max(0, instance.begin - _TAGGED_WORDS) and words[first - 1] not in _SENTENCE_ENDS:
        first -= 1
    last = min(len(words), instance.end + _TAGGED_WORDS)
    while stop < last and words[stop - 1] not in _SENTENCE_ENDS:
        stop += 1
    return first, stop


def _shares(instances: Sequence[Instance], senses: Sequence[str]) -> np.ndarray:
    right = np.array([[sense in instance.senses for sense in senses] for instance in instances])
    return right / right.sum(axis=1, keepdims=True)
