# FBK's system for IWSLT 2009's dialogues: a language model for each of GROUPS clusters of dialogues,
# mixed with the general one by two-step weights. Once it is tuned, dev joins the training text.

GROUPS = 6
ORDER = 5
OPTIMIZER = mira
SMOOTHING = kneser-ney
SYMMETRIZE = grow-diag-final-and
FIRST_PASS = first-pass
TUNING = tuned.ini mixture/tuned.ini

include ../recipe.mk
ifdef IN_WORK

include retraining.mk

# $(call mix,STEM,DOCIDS) gives a rule's first prerequisite a mixture from the text at STEM. Without
# train.docid, each line is a dialogue.
define mix
iwsltmt cluster-documents --source $1.$(SRC) --target $1.$(TGT) --groups $(GROUPS) --seed $(SEED) \
  $(if $(wildcard inputs/train.docid),$(addprefix --docid ,$2)) --output $(@D)/groups
iwsltmt train-mixture --config $< --source $1.$(SRC) --target $1.$(TGT) --groups $(@D)/groups \
  --output $(@D)
endef

mixture/moses.ini: tuned.ini settings/train settings/GROUPS
	$(call mix,tokens/train,inputs/train.docid)

mixture/tuned.ini: mixture/moses.ini
	$(TUNE_ON_DEV)

# The same with dev. A model that cannot be trained again goes without.

with-dev/text.%: tokens/train.% tokens/dev.%
	mkdir -p $(@D) && cat $^ $(INTO_TARGET)

DEV_DOCID = $(or $(wildcard inputs/dev.docid),with-dev/dev.docid)
with-dev/dev.docid: tokens/dev.$(TGT)
	mkdir -p $(@D) && sed -n = $< $(INTO_TARGET)

with-dev/mixture/moses.ini: with-dev/moses.ini with-dev/text.$(SRC) with-dev/text.$(TGT) \
  $(DEV_DOCID) settings/GROUPS
	$(call mix,with-dev/text,inputs/train.docid $(DEV_DOCID))

with-dev/mixture/tuned.ini: with-dev/mixture/moses.ini mixture/tuned.ini
	$(REWEIGH)

FINAL = $(if $(CAN_RETRAIN),with-dev/)

system/system.yaml: $(FINAL)mixture/tuned.ini model/recaser
	$(IMPORT)

# The variants. The other kinds of mixture weights keep the features' weights.

VARIANTS = one-lm set sentence

contrasts/one-lm/system.yaml: $(FINAL)tuned.ini model/recaser
	$(IMPORT)

mixture/set.ini mixture/sentence.ini: mixture/%.ini: $(FINAL)mixture/tuned.ini
	sed 's/weights=two-step/weights=$*/' $< $(INTO_TARGET)

contrasts/set/system.yaml contrasts/sentence/system.yaml: contrasts/%/system.yaml: mixture/%.ini \
  model/recaser
	$(IMPORT)

all: $(VARIANTS:%=variants/%.out)
$(VARIANTS:%=variants/%.out): variants/%.out: contrasts/%/system.yaml settings/test
	$(TRANSLATE)

endif
