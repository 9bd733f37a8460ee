# Tokens to models. The user's own links are for every training pair, and ours for the clean ones.

LM_FILE = $(or $(wildcard inputs/LM),model/lm.probing)
ALIGNERS = $(sort $(subst $(COMMA), ,$(ALIGNER)))
SEVERAL = $(word 2,$(ALIGNERS))
ALIGNED = $(if $(SEVERAL),$(addprefix model/,$(ALIGNERS)),model)
TABLES = $(ALIGNED)
PAIRS = $(if $(wildcard inputs/ALIGNMENT),tokens/train,tokens/clean)
EXTRACT = iwsltmt extract-phrases --smoothing $(SMOOTHING) $(WITH_THREADS)
COMPILE = iwsltmt compile $(addprefix --input ,$(filter lattice confusion,$(INPUT))) \
  $(if $(filter yes,$(APPROXIMATE)),--approximate model/source-scheme)

include grammars.mk

tokens/all.$(TGT): $(addprefix tokens/,train.$(TGT) $(MONO))
	cat $^ $(INTO_TARGET)

LM_TEXT = tokens/$(if $(MONO),all,train).$(TGT)
LM_OPTIONS ?=
model/lm.probing: $(LM_TEXT) settings/mono settings/ORDER
	iwsltmt train-lm -o $(ORDER) $(LM_OPTIONS) --text $< --binary $@ $(WITH_THREADS)

$(ALIGNED:=/links): %/links: tokens/clean.$(SRC) tokens/clean.$(TGT) settings/ALIGNER
	iwsltmt align --source $< --target $(word 2,$^) --symmetrize $(SYMMETRIZE) --output $@ \
	  $(addprefix --model ,$(if $(SEVERAL),$(*F),$(ALIGNERS))) $(WITH_THREADS)

$(TABLES:=/moses.ini): %/moses.ini: $(PAIRS).$(SRC) $(PAIRS).$(TGT) \
  $(or $(wildcard inputs/ALIGNMENT),%/links) $(LM_FILE) $(PARSES) \
  settings/LM settings/ALIGNMENT settings/DECODER settings/TREEBANK
	$(EXTRACT) --source $< --target $(word 2,$^) --alignment $(word 3,$^) \
	  --lm $(LM_FILE) $(strip $(GRAMMAR)) --output $*

ifneq ($(word 2,$(TABLES)),)
model/moses.ini: $(TABLES:=/moses.ini)
	iwsltmt combine-tables $(addprefix --config ,$^) --output model $(WITH_THREADS)
endif

# A recipe may name a MODEL_INI that it makes from model/moses.ini.
MODEL_INI ?= model/moses.ini
compiled/moses.ini: $(MODEL_INI) settings/APPROXIMATE settings/INPUT
	$(COMPILE) --config $< --output compiled
