# What recipes with a second pass share. Each sets FIRST_PASS before recipe.mk, and before this file:
#   PRIMARY    the name of the second pass in system/
#   VARIANTS   those of its contrasts
#   parts      $(call parts,NAME): its .reranker files, further .ini files and .consensus file

NBEST ?= 100
LIST = iwsltmt decode -f $< -n-best-list $@ $(NBEST) distinct -output-file /dev/null $(WITH_THREADS)
# What a second pass takes for the source: with lattices, their best paths.
DEV_TEXT = $(if $(LATTICES),tokens/dev.best-path,$(DEV_SOURCE))

tokens/dev.best-path: $(DEV_SOURCE) settings/INPUT
	iwsltmt lattice best --format $(subst lattice,plf,$(LATTICES)) -i $< -o $@

second/dev.nbest: tuned.ini $(DEV_SOURCE)
	$(LIST) -i $(DEV_SOURCE)

# $(RERANK_TRAIN) learns from the lists that are a rule's first prerequisite.
RERANK_TRAIN = iwsltmt rerank train --nbest $< --seed $(SEED) --model $@ $(WITH_THREADS)
ON_DEV = --source $(DEV_TEXT) $(addprefix --reference ,$(DEV_REFERENCES))

SECOND_PASS = iwsltmt second-pass --system $(<D) --nbest $(NBEST) --output $(@D) \
  $(addprefix --rerank ,$(filter %.reranker,$^)) $(addprefix --config ,$(filter %.ini,$^)) \
  $(addprefix --consensus ,$(filter %.consensus,$^))

system/system.yaml: $(FIRST_PASS)/system.yaml $(call parts,$(PRIMARY))
	$(SECOND_PASS)

$(VARIANTS:%=contrasts/%/system.yaml): contrasts/%/system.yaml: $(FIRST_PASS)/system.yaml \
  $$(call parts,$$*)
	$(SECOND_PASS) --no-copy

all: $(VARIANTS:%=variants/%.out)
variants/%.out: contrasts/%/system.yaml settings/test
	$(TRANSLATE)

include retraining.mk
