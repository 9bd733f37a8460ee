# The best system that a corpus allows. Each step tunes some rivals of the system so far, and keeps
# one only if it gains on dev. A trial has its model, dev translation and lists in trials/, and a
# step has its winner's name and its record in choices/.

ORDER = 5
OPTIMIZER = mira
SMOOTHING = kneser-ney
SYMMETRIZE = grow-diag-final-and
FIRST_PASS = baseline

include ../recipe.mk
ifdef IN_WORK

ifneq ($(LATTICES)$(DECODER),)
$(error best reads sentences and chooses its decoder; give INPUT=text or INPUT=speech, and no DECODER)
endif

# Rules and senses would fill a laptop on a large corpus. A long sentence has far more rules a word.
include size.mk
size.mk: tokens/clean.$(TGT)
	awk '{words += NF; spans += NF * (NF < 25 ? NF : 25)} \
	  END {print "TOO_LARGE =", (spans > 8e6 ? "hiero" : ""), (words > 3e6 ? "senses" : "")}' \
	  $< $(INTO_TARGET)

is_in = $(filter $1 $(1:=-%) $(1:=_%),$(SRC))
full = $(if $(filter quick,$(EFFORT)),,$(filter-out $(TOO_LARGE),$1))
SCHEMES = $(if $(SCHEME)$(wildcard inputs/ALIGNMENT),,$(strip \
  $(if $(call is_in,zh zho chi cmn),$(call full,characters), \
  $(if $(call is_in,ja jpn),$(call full,unigram), \
  $(if $(call is_in,ar ara arb),$(call full,d3), \
  $(if $(call is_in,tr tur),$(call full,oflazer),whole $(call full,bpe)))))))
TWO_ALIGNERS = $(if $(ALIGNER)$(wildcard inputs/ALIGNMENT),,$(call full,two-aligners))
CHARTS = itg $(call full,hiero)
DECODERS = phrase $(CHARTS)
JOINT_OPTIONS = $(or $(call full,--epochs 6),--epochs 4 --direction target --direction target-backward)
NBEST = 30

winner = $(shell cat choices/$1)
# The folder of the run whose scheme won.
FRONT = $(patsubst baseline,.,$(call winner,scheme))
REFERENCES = $(addprefix --reference ,$(DEV_REFERENCES))
DEV = $(FRONT)/$(DEV_SOURCE)
CLEAN = --source $(FRONT)/tokens/clean.$(SRC) --target $(FRONT)/tokens/clean.$(TGT)
CORPUS = --source $(FRONT)/$(PAIRS).$(SRC) --target $(FRONT)/$(PAIRS).$(TGT) \
  --alignment $(or $(wildcard inputs/ALIGNMENT),joint/links)
TUNE = iwsltmt tune-mert --source $(DEV) $(REFERENCES) --optimizer $(OPTIMIZER) --seed $(SEED) \
  --output $@ $(WITH_THREADS) --config

# The steps. Each one's first prerequisite is the step before, whose winner its rivals have to beat.

STEPS = scheme tables classes senses decoder joint-model consensus
RUNS = $(SCHEMES:%=scheme-%) $(TWO_ALIGNERS)

choices/scheme: trials/baseline.out $(SCHEMES:%=trials/scheme-%.out)
choices/tables: choices/scheme $(TWO_ALIGNERS:%=trials/%.out)
choices/classes: choices/tables trials/class-lm.out
choices/senses: choices/classes $(patsubst %,trials/%.out,$(call full,senses))
choices/decoder: choices/senses $(DECODERS:%=trials/%.out)
choices/joint-model: choices/decoder $(DECODERS:%=trials/%-joint.out)
choices/consensus: choices/joint-model trials/consensus.out

# From the step `decoder` on, the phrase-based system that has won so far is called `phrase`.
SO_FAR = $(foreach step,$(filter-out choices/senses,$(filter choices/%,$^)),trials/$(call winner,$(notdir $(step))).out)
$(STEPS:%=choices/%): choices/%: $$(if $$(filter scheme,$$*),size.mk settings/EFFORT settings/SCHEME)
	iwsltmt choose $(SO_FAR) $(filter %.out,$^) $(REFERENCES) --step $* --record $@.tsv -o $@

all: choices.tsv
choices.tsv: choices/consensus
	(printf 'step\tcandidate\tdev BLEU\tgain\tkept\n' && cat $(STEPS:%=choices/%.tsv)) $(INTO_TARGET)

TUNING = $(patsubst %,trials/%.ini,baseline $(DECODERS))

# Other schemes and tables are runs of the baseline recipe.

scheme_of = SCHEME=$(patsubst baseline,$(SCHEME),$(1:scheme-%=%))

two-aligners/tuned.ini: choices/scheme
$(RUNS:=/tuned.ini): %/tuned.ini: always
	+@$(call sub_run,baseline) WORK=$* APPROXIMATE=$(filter no,$(APPROXIMATE)) tuned.ini \
	  $(if $(filter scheme-%,$*),$(call scheme_of,$*), \
	  $(call scheme_of,$(call winner,scheme)) ALIGNER=stem-hmm$(COMMA)ibm4)

trials/baseline.ini: tuned.ini
	$(COPY)
$(RUNS:%=trials/%.ini): trials/%.ini: %/tuned.ini
	$(COPY)

# Further features start from the weights so far.

