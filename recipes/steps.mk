# The steps from raw text to a tested system. They run inside WORK. The user's files are linked in
# inputs/, and settings/NAME is rewritten whenever the variable or set of inputs NAME changes.

SEED = 0
COMMA = ,
WITH_THREADS = $(if $(THREADS),--threads $(THREADS))
INTO_TARGET = > $@.partial && mv $@.partial $@
LANGUAGES = settings/SRC settings/TGT
references = $(sort $(notdir $(wildcard inputs/$1.$(TGT) inputs/$1.$(TGT).*)))

# The report comes after all that any recipe adds to `all`, so it is made here, when it is stale.
# TUNING names the tuned inis whose curves it shows, if they are not just tuned.ini.
TUNING ?=
REPORT = iwsltmt report --work . $(addprefix --tuning ,$(TUNING)) $(WITH_THREADS)
NEWER_THAN_REPORT = $(shell test -e report.html || echo all; \
  find $^ $(TUNING) choices.tsv variants -type f -newer report.html 2> /dev/null)

.PHONY: all
all: test.scores variants/baseline.out
	$(if $(NEWER_THAN_REPORT),$(REPORT))
	@cat test.scores
report.html: all ;

include speech.mk text.mk models.mk

# Tuning, the finished system, and its test.

DEV_REFERENCES = $(addprefix tokens/,$(call references,dev))

TUNE_ON_DEV = iwsltmt tune-mert --config $< --source $(DEV_SOURCE) \
  $(addprefix --reference ,$(DEV_REFERENCES)) \
  --optimizer $(OPTIMIZER) --seed $(SEED) --output $@ $(WITH_THREADS)

tuned.ini: compiled/moses.ini $(DEV_SOURCE) $(DEV_REFERENCES) settings/OPTIMIZER settings/SEED
	$(TUNE_ON_DEV)

# A recipe that builds system/ on top of this one names another folder as its FIRST_PASS.
FIRST_PASS ?= system
IMPORT = iwsltmt import --config $< --source-lang $(SRC) --target-lang $(TGT) \
  --scheme-model model/source-scheme $(addprefix --target-scheme-model ,$(TARGET_MODEL)) \
  $(MARKING) $(call stripping,source) $(HEARING) --recase-model model/recaser --output $(@D)
TRANSLATE = iwsltmt translate --system $(<D) --format $(if $(LATTICES),plf,text) \
  -i $(TEST_SOURCE) -o $@ $(WITH_THREADS)
COPY = mkdir -p $(@D) && cat $< $(INTO_TARGET)

# $(call sub_run,RECIPE) starts a run with this one's variables, which later arguments override. That
# run knows for itself what is out of date, so the rule that starts it depends on `always`.
PASSED_ON = SRC TGT SCHEME TARGET_SCHEME PLACEHOLDERS STRIP APPROXIMATE ALIGNER DECODER INPUT PRUNE \
  ORDER OPTIMIZER SEED THREADS
sub_run = iwsltmt recipe $1 -s DATA=inputs $(foreach name,$(PASSED_ON),'$(name)=$($(name))') \
  $(foreach name,LM ALIGNMENT TREEBANK,$(name)=$(wildcard inputs/$(name)))
.PHONY: always

$(FIRST_PASS)/system.yaml: tuned.ini model/recaser
	$(IMPORT)

test.out: system/system.yaml settings/test
	$(TRANSLATE) --derivations test.derivations

ifeq ($(FIRST_PASS),system)
variants/baseline.out: test.out
	$(COPY)
else
variants/baseline.out: $(FIRST_PASS)/system.yaml settings/test
	$(TRANSLATE)
endif

test.scores: test.out
	iwsltmt score --hypothesis $< $(addprefix --reference inputs/,$(call references,test)) \
	  --lang $(TGT) --lowercase $(INTO_TARGET)
