"""A tour of the commands on a small made-up corpus, which compiles the kernels that they use.

A kernel is compiled for the types of its arguments, and only a real call knows those. A test fails
if some kernel is left out; the cure is a line in `_TOUR` that reaches it.
"""

import compileall
import contextlib
import logging
import os
import random
import shlex
import tempfile
from pathlib import Path

from iwsltmt.cli.main import invoke
from iwsltmt.core.cache_folders import writable_folder
from iwsltmt.core.errors import UserError
from iwsltmt.core.progress import progress
from iwsltmt.formats.text import write_lines

_TRAINING, _DEVELOPMENT = 400, 20
_PAIRS = "--source train.it --target train.en"
_ALIGNED = f"{_PAIRS} --alignment links"
_DEV = "--source dev.it --reference dev.en"
_LISTS = "-n-best-list nbest 10 distinct -print-alignment-info-in-n-best"
_RERANK = f"rerank train --nbest nbest {_DEV} --model reranker --method"
_TOUR = f"""
train-lm -o 3 --text train.en --arpa lm.arpa --binary lm
train-lm -o 3 --text train.en --prune 0 1 --memory 16K --binary out
train-lm --from-arpa lm.arpa --binary out
perplexity --lm lm -i dev.en
perplexity --lm lm.arpa -i dev.en
cluster-words -i train.en --classes 5 -o classes
train-lm -o 3 --text train.en --classes classes --binary class-lm
perplexity --lm class-lm -i dev.en
train-lm -o 3 --text dev.en --smoothing witten-bell --arpa dev.arpa
mix-lm --lm lm --lm dev.arpa --dev dev.en
mix-lm --lm lm.arpa --lm dev.arpa --dev dev.en -o out
cluster-documents {_PAIRS} --docid train.docid --groups 2 -o groups
align {_PAIRS} --output links --save aligner --scores out --posteriors posteriors
align {_PAIRS} --output out --load aligner --symmetrize grow-diag-final-and
align {_PAIRS} --output out --model ibm1 --save ibm1
align {_PAIRS} --output out --model diagonal
align {_PAIRS} --output out --model phrase-hmm
align {_PAIRS} --output out --model ibm4 --symmetrize intersect --save aligner
align {_PAIRS} --output out --load aligner
align --links links out --output both
aer links out
show-alignment {_ALIGNED}
extract-phrases {_ALIGNED} --lm lm --output phrases --smoothing kneser-ney
extract-phrases {_ALIGNED} --lm lm.arpa --output plain --memory 16K --max-entries 2000
extract-phrases {_ALIGNED} --lm lm --output rules --hierarchical --ntt-features
extract-phrases {_ALIGNED} --lm lm --output itg --itg --ntt-features
extract-phrases {_ALIGNED} --lm lm --output parsed --itg --parses train.trees
filter --config phrases/moses.ini -i dev.it --output filtered
filter --config rules/moses.ini -i dev.it --output filtered-rules
combine-tables -f phrases/moses.ini -f plain/moses.ini -o union
combine-tables -f phrases/moses.ini -f plain/moses.ini -o mixed --method interpolate
compile --config phrases/moses.ini --output compiled
compile --config phrases/moses.ini --output speech --input lattice
compile --config rules/moses.ini --output compiled-rules
compile --config itg/moses.ini --output compiled-itg
decode -f parsed/moses.ini -i dev.it -input-parses dev.trees
decode -f itg/moses.ini -i dev.it {_LISTS}
decode -f compiled-itg/moses.ini -i dev.it {_LISTS}
decode -f rules/moses.ini -i dev.it {_LISTS}
decode -f compiled-rules/moses.ini -i dev.xml -xml-input exclusive {_LISTS}
decode -f plain/moses.ini -i dev.xml -xml-input inclusive {_LISTS}
lattice convert dev.heard --prune 5 -o dev.plf
lattice convert dev.plf --lang it --confidences -o out
lattice posteriors dev.plf
lattice confusion dev.plf -o dev.confusion
lattice best dev.plf
lattice best dev.slf
lattice best dev.confusion --consensus
lattice oracle dev.plf --reference dev.it
lattice draw dev.plf
decode -f speech/moses.ini -i dev.plf {_LISTS}
decode -f speech/moses.ini -i dev.confusion -inputtype 1
train-mixture -f compiled/moses.ini {_PAIRS} --groups groups -o mixture
decode -f mixture/moses.ini -i dev.it {_LISTS}
decode -f compiled/moses.ini -i dev.it {_LISTS}
tune-mert --config compiled/moses.ini {_DEV} --iterations 2 --restarts 1 --output out
tune-mert --config compiled/moses.ini {_DEV} --iterations 2 --optimizer mira --output out
import --config compiled/moses.ini --source-lang it --target-lang en --output system
translate --system system -i dev.it
translate --system system -i dev.srt
rerank folds {_ALIGNED} --folds 2 --output folds
rerank pos-lms {_PAIRS} --order 3 --output pos
{_RERANK} bayes --samples 10
rerank apply --nbest nbest --source dev.it --model reranker
{_RERANK} rankboost --rounds 3 --pos-lms pos
rerank apply --nbest nbest --source dev.it --model reranker
{_RERANK} linear --lm lm --aligner ibm1 --add ibm1 --add posteriors --add length-ratio
rerank apply --nbest nbest --source dev.it --model reranker --as-lists
rerank joint-model {_ALIGNED} --epochs 0.1 --output joint
{_RERANK} linear --joint-model joint --aligner aligner
rerank apply --nbest nbest --source dev.it --model reranker
{_RERANK} svm --aligner ibm1 --docid dev.docid
rerank apply --nbest nbest --source dev.it --model reranker --docid dev.docid
{_RERANK} svm --aligner ibm1
second-pass --system system --rerank reranker --output reranked
translate --system reranked -i dev.it
consensus --nbest nbest --nbest nbest --tune-on dev.en
consensus --nbest nbest --method mbr
wsd-train {_ALIGNED} --config compiled/moses.ini --model senses --output senses/moses.ini
decode -f senses/moses.ini -i dev.it {_LISTS}
wsd-train markup --model senses -i dev.it
wsd-train explain --model senses -i dev.it
ner-tag train --data names.iob2 --model names
ner-tag markup --model names -i dev.it
select-data --pool train.it train.en --in-domain dev.it dev.en --size 9 -o chosen
select-data --pool train.it train.en --in-domain dev.it dev.en --size 9 -o chosen \
  --method infrequent --test dev.it
select-data --pool train.it train.en --in-domain dev.it dev.en --size 9 -o chosen \
  --method probabilistic
decode -f compiled/moses.ini -i dev.it -o out
score --hypothesis dev.it --reference dev.en
choose dev.it out --reference dev.en
report --hypothesis dev.it --hypothesis dev.en --reference dev.en --source dev.it -o out
resegment --hypothesis dev.it --reference dev.en
"""


