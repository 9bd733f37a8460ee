"""Learning phrases' senses from an aligned corpus, and adding them to a decoder's model."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from iwsltmt.core.distinct import require_distinct
from iwsltmt.core.errors import FormatError, UserError
from iwsltmt.core.files import PathLike, all_or_nothing, require_writable
from iwsltmt.formats.moses_ini import PHRASE_TABLE, write_ini
from iwsltmt.formats.nbest import spell
from iwsltmt.formats.text import TextSource, name_of
from iwsltmt.learn.ensemble import Settings
from iwsltmt.learn.voting import vote_shares
from iwsltmt.phrases.bitext import Bitext
from iwsltmt.search.decoder import configure
from iwsltmt.search.model import load_table
from iwsltmt.search.sense_model import FILE_NAME, SenseModel
from iwsltmt.search.senses import with_senses
from iwsltmt.tag.tagger import Tagger
from iwsltmt.wsd.inventory import Translations, common_phrases, list_items, uses_of
from iwsltmt.wsd.occurrences import find_occurrences
from iwsltmt.wsd.training import Design, train_classifiers, with_strength

#: Longer phrases have no classifier: they are rare, and hold their own context.
LONGEST_PHRASE = 3

#: First guesses, checked once on the dev set of Tatoeba's Chinese-English.
DESIGN = Design(
    plain=with_strength(1, "word-1, word+1")
    | with_strength(0.7, "word-2, word+2, class-1, class+1, ending-1, ending+1")
    | with_strength(0.5, "class-2, class+2, class-1 class+1, class+1 class+2, class-2 class-1")
    | with_strength(0.5, "word-2 word-1, word-1 word+1, word+1 word+2")
    | with_strength(0.5, "stem<10, stem>10"),
    tagged=with_strength(0.5, "tag, tag-1, tag+1, tag-2 tag-1, tag+1 tag+2"),
    parsed=with_strength(0.5, "relation, head, subject, object, modifier, particle"),
    classes=50,
    voters={"bayes": 0.1, "maxent": 0.7, "boosting": 0.1, "kpca": 0.1},
    settings=Settings(
        min_count=2,
        bayes_smoothing=0.8,
        bayes_scale=0.3,
        variance=0.5,
        passes=8,
        rounds=20,
        stump_smoothing=1.0,
        points=64,
        components=16,
    ),
    sharpness=5.0,
)
#: When all four vote, a model three fifths the size is nearly as accurate on held-out uses.
_LEAN = DESIGN._replace(
    settings=DESIGN.settings._replace(points=16, components=8, least_weight=0.05)
)


def train_senses(
    source: TextSource,
    target: TextSource,
    alignment: TextSource,
    config: PathLike,
    model: PathLike,
    output: PathLike,
    *,
    voters: Iterable[str] | None = None,
    tagger: Tagger | None = None,
    threads: int | None = None,
) -> None:
    """Save a sense model in the folder `model`, and in `output` the ini `config` with it added.

    The corpus should be the one that the ini's phrase table came from. Tune the result.
    """
    shares, path = vote_shares(voters, DESIGN.voters), Path(model, FILE_NAME)
    require_distinct([source, target, alignment, config], path, output)
    features, _ = configure(config, {})
    tables = features.of_kind(PHRASE_TABLE)
    # Senses start with the weight that the ini gives a table's scores, so they help before tuning.
    weight = float(abs(features.weights[features.columns(tables[0])]).mean())
    ini = with_senses(features.ini, path, weight)
    configure(ini, {})
    for table in tables:
        features.ini.file_of(table)
    require_writable(path)
    require_writable(output)
    bitext = Bitext(source, target, alignment)
    if not bitext.has_links():
        raise FormatError(name_of(alignment), None, "has no links; make them with `align`")
    found = find_occurrences(bitext, LONGEST_PHRASE)
    wanted = common_phrases(found)
    translations = Translations([load_table(features, table) for table in tables], wanted)
    if not (items := list(list_items(found, wanted, translations))):
        raise UserError(
            f"no common phrase of {name_of(source)} has a choice of translations in {config}; "
            "give the corpus that its table came from, with source and target the same way round"
        )
    lines = (line.decode() for line in spell(found.sentences, found.vocabulary))
    contexts = DESIGN.contexts(lines, tagger)
    words = contexts.stack(contexts.columns(found.sentences, found.vocabulary))
    uses = (uses_of(item, found) for item in items)
    design = _LEAN if len(shares) == len(DESIGN.voters) else DESIGN
    classifiers = train_classifiers(
        design, shares, contexts.templates, words, uses, len(items), threads
    )
    keys, senses = np.array([i.key for i in items]), np.concatenate([i.senses for i in items])
    with all_or_nothing():
        SenseModel(contexts, keys, senses, translations.names(items), classifiers, True).save(path)
        write_ini(ini, output)
    logging.getLogger(__name__).info("%d phrases have %d senses", len(keys), len(senses))
