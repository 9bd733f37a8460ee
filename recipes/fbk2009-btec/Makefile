# FBK's systems for IWSLT 2009's BTEC task: a segmented source, a modified shift-beta language model,
# and for Turkish a distortion limit of 10. Each variant changes one thing.

ORDER = 5
OPTIMIZER = mira
SMOOTHING = kneser-ney
SYMMETRIZE = grow-diag-final-and
LM_OPTIONS = --smoothing shift-beta
MODEL_INI = model/limited.ini

# As in the paper, lexical approximation is a variant, for the schemes that have it.
APPROXIMATED := $(if $(filter yes,$(APPROXIMATE)),approximation)
override APPROXIMATE = no

include ../recipe.mk
ifdef IN_WORK

IS_TURKISH = $(filter tr tur tr-% tr_%,$(SRC))
IS_ARABIC = $(filter ar ara arb ar-% ar_%,$(SRC))
with_limit = sed '/^\[distortion-limit\]/{n;s/.*/$1/;}' $< $(INTO_TARGET)

model/limited.ini: model/moses.ini
	$(call with_limit,$(if $(IS_TURKISH),10,6))

# Variants of the tuned model. Only the new feature of approximation needs tuning again.

VARIANTS = $(APPROXIMATED) $(if $(IS_HIERO)$(IS_ITG),,unlimited) drop-unknown \
  $(if $(wildcard inputs/LM),,kneser-ney)

model/unlimited.ini: tuned.ini
	$(call with_limit,-1)

model/drop-unknown.ini: tuned.ini
	(cat $< && printf '[drop-unknown]\ntrue\n') $(INTO_TARGET)

model/kneser-ney.probing: $(LM_TEXT) settings/mono settings/ORDER
	iwsltmt train-lm -o $(ORDER) --text $< --binary $@ $(WITH_THREADS)

model/kneser-ney.ini: tuned.ini model/kneser-ney.probing
	sed '/^KENLM/s/path=.*/path=kneser-ney.probing/' $< $(INTO_TARGET)

approximation/moses.ini: tuned.ini
	iwsltmt compile --config $< --approximate model/source-scheme --output $(@D)

model/approximation.ini: approximation/moses.ini
	$(TUNE_ON_DEV)

$(VARIANTS:%=contrasts/%/system.yaml): contrasts/%/system.yaml: model/%.ini model/recaser
	$(IMPORT)

$(VARIANTS:%=variants/%.out): variants/%.out: contrasts/%/system.yaml settings/test
	$(TRANSLATE)

# Other schemes are runs of this recipe.

SCHEMES = $(if $(wildcard inputs/ALIGNMENT),,$(if $(IS_TURKISH)$(IS_ARABIC),unsegmented) \
  $(if $(IS_ARABIC),artok))

$(SCHEMES:%=runs/%/test.out): runs/%/test.out: always
	+@$(call sub_run,fbk2009-btec) WORK=$(@D) SCHEME=$(subst unsegmented,none,$*) test.out

$(SCHEMES:%=variants/%.out): variants/%.out: runs/%/test.out
	$(COPY)

all: $(patsubst %,variants/%.out,$(VARIANTS) $(SCHEMES))

endif
