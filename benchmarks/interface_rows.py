"""The rows of the `interfaces` benchmark: each command and method, with the same job in Python.

A call is an expression over the names that `iwsltmt` exports. In it `text(NAME)` is an input's
lines in memory. Whatever a row writes goes into the folder `out`.
"""

from typing import NamedTuple

from benchmarks.interface_inputs import ALIGNED, LISTS, MODEL, PAIRS, RERANK_TRAIN, scheme_text


class Row(NamedTuple):
    """`usual` is a number of lines or records. A row with no `shell` names its `inputs` apart."""

    name: str
    usual: int
    shell: str
    call: str = ""
    inputs: str = ""


#: Commands that have no size, and where they are timed or why not.
UNSIZED = {
    "completion": "the benchmark `startup`",
    "warm-up": "the benchmark `startup`",
    "job": "its time is Slurm's",
}
SCHEMES = {
    "ar": ("amira", "d3", "uw", "d2", "artok", "buckwalter"),
    "tr": ("ms11", "words", "oflazer"),
    "zh": ("words", "characters", "given"),
    "ja": ("words", "characters", "given"),
    "fr": ("bpe", "unigram", "whole"),
}
_TABLE, _SYSTEM = f"{MODEL}/compiled/moses.ini", f"{MODEL}/system"
_PAIRS, _ALIGNED = "text('train.en'), text('train.fr')", "'train.en', 'train.fr', 'links'"
_LISTS, _SENSES, _NAMES = "'nbest', 'test.en'", "../2000/senses", "../2000/names"

