"""For each parser, the sound files that are changed. All text here is model-written."""

import gzip
import re
from functools import partial

import iwsltmt
from iwsltmt.formats.recase import read_recase_model
from iwsltmt.formats.senseval import read_sample
from iwsltmt.formats.table import map_table
from iwsltmt.formats.text import join_lines
from iwsltmt.lm.model import load_model
from tests.fuzz import uses
from tests.fuzz.engine import Case
from tests.fuzz.models import GRAMMARS, LINKS, SOURCE, TARGET
from tests.fuzz.mutation import mutate_binary, mutate_text

MARKUP = b"""non vedo <n translation="the home||it" prob="0.6||0.4"> la casa </n> <wall/> di Anna
<zone> la <zone> casa <wall/> rossa </zone> </zone> <x english="" span="0-1"/> vedo
"""
SETS = b"""<?xml version="1.0"?><mteval><srcset setid="a" srclang="it"><doc docid='1' genre=talk>
<seg id="1">la &amp; casa &#233;</seg><!-- <seg> --><seg id="2"/></doc></srcset>
<refset setid="a" trglang="en" refid="r"><DOC docid="1">
<seg id="1"><![CDATA[the < house]]></seg>
<seg id="2"> </seg></DOC></refset></mteval>
"""
TALKS = b"<url>u</url>\n<talkid>7</talkid>\n<title>t</title>\nla casa\n<talkid>8</talkid>\nvedo\n"
SENSEVAL = b"""<lexelt item="casa.n"><instance id="casa.1"><answer senseid="home"/>
<context>la <head>casa</head> &amp; rossa</context></instance></lexelt>
"""
PLF = rb"""((('la',0.6,1),("non",0.3,2),('*EPS*',0.1,1),),(('casa',1,1),('d\'',0.5,2),),(('a',1),),)
()
((('vedo',-0.2,1),('',-3,2)),(('Anna',-1e-2,1),),())
"""
CONFUSION = b"la 0.8 non 0.2\ncasa 0.5 *EPS* 0.5\n\n\nvedo 1\n\n"
HYPOTHESES = b"0 ||| la casa ||| -1.5\n0 ||| la ||| -2\n2 ||| di ||| a= 1 ||| -7\n2 ||| ||| -9\n"
SLF = rb"""VERSION=1.0
lmscale=9 wdpenalty=-2 base=10
N=4 L=4
I=0 t=0
I=1 W=la
I=2 W="d\303\251"
I=3 W=!NULL
J=0 S=0 E=1 a=-10 l=-1
J=1 S=0 E=2 a=-12 l=-2
J=2 S=1 E=2 a=-3 W=casa
J=3 S=2 E=3
# Another, without counts.
start=1 end=0
I=0
I=1
I=2
J=0 S=1 E=2 W=vedo p=0.7
J=1 S=1 E=0 W=non p=0.3
J=2 S=2 E=0 W=Anna p=0.7
"""
IOB2 = b"""# sent_id = 1
1\tAnna\tB-PER\t-
2\tMaria\tI-PER\t-
3\tvede\tO\t-
4\tRoma\tB-LOC\t-

1\tFiat\tB-ORG\t-
2\t.\tO\t-
"""
CONLL = b"-DOCSTART- X O\n\nAnna N I-PER\nvede V O\nNew N B-GPE\nYork N E-GPE\n\nRoma N S-LOC\n"

_SETTINGS = """[stack] [beam-size] [distortion-limit] [search-algorithm] [inputtype] [mapping] T
    [max-phrase-length] [max-chart-span] [xml-input] [drop-unknown] [weight-overwrite] [weight]
    [feature-overwrite] [monotone-at-punctuation] [feature] table-limit=1 tuneable=false name=
    num-features=2 default-scores=1,1,0,1,1,1 real-word-count=1 classes= path= WordPenalty"""


def _links(models):
    sample, words = join_lines(LINKS), "0-0 1-1 0-1 2-0 5-6 1p1 0?0"
    return [
        Case("links", sample, partial(uses.links, models), words),
        Case("bare-links", sample, partial(uses.bare_links, models), words),
    ]


def _tables(models):
    files = {
        "phrase-table.gz": ("phrases", "TranslationModel0"),
        "reordering-table.gz": ("phrases", "LexicalReordering0"),
        "rule-table.gz": ("hiero", "TranslationModel0"),
        "glue-grammar": ("hiero", "TranslationModel1"),
    }
    words = "||| [X] [S] [X][X] [X][S] 0-0 1-1 2-0 la casa vedo"
    return [
        Case(
            name.split("-")[0], models.table(use[0], name), partial(uses.table, models, *use), words
        )
        for name, use in files.items()
    ]


def _arpa(models):
    """In the second, pruning has left out the bigrams that the trigrams need."""
    whole, use = models.arpa.read_bytes(), partial(uses.language_model, models)
    before, after = whole.index(b"\\2-grams:\n") + 10, whole.index(b"\n\\3-grams:")
    pruned = _recounted(whole[:before] + whole[after:])
    words = r"\end\ \data\ \2-grams: ngram <UNK> <s> </s> the house see -99"
    return [
        Case("arpa", whole, use, words),
        Case("recounted", whole, use, words, lambda *given: _recounted(mutate_text(*given))),
        Case("pruned", pruned, use, words, lambda *given: _recounted(mutate_text(*given))),
    ]


