# What DECODER asks of `extract-phrases`. A recipe may set the first three variables itself.

# Tables of this size take about 2 GB when compiled. It takes some 4 million words to fill them.
PHRASE_OPTIONS ?= --max-entries 20000000
HIERO_OPTIONS ?= --min-gap 1 --pop-limit 200 --ntt-features
ITG_OPTIONS ?= --ntt-features

IS_HIERO = $(filter hiero,$(DECODER))
IS_ITG = $(filter itg,$(DECODER))
PARSER = $(and $(IS_ITG),$(wildcard inputs/TREEBANK),model/source-parser)
PARSES = $(if $(PARSER),$(PAIRS).conllu)
GRAMMAR = $(if $(IS_HIERO),--hierarchical $(HIERO_OPTIONS),$(PHRASE_OPTIONS)) \
  $(if $(IS_ITG),--itg $(ITG_OPTIONS)) \
  $(addprefix --parser ,$(PARSER)) $(addprefix --parses ,$(PARSES))

model/source-parser: settings/TREEBANK settings/SRC
	iwsltmt tag train --treebank inputs/TREEBANK --lang $(SRC) --model $@ $(WITH_THREADS)

tokens/%.conllu: tokens/%.$(SRC) model/source-parser
	iwsltmt tag apply --model $(word 2,$^) --format conllu -i $< -o $@ $(WITH_THREADS)

# Rule tables are not combined. Several aligners give one table, from a copy of the corpus for each.
ifneq ($(and $(IS_HIERO),$(SEVERAL)),)
TABLES = model
PAIRS = tokens/repeated

tokens/repeated.%: tokens/clean.% settings/ALIGNER
	cat $(foreach aligner,$(ALIGNERS),$<) $(INTO_TARGET)

model/links: $(ALIGNED:=/links) settings/ALIGNER
	cat $(ALIGNED:=/links) $(INTO_TARGET)
endif
