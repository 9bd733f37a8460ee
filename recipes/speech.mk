# The source as a recogniser gives it. Unless INPUT is text, the model learns from a source side with
# no case, punctuation or digits, and a target side that has them all.

PRUNE = 5
IS_SPOKEN = $(filter speech lattice confusion,$(INPUT))
LATTICES = $(filter lattice confusion,$(INPUT))

SOURCE_TEXT = $(if $(IS_SPOKEN),spoken,inputs)
# $(call source_text,STEM): what a rule that reads $(SOURCE_TEXT)/STEM.$(SRC) depends on.
source_text = settings/$1 settings/INPUT $(if $(IS_SPOKEN),spoken/$1.$(SRC))

spoken/train.$(SRC) spoken/dev.$(SRC): spoken/%.$(SRC): settings/% $(LANGUAGES)
	iwsltmt spoken --lang $(SRC) -i inputs/$(@F) -o $@ $(WITH_THREADS)

DEV_SOURCE = tokens/dev.$(or $(LATTICES),$(SRC))
TEST_SOURCE = inputs/test.$(if $(LATTICES),plf,$(SRC))
HEARING = $(if $(IS_SPOKEN),--spoken) $(if $(LATTICES),--prune $(PRUNE)) \
  $(if $(filter lattice,$(INPUT)),--confidences)

tokens/dev.lattice tokens/dev.confusion: tokens/dev.%: model/source-scheme settings/dev settings/PRUNE
	iwsltmt lattice $(subst lattice,convert,$*) --lang $(SRC) --lowercase --scheme-model $< \
	  $(HEARING) -i inputs/dev.plf -o $@
