# UPV's system for IWSLT 2010's dialogues: the median string of the 20 best translations of a
# phrase-based system and of an ITG. Given lattices, a system for confusion networks leads the two.

INPUT = $(if $(wildcard inputs/test.plf),confusion)
ORDER = 5
OPTIMIZER = mira
SMOOTHING = kneser-ney
SYMMETRIZE = grow-diag-final-and
FIRST_PASS = first-pass

include ../recipe.mk
ifdef IN_WORK

NBEST = 20
PRIMARY = median
VARIANTS = set-median mbr
OTHERS = $(if $(LATTICES),phrase) itg
TUNING = $(OTHERS:=/tuned.ini) tuned.ini
parts = $(OTHERS:=/tuned.ini) second/$1.consensus
include second-pass.mk

# Each other system is a run of the baseline recipe.
$(OTHERS:=/tuned.ini): %/tuned.ini: always
	+@$(call sub_run,baseline) WORK=$* DECODER=$* INPUT=$(if $(IS_SPOKEN),speech,text) test.out

all: $(OTHERS:%=variants/%.out)
$(OTHERS:=/test.out): %/test.out: %/tuned.ini ;
$(OTHERS:%=variants/%.out): variants/%.out: %/test.out
	$(COPY)

$(OTHERS:%=second/%.nbest): second/%.nbest: %/tuned.ini $(DEV_TEXT)
	$(LIST) -i $(DEV_TEXT)

$(patsubst %,second/%.consensus,$(PRIMARY) $(VARIANTS)): second/%.consensus: \
  $(patsubst %,second/%.nbest,dev $(OTHERS))
	iwsltmt consensus $(addprefix --nbest ,$^) --method $* --size $(NBEST) \
	  $(addprefix --tune-on ,$(DEV_REFERENCES)) --save $@ --output /dev/null $(WITH_THREADS)

# The same consensus, once dev has joined the training text of the first pass, which keeps its
# weights.
all: $(if $(CAN_RETRAIN),variants/with-dev.out)

with-dev/first-pass/system.yaml: with-dev/tuned.ini model/recaser
	$(IMPORT)

contrasts/with-dev/system.yaml: with-dev/first-pass/system.yaml $(call parts,$(PRIMARY))
	$(SECOND_PASS) --no-copy

endif