model/classes: tokens/train.$(TGT)
	iwsltmt cluster-words -i $< -o $@ --classes 150

model/classes.probing: $(LM_TEXT) model/classes settings/mono
	iwsltmt train-lm -o 7 --text $< --classes model/classes --binary $@ $(WITH_THREADS)

CLASS_LM = printf '%s\n' '[weight]' 'ClassLM= 0.1' '[feature]' \
  'KENLM name=ClassLM path=model/classes.probing classes=model/classes'

trials/class-lm.ini: choices/tables model/classes.probing
	cat trials/$(call winner,tables).ini > model/classes.ini && $(CLASS_LM) >> model/classes.ini
	$(TUNE) model/classes.ini

trials/senses.ini: choices/classes joint/links
	iwsltmt wsd-train $(CORPUS) --config trials/$(call winner,classes).ini --model senses \
	  --output senses/moses.ini $(WITH_THREADS)
	$(TUNE) senses/moses.ini

trials/phrase.ini: choices/senses
	cat trials/$(call winner,senses).ini $(INTO_TARGET)

# The charts take over the scheme and the class model that won.

OPTIONS_itg = --itg $(ITG_OPTIONS) $(PHRASE_OPTIONS)
OPTIONS_hiero = --hierarchical $(HIERO_OPTIONS)
APPROXIMATES = $(findstring yes,$(shell cat $(FRONT)/settings/APPROXIMATE))

$(CHARTS:=/moses.ini): %/moses.ini: choices/classes joint/links
	$(EXTRACT) $(CORPUS) --lm $(LM_FILE) $(OPTIONS_$*) --output $*/text
	$(if $(filter class-lm,$(call winner,classes)),$(CLASS_LM) >> $*/text/moses.ini)
	iwsltmt compile --config $*/text/moses.ini --output $* \
	  $(if $(APPROXIMATES),--approximate $(FRONT)/model/source-scheme)
	rm -r $*/text

$(CHARTS:%=trials/%.ini): trials/%.ini: %/moses.ini
	$(TUNE) $< --nbest $(NBEST)

# Dev is translated by every trial. Those that go on to the second pass give lists too.

DECODE = iwsltmt decode -f $< -output-file $@ $(WITH_THREADS)

$(patsubst %,trials/%.out,baseline $(RUNS)): trials/%.out: trials/%.ini
	$(DECODE) -i $(patsubst baseline,.,$*)/$(DEV_SOURCE)
trials/class-lm.out trials/senses.out: trials/%.out: trials/%.ini
	$(DECODE) -i $(DEV)
$(DECODERS:%=trials/%.out): trials/%.out: trials/%.ini
	$(DECODE) -i $(DEV) -n-best-list trials/$*.nbest $(NBEST) distinct

# The second pass: each decoder's lists are reranked with the joint model, and then they vote.

joint/links: choices/scheme
	iwsltmt align $(CLEAN) $(addprefix --model ,$(firstword $(ALIGNERS))) \
	  --symmetrize grow-diag-final-and --save joint/aligner --output $@ $(WITH_THREADS)

joint/model: joint/links
	iwsltmt rerank joint-model $(CLEAN) --alignment $< $(JOINT_OPTIONS) --seed $(SEED) --output $@ \
	  $(WITH_THREADS)

$(DECODERS:%=joint/%.reranker): joint/%.reranker: trials/%.out joint/model
	iwsltmt rerank train --nbest trials/$*.nbest --source $(DEV) $(REFERENCES) --method linear \
	  --joint-model joint/model --aligner joint/aligner --seed $(SEED) --model $@ $(WITH_THREADS)

RERANK = iwsltmt rerank apply --nbest trials/$*.nbest --source $(DEV) --model $< $(WITH_THREADS)
$(DECODERS:%=trials/%-joint.out): trials/%-joint.out: joint/%.reranker
	$(RERANK) --as-lists -o trials/$*-joint.nbest
	$(RERANK) -o $@

trials/consensus.out: $(DECODERS:%=trials/%-joint.out)
	iwsltmt consensus $(patsubst %.out,--nbest %.nbest,$^) --method mbr --size 20 \
	  $(addprefix --tune-on ,$(DEV_REFERENCES)) --save joint/consensus --output $@ $(WITH_THREADS)

# The system is the last winner: a decoder, alone or reranked, or the consensus of all.

LAST = $(call winner,consensus)
LEADER = $(patsubst consensus,phrase,$(LAST:-joint=))
SECOND_PASS = $(if $(filter-out $(LEADER),$(LAST)),--rerank joint/$(LEADER).reranker) \
  $(if $(filter consensus,$(LAST)),--consensus joint/consensus \
  $(foreach chart,$(CHARTS),--reranked-config trials/$(chart).ini joint/$(chart).reranker))

first-pass.ini: choices/consensus
	cat trials/$(LEADER).ini $(INTO_TARGET)

first-pass/system.yaml: first-pass.ini model/recaser
	$(patsubst model/source-scheme,$(FRONT)/model/source-scheme,$(IMPORT))

system/system.yaml: first-pass/system.yaml
	rm -rf system system.partial
	$(if $(strip $(SECOND_PASS)),iwsltmt second-pass --system $(<D) $(SECOND_PASS) --nbest $(NBEST) \
	  --output $(@D),cp -R $(<D) system.partial && mv system.partial system)

endif