def _recounted(arpa):
    """Make the header fit the sections, or few changes to their lines would get past it."""
    for order, lines in re.findall(rb"\\([0-9])-grams:\n([^\\]*)", arpa):
        count = sum(bool(line.strip()) for line in lines.split(b"\n"))
        arpa = re.sub(rb"ngram %b=[0-9]+" % order, b"ngram %b=%d" % (order, count), arpa)
    return arpa


def _binaries(models):
    folder, hiero = models.compiled.parent, models.folder / "compiled-hiero"
    iwsltmt.compile_model(models.ini("hiero"), hiero)
    iwsltmt.train_recaser(TARGET, folder / "recaser", "en")
    lm = (folder / "LM0.probing").read_bytes()
    table = (folder / "TranslationModel0.table").read_bytes()
    sealed = {
        "lm": (lm, load_model),
        "table": (table, map_table),
        "recaser": ((folder / "recaser").read_bytes(), read_recase_model),
    }
    unsealed = {
        "kenlm": (lm.replace(b"crc", bytes(3)), partial(uses.language_model, models)),
        "gzip": (gzip.compress(lm, mtime=0), partial(uses.language_model, models)),
    }
    for name, (sample, load) in sealed.items():
        unsealed[name] = sample, partial(uses.unchanged, sample, load)
    for name, (place, feature) in {
        "late-phrases": (folder, "TranslationModel0"),
        "late-reordering": (folder, "LexicalReordering0"),
        "late-rules": (hiero, "TranslationModel0"),
    }.items():
        sample = (place / f"{feature}.table").read_bytes()
        unsealed[name] = sample, partial(uses.resealed, place / "moses.ini", feature)
    return [Case(name, *case, mutate=mutate_binary) for name, case in unsealed.items()]


def _inis(models):
    def use(path):
        uses.decode(iwsltmt.Decoder(path, threads=1))

    cases = []
    for ini in [*map(models.ini, GRAMMARS), models.for_lattices]:
        name = ini.parent.name
        sample = ini.read_text().replace(f"{models.folder}/", "")
        sample = sample.replace("path=", f"path={name}/") if name == "lattices" else sample
        cases.append(Case(name, f"{sample}[stack]\n20 # Few.\n".encode(), use, _SETTINGS))
    return cases


def _nbest(models):
    (source := models.folder / "source").write_bytes(join_lines(SOURCE))
    request = {"n_best_list": (models.folder / "nbest", 3), "output_file": models.output / "best"}
    iwsltmt.decode_file(models.ini("phrases"), input_file=source, threads=1, **request)
    sample, words = (models.folder / "nbest").read_bytes(), "||| LM0= new= |0-1| the house"
    return [
        Case("nbest", sample, partial(uses.nbest, models), words),
        Case("hypotheses", HYPOTHESES, partial(uses.lattices, models, "nbest"), words),
    ]


def _xml(models):
    tags = '<wall/> <zone> </zone> </n> || span="1-3" prob="1" translation="a" la'
    sets = "<seg> </seg> <doc> </doc> <!-- --> <![CDATA[ ]]> &#0; &#x110000; &#10; &lt; <talkid>"
    return [
        *(Case(name, MARKUP, partial(uses.markup, models, name), tags) for name in GRAMMARS),
        Case("mteval", SETS, partial(uses.text_sets, models), sets),
        Case("talks", TALKS, partial(uses.text_sets, models), sets),
        Case("senseval", SENSEVAL, lambda path: list(read_sample(path)), sets),
    ]


def _plf(models):
    words = "('la',1,1), (('di',0,2),), () '*EPS*' '' *EPS* la"
    return [
        Case("plf", PLF, partial(uses.lattices, models, "plf"), words),
        Case("plf-input", PLF, partial(uses.lattice_input, models, 2), words),
        Case("confusion", CONFUSION, partial(uses.lattices, models, "confusion"), words),
        Case("confusion-input", CONFUSION, partial(uses.lattice_input, models, 1), words),
    ]


def _slf(models):
    words = r"I=2 J=4 S=1 E=3 W= W=la p=0 r=-1 base=0 start=2 end=1 acscale=0 lmscale=0 \377 \040 ."
    return [Case("slf", SLF, partial(uses.lattices, models, "slf"), words)]


def _iob2(models):
    use, words = partial(uses.names, models), "O B-PER I-LOC E-ORG S-MISC B- -DOCSTART- # 1"
    return [Case("iob2", IOB2, use, words), Case("conll", CONLL, use, words)]


#: Each parser's name, and what makes its cases from the `Models`.
PARSERS = {
    "links": _links, "tables": _tables, "arpa": _arpa, "binary": _binaries, "ini": _inis,
    "nbest": _nbest, "xml": _xml, "plf": _plf, "slf": _slf, "iob2": _iob2,
}  # fmt: skip