# fmt: off
_TEXT = [
    Row("prepare", 10_000, "prepare --lang en -i raw.en", "Preparer('en')(text('raw.en'))"),
    Row("prepare, truecasing", 10_000,
        f"prepare --lang en --truecase-model {MODEL}/truecaser -i raw.en",
        f"Preparer('en', '{MODEL}/truecaser')(text('raw.en'))"),
    Row("prepare, placeholders", 3000, "prepare --lang fr --placeholders dates -i raw.fr",
        "Preparer('fr', placeholders='dates')(text('raw.fr'))"),
    Row("prepare, no scheme for zh", 2000, "prepare --lang zh -i raw.zh",
        "Preparer('zh')(text('raw.zh'))"),
    Row("restore", 3000, "restore --lang fr -i train.fr", "Restorer('fr')(text('train.fr'))"),
    Row("restore, recasing", 3000, f"restore --lang fr --recase-model {MODEL}/recaser -i train.fr",
        f"Restorer('fr', '{MODEL}/recaser')(text('train.fr'))"),
    Row("spoken", 10_000, "spoken --lang en -i raw.en", "Speaker('en')(text('raw.en'))"),
    Row("train-truecaser", 3000, "train-truecaser --lang en -i raw.en",
        "train_truecaser(text('raw.en'), 'out/model', 'en')"),
    Row("train-recaser", 3000, "train-recaser --lang fr -i raw.fr -o out/model",
        "train_recaser(text('raw.fr'), 'out/model', 'fr')"),
    *(Row(f"train-scheme {lang} {scheme}", 1000,
          f"train-scheme --lang {lang} --scheme {scheme} -i raw.{lang} -o out/model",
          f"train_scheme(text('raw.{lang}'), 'out/model', '{lang}', '{scheme}')")
      for lang, scheme in [("ar", "amira"), ("tr", "ms11"), ("fr", "bpe"), ("fr", "unigram")]),
    *(Row(f"prepare {lang} {scheme}", 1000,
          f"prepare --lang {lang} --scheme-model {model} -i {scheme_text(lang, scheme)}",
          f"Preparer('{lang}', scheme_model='{model}')(text('{scheme_text(lang, scheme)}'))")
      for lang in SCHEMES for scheme in SCHEMES[lang]
      for model in [f"../1000/{lang}.{scheme}.scheme"]),
    Row("clean", 10_000, f"clean {PAIRS} --output-source out/en --output-target out/fr",
        f"clean_corpus({_PAIRS}, 'out/en', 'out/fr')"),
    Row("convert from-xml", 3000,
        "convert from-xml --source source.xml --target target.xml --source-lang en"
        " --target-lang fr -o out/set",
        "convert_sets('source.xml', ['target.xml'], 'out/set', 'en', 'fr')"),
    Row("convert from-tsv", 10_000,
        "convert from-tsv -i pairs.tsv --source-lang en --target-lang fr -o out/set",
        "convert_pairs(text('pairs.tsv'), 'out/set', 'en', 'fr')"),
    Row("convert to-xml", 3000,
        "convert to-xml --hypothesis talk.fr --source source.xml --target-lang fr",
        "write_submission(text('talk.fr'), 'source.xml', 'out/set.xml', 'fr')"),
]
_TRAINING = [
    *(Row(f"align {model}", usual, f"align {PAIRS} --model={model} --output out/links",
          f"align_files({_PAIRS}, 'out/links', model='{model}')")
      for model, usual in [("ibm1", 1000), ("diagonal", 1000), ("hmm", 1000), ("stem-hmm", 1000),
                           ("phrase-hmm", 300), ("ibm4", 300)]),
    Row("align, saved model", 1000, f"align {PAIRS} --load {MODEL}/aligner --output out/links",
        f"Aligner.load('{MODEL}/aligner').align_pairs(list(zip({_PAIRS})))"),
    Row("align, a call a pair", 100, "",
        f"list(map(Aligner.load('{MODEL}/aligner').align, {_PAIRS}))", f"{PAIRS} {MODEL}/aligner"),
    Row("align, symmetrizing", 3000, "align --links forward links --output out/links",
        "symmetrize_files('forward', 'links', 'out/links')"),
    Row("aer", 3000, "aer links forward", "alignment_error_rate('links', 'forward')"),
    Row("show-alignment", 3000, f"show-alignment {ALIGNED} -n 10",
        f"show_alignment({_ALIGNED}, line=10)"),
    Row("cluster-words", 3000, "cluster-words -i train.fr",
        "cluster_file(text('train.fr'), 'out/classes')"),
    *(Row(f"extract-phrases {smoothing}", 1000,
          f"extract-phrases {ALIGNED} --smoothing {smoothing} -o out",
          f"extract_phrases({_ALIGNED}, 'out', smoothing='{smoothing}')")
      for smoothing in ("none", "good-turing", "kneser-ney")),
    *(Row(f"extract-phrases {kind}", 300, f"extract-phrases {ALIGNED} --{kind} --output=out",
          f"extract_phrases({_ALIGNED}, 'out', {kind}=True)") for kind in ("hierarchical", "itg")),
    Row("filter", 1000, "filter -f phrases/moses.ini -i ../1000/test.en -o out",
        "filter_tables('phrases/moses.ini', '../1000/test.en', 'out')"),
    *(Row(f"combine-tables {method}", 300,
          f"combine-tables -f phrases/moses.ini -f short/moses.ini --method {method} -o out",
          f"combine_tables(['phrases/moses.ini', 'short/moses.ini'], 'out', method='{method}')")
      for method in ("union", "interpolate", "fill-up")),
    Row("compile", 1000, "compile -f phrases/moses.ini -o out",
        "compile_model('phrases/moses.ini', 'out')"),
    Row("import", 1000, "import --config compiled/moses.ini --source-lang en --target-lang fr"
        " --output out/system", "import_model('compiled/moses.ini', 'en', 'fr', 'out/system')"),
    Row("train-lm, ARPA", 3000, "train-lm -o 5 --text train.fr",
        "train_lm(text('train.fr'), arpa='out/lm')"),
    Row("train-lm, binary", 3000, "train-lm -o 5 --text train.fr --binary out/lm",
        "train_lm(text('train.fr'), binary='out/lm')"),
    *(Row(f"train-lm, {smoothing}", 3000,
          f"train-lm -o 5 --text train.fr --smoothing {smoothing} --binary out/lm",
          f"train_lm('train.fr', LmSettings(smoothing='{smoothing}'), binary='out/lm')")
      for smoothing in ("shift-beta", "witten-bell")),
    Row("train-lm, classes", 3000,
        f"train-lm -o 7 --text train.fr --classes {MODEL}/classes --binary out/lm",
        f"train_lm('train.fr', LmSettings(7, classes='{MODEL}/classes'), binary='out/lm')"),
    Row("train-lm, from ARPA", 3000, "train-lm --from-arpa arpa --binary out/lm",
        "binarize_model('arpa', 'out/lm')"),
    Row("perplexity", 10_000, f"perplexity --lm {MODEL}/lm -i train.fr",
        f"perplexity('{MODEL}/lm', text('train.fr'))"),
    Row("mix-lm", 1000, f"mix-lm --lm lm --lm {MODEL}/lm --dev test.fr",
        f"mix_lms(['lm', '{MODEL}/lm'], text('test.fr'))"),
    Row("mix-lm, one model out", 300,
        "mix-lm --lm arpa --lm talk-arpa --dev ../100/test.fr -o out/arpa",
        "mix_lms(['arpa', 'talk-arpa'], '../100/test.fr', 'out/arpa')"),
    Row("cluster-documents", 1000, f"cluster-documents {PAIRS} --docid docid --groups 2",
        f"cluster_documents({_PAIRS}, 2, docids=['docid'])"),
    *(Row(f"train-mixture {smoothing}", 1000,
          f"train-mixture -f {_TABLE} {PAIRS} --groups groups --smoothing {smoothing} -o out",
          f"train_mixture('{_TABLE}', {_PAIRS}, 'groups', 'out', smoothing='{smoothing}')")
      for smoothing in ("kneser-ney", "shift-beta", "witten-bell")),
    *(Row(f"select-data {method}", 3000,
          f"select-data --method {method} --pool raw.en raw.fr --size 10% -o out/chosen"
          " --in-domain ../1000/talk.en ../1000/talk.fr" + " --test ../300/talk.en" * tested,
          f"select_data('{method}', ('raw.en', 'raw.fr'), ('../1000/talk.en', '../1000/talk.fr'),"
          f" '10%', 'out/chosen', test={'../300/talk.en' if tested else None!r})")
      for method, tested in [("moore-lewis", 0), ("probabilistic", 0), ("infrequent", 1),
                             ("feature-decay", 1), ("random", 0)]),
]
_TRANSLATING = [
    *(Row(f"decode {name}", usual, f"decode -f {ini} -i test.en",
          f"Decoder('{ini}').translate(text('test.en'))")
      for name, ini, usual in [("phrases", _TABLE, 100), ("senses", f"{_SENSES}/moses.ini", 100),
                               ("mixture", f"{MODEL}/mixture/moses.ini", 30),
                               ("hiero", "../2000/compiled-rules/moses.ini", 30),
                               ("itg", "../2000/compiled-itg/moses.ini", 30)]),
    Row("decode, 100 best", 100, f"decode -f {_TABLE} -i test.en -n-best-list out/n 100 distinct",
        f"list(Decoder('{_TABLE}').decode(text('test.en'), 100, True))"),
    Row("decode, 10 best, a call a line", 30, "",
        f"list(map(Decoder('{_TABLE}').nbest, text('test.en'), [10] * 300))", f"{_TABLE} test.en"),
    Row("decode, markup", 100, f"decode -f {_TABLE} -i marked.en -xml-input inclusive",
        f"Decoder('{_TABLE}', xml_input='inclusive').translate(text('marked.en'))"),
    *(Row(f"decode {form}", 30,
          f"decode -f {MODEL}/speech/moses.ini -i heard.{form} -inputtype {kind}",
          f"Decoder('{MODEL}/speech/moses.ini', inputtype={kind}).translate(text('heard.{form}'))")
      for form, kind in [("confusion", 1), ("plf", 2)]),
    *(Row(f"tune-mert {optimizer}", 20,
          f"tune-mert --config {_TABLE} --source test.en --reference test.fr --iterations 3"
          f" --optimizer {optimizer} --output out/ini",
          f"tune_weights('{_TABLE}', 'test.en', ['test.fr'], None, '{optimizer}', iterations=3)")
      for optimizer in ("mert", "mira")),
    Row("translate", 100, f"translate --system {_SYSTEM} -i talk.en",
        f"Translator('{_SYSTEM}').translate(text('talk.en'))"),
    Row("translate, a call a line", 30, "",
        f"list(map(Translator('{_SYSTEM}').translate, zip(text('talk.en'))))",
        f"{_SYSTEM} talk.en"),
    Row("translate, subtitles", 100, f"translate --system {_SYSTEM} -i talk.srt",
        f"Translator('{_SYSTEM}').translate(text('talk.srt'))"),
    Row("translate, reranked", 30, f"translate --system {MODEL}/reranked -i talk.en",
        f"Translator('{MODEL}/reranked').translate(text('talk.en'))"),
    Row("second-pass", 1000, "second-pass --system system --rerank ../100/svm.reranker -o out/two",
        "add_second_pass('system', 'out/two', ['../100/svm.reranker'])"),
    Row("recipe baseline", 1000, "recipe baseline DATA=data SRC=en TGT=fr WORK=out", "", "data"),
]
_LISTS_AND_SCORES = [
    *(Row(f"rerank train {method}", 30, f"{RERANK_TRAIN} --method={method} --model out/model",
          f"Reranker.train({_LISTS}, ['test.fr'], '{method}')")
      for method in ("svm", "rankboost", "bayes")),
    *(Row(f"rerank train linear, {optimizer}", 30,
          f"{RERANK_TRAIN} --method linear --optimizer {optimizer} --model out/model",
          f"Reranker.train({_LISTS}, ['test.fr'], 'linear', optimizer='{optimizer}')")
      for optimizer in ("mert", "mira")),
    Row("rerank joint-model", 100,
        f"rerank joint-model {ALIGNED} --epochs 1 --output out/joint",
        f"train_joint_model({_ALIGNED}, 'out/joint', epochs=1)"),
    Row("rerank train, joint model", 20,
        f"{RERANK_TRAIN} --method linear --model out/model --joint-model ../1000/joint"
        f" --aligner {MODEL}/aligner",
        f"Reranker.train({_LISTS}, ['test.fr'], 'linear', joint_model='../1000/joint',"
        f" aligner='{MODEL}/aligner')"),
    Row("rerank train, added features", 30,
        f"{RERANK_TRAIN} --method linear --model out/model --lm {MODEL}/lm --pos-lms {MODEL}/pos"
        f" --aligner {MODEL}/ibm1 --add=ibm1 --add=posteriors",
        f"Reranker.train({_LISTS}, ['test.fr'], 'linear', lms=['{MODEL}/lm'],"
        f" pos_lms='{MODEL}/pos', aligner='{MODEL}/ibm1', add=['ibm1', 'posteriors'])"),
    *(Row(f"rerank apply {method}", 100, f"rerank apply {LISTS} --model ../100/{method}.reranker",
          f"Reranker.load('../100/{method}.reranker').choose({_LISTS})")
      for method in ("svm", "rankboost", "linear", "bayes")),
    Row("rerank explain", 30, "rerank explain --model svm.reranker",
        "Reranker.load('svm.reranker').explain()"),
    Row("rerank pos-lms", 1000, f"rerank pos-lms {PAIRS} --output out",
        f"train_pos_lms({_PAIRS}, 'out')"),
    Row("rerank folds", 3000, f"rerank folds {ALIGNED} --output out",
        f"split_folds({_ALIGNED}, 'out')"),
    *(Row(f"consensus {method}", 100, f"consensus --nbest nbest --size 20 --method {method}",
          f"Consensus('{method}', size=20).combine(['nbest'])")
      for method in ("median", "set-median", "mbr")),
    Row("score", 700, "score --hypothesis said.en --reference said.en.1",
        "score(text('said.en'), [text('said.en.1')])"),
    Row("score, paired test", 700,
        "score --hypothesis said.en --hypothesis said.es --reference said.en.1",
        "compare(['said.en', 'said.es'], ['said.en.1'])"),
    Row("choose", 700, "choose said.en.2 said.en --reference said.en.1 -o out/choice",
        "choose_system({'one': 'said.en.2', 'other': 'said.en'}, ['said.en.1'])"),
    Row("report", 700,
        "report --hypothesis said.en --hypothesis said.en.2 --reference said.en.1 -o out/page",
        "write_report(['said.en', 'said.en.2'], ['said.en.1'], 'out/page')"),
    Row("resegment", 100, "resegment --hypothesis said.en --reference said.en.1",
        "resegment(text('said.en'), [text('said.en.1')])"),
]
_LATTICES = [
    *(Row(f"lattice convert {name}", 700, f"lattice convert {name}",
          f"LatticeSet.read(text('{name}')).to_plf()")
      for name in ("said.plf", "heard.nbest", "heard.slf")),
    Row("lattice convert, prepared", 700, "lattice convert said.plf --lang es --prune 5",
        "convert_lattices(['said.plf'], 'out/plf', 'plf', LatticeSettings(lang='es', prune=5))"),
    *(Row(f"lattice {command}", 700, f"lattice {command} said.plf",
          f"convert_lattices([text('said.plf')], 'out/result', '{command}')")
      for command in ("posteriors", "confusion", "best")),
    Row("lattice oracle", 700, "lattice oracle said.plf --reference said.es",
        "lattice_oracle(['said.plf'], 'said.es')"),
    Row("lattice draw", 700, "lattice draw said.plf -n 4", "draw_lattice(['said.plf'], 4)"),
]
_ANALYSING = [
    Row("tag train", 20, "tag train --treebank treebank --model out/model",
        "Tagger.train('treebank')"),
    Row("tag train, classes", 1000, "tag train --text train.en --model out/model",
        "Tagger.induce(text('train.en'))"),
    *(Row(f"tag apply {model} {form}", usual,
          f"tag apply --model ../{size}/{model} --format {form} -i test.en",
          f"tag_file('../{size}/{model}', text('test.en'), 'out/tags', '{form}')")
      for model, size, form, usual in [("class-tagger", 5000, "tags", 3000),
                                       ("parser", 200, "tags", 100),
                                       ("parser", 200, "lemmas", 100),
                                       ("parser", 200, "conllu", 100)]),
    Row("tag evaluate", 100, "tag evaluate --model ../200/parser --treebank trees.en",
        "Tagger.load('../200/parser').evaluate('trees.en')"),
    Row("ner-tag train", 200, "ner-tag train --data iob2 --model out",
        "NameRecognizer.train('iob2')"),
    Row("ner-tag tag", 1000, f"ner-tag tag --model {_NAMES} -i cased.en",
        f"NameRecognizer.load('{_NAMES}').tag(text('cased.en'))"),
    Row("ner-tag score", 400, f"ner-tag score --model {_NAMES} --data iob2",
        f"score_recognizer('iob2', '{_NAMES}')"),
    Row("ner-tag markup", 1000, f"ner-tag markup --model {_NAMES} -i cased.en",
        f"NameMarker('{_NAMES}').markup(text('cased.en'))"),
    Row("ner-tag train-translit", 300, "ner-tag train-translit --pairs spellings --model out",
        "train_transliterator('spellings', 'out')"),
    Row("ner-tag score-translit", 300,
        "ner-tag score-translit --pairs new-spellings --model ../3000/letters",
        "score_transliterator('new-spellings', '../3000/letters')"),
    Row("wsd-train", 300,
        f"wsd-train {ALIGNED} --config compiled/moses.ini --model out --output out/moses.ini",
        f"train_senses({_ALIGNED}, 'compiled/moses.ini', 'out', 'out/moses.ini')"),
    Row("wsd-train markup", 300, f"wsd-train markup --model {_SENSES} -i test.en",
        f"SenseChooser('{_SENSES}').markup(text('test.en'))"),
    Row("wsd-train explain", 30, f"wsd-train explain --model {_SENSES} -i test.en",
        f"list(SenseChooser('{_SENSES}').explain(text('test.en')))"),
    Row("wsd-train senseval", 100, "wsd-train senseval --sample sample --model out",
        "train_senseval('sample', 'out')"),
    Row("wsd-train answer", 100, "wsd-train answer --sample sample --model ../1000/sample-senses",
        "answer_senseval('sample', '../1000/sample-senses')"),
    Row("wsd-train score", 100, "wsd-train score --sample sample --model ../1000/sample-senses",
        "score_senseval('sample', '../1000/sample-senses')"),
]
# fmt: on

ROWS = {
    row.name: row
    for row in (*_TEXT, *_TRAINING, *_TRANSLATING, *_LISTS_AND_SCORES, *_LATTICES, *_ANALYSING)
}