def take_tour() -> Path:
    """Run the tour in a temporary folder, and return the folder that then holds the kernels."""
    commands = list(map(shlex.split, _TOUR.strip().splitlines()))
    compileall.compile_dir(Path(__file__).parents[1], quiet=2)
    with contextlib.ExitStack() as stack:
        logging.disable()
        stack.callback(logging.disable, logging.NOTSET)
        if (cache := writable_folder()) is None:
            raise UserError("there is nowhere to keep kernels; name a folder in IWSLTMT_CACHE")
        stack.enter_context(contextlib.chdir(stack.enter_context(tempfile.TemporaryDirectory())))
        advance = stack.enter_context(progress("compiling", len(commands), "commands"))
        nowhere = stack.enter_context(Path(os.devnull).open("w", encoding="utf-8"))
        stack.enter_context(contextlib.redirect_stdout(nowhere))
        stack.enter_context(contextlib.redirect_stderr(nowhere))
        _write_corpus()
        for arguments in commands:
            invoke("iwsltmt", arguments)
            advance(1)
    return cache


def _write_corpus() -> None:
    """Write sentences whose words have several translations, and sometimes change places."""
    chance = random.Random(0)
    for stem, size in ("train", _TRAINING), ("dev", _DEVELOPMENT):
        source, target = [], []
        for _ in range(size):
            words = chance.sample("abcdefghijklmnopqrst", 6)
            source.append([f"{word}o" for word in words])
            if words[0] > words[1]:
                words[:2] = words[1], words[0]
            target.append([word + chance.choice("eeey") for word in words])
        write_lines(f"{stem}.it", map(" ".join, source))
        write_lines(f"{stem}.en", map(" ".join, target))
        write_lines(f"{stem}.docid", (str(number // 4) for number in range(size)))
        write_lines(f"{stem}.trees", (f"(S (X {') (X '.join(words)}))" for words in source))
    _write_other_forms(source)


def _write_other_forms(sentences: list[list[str]]) -> None:
    lines = list(map(" ".join, sentences))
    write_lines("dev.xml", (f'<n translation="ae">xo</n> <zone> {x} </zone>' for x in lines))
    write_lines("dev.srt", ["1", "00:00:01,000 --> 00:00:02,000", lines[0]])
    write_lines("dev.slf", ["VERSION=1.0", "N=2 L=1", "I=0", "I=1", "J=0 S=0 E=1 W=ao a=-1"])
    heard = (f"{n} ||| {x[cut:]} ||| -{cut}" for n, x in enumerate(lines) for cut in (1, 3))
    write_lines("dev.heard", heard)
    tagged = (f"{words[0]} O\nRoma B-LOC\n{words[1]} O\n" for words in sentences)
    write_lines("names.iob2", tagged)
