# HKUST's system for IWSLT 2006: a phrase-based baseline, then word senses, and then names if
# NER_DATA is given. `make help` lists the variables.

ALIGNER = ibm4
ORDER = 3
OPTIMIZER = mira
SMOOTHING = kneser-ney
SYMMETRIZE = intersect
SCHEME = $(if $(filter ar ara ar-% ar_%,$(SRC)),amira)
FIRST_PASS = baseline/system
TUNING = tuned.ini senses/tuned.ini

include ../recipe.mk

ifdef IN_WORK

given = $(wildcard inputs/$1)
ifneq ($(LATTICES)$(filter-out phrase,$(DECODER)),)
$(error hkust2006 is phrase-based and reads sentences; give INPUT=text or INPUT=speech, and no DECODER)
endif
ifneq ($(if $(call given,NER_DATA),,$(call given,NAMES)$(call given,TRANSLIT)),)
$(error NAMES and TRANSLIT translate the names that are found; give NER_DATA too)
endif

all: variants/senses.out $(if $(call given,NER_DATA),variants/names.out)

# Word senses start from the baseline's weights, and are tuned again.

TAGGER = $(if $(call given,TREEBANK),senses/tagger)
senses/tagger: settings/TREEBANK
	iwsltmt tag train --treebank inputs/TREEBANK --model $@ $(WITH_THREADS)

senses/senses: $(PAIRS).$(SRC) $(PAIRS).$(TGT) $(or $(call given,ALIGNMENT),$(word 1,$(TABLES))/links) \
  tuned.ini $(TAGGER) settings/TREEBANK
	iwsltmt wsd-train --source $< --target $(word 2,$^) --alignment $(word 3,$^) --config tuned.ini \
	  $(addprefix --tagger ,$(TAGGER)) --model senses --output senses/moses.ini $(WITH_THREADS)

senses/tuned.ini: senses/senses
	iwsltmt tune-mert --config senses/moses.ini --source $(DEV_SOURCE) \
	  $(addprefix --reference ,$(DEV_REFERENCES)) --optimizer $(OPTIMIZER) --seed $(SEED) \
	  --output $@ $(WITH_THREADS)

senses/system/system.yaml: senses/tuned.ini model/recaser
	$(IMPORT)

# Names add options and no weights, so they need no tuning.

AS_SOURCE = --lang $(SRC) --lowercase --scheme-model model/source-scheme $(WITH_THREADS)
names/model/recognizer: model/source-scheme tokens/train.$(SRC) \
  settings/NER_DATA settings/NAMES settings/TRANSLIT
	rm -rf names/model
	$(if $(call given,TRANSLIT),iwsltmt ner-tag train-translit --pairs inputs/TRANSLIT \
	  --into $(if $(filter en eng,$(SRC)),other,latin) --model $(@D) $(AS_SOURCE))
	iwsltmt ner-tag train --data inputs/NER_DATA $(addprefix --names ,$(call given,NAMES)) \
	  --text tokens/train.$(SRC) --model $(@D) $(AS_SOURCE)

NAME_MODEL = $(if $(call given,NER_DATA),names/model)
names/system/system.yaml: tuned.ini model/recaser names/model/recognizer
	$(IMPORT) --names $(NAME_MODEL)

system/system.yaml: senses/tuned.ini model/recaser $(NAME_MODEL:=/recognizer) settings/NER_DATA
	$(IMPORT) $(addprefix --names ,$(NAME_MODEL))

variants/senses.out variants/names.out: variants/%.out: %/system/system.yaml settings/test
	$(TRANSLATE)

endif
