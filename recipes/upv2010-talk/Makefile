# UPV's system for IWSLT 2010's talks: in-domain pairs, SIZE more from POOL by probabilistic
# selection, and those that recover infrequent n-grams; then MERT and Bayesian adaptation.

SIZE = 10%
ORDER = 5
OPTIMIZER = mert
SMOOTHING = kneser-ney
SYMMETRIZE = grow-diag-final-and
FIRST_PASS = first-pass

include ../recipe.mk
ifdef IN_WORK

# With a pool, each system but the baseline is a run of this recipe without one, in runs/. The run
# nK-tT has K of the paper's 500 parts of SIZE, and infrequent n-grams with the threshold T.
ifneq ($(wildcard inputs/pool.$(SRC)),)
ifneq ($(LATTICES)$(wildcard inputs/ALIGNMENT),)
$(error POOL is selected for sentences and aligned anew; give no ALIGNMENT, and INPUT=text or speech)
endif
SELECTED = n10 n50 n100 n200 n500
RECOVERED = n50-t1 n50-t10 n100-t1 n100-t10 n500-t10
FINAL = runs/n500-t10/
FIRST_PASS = $(FINAL)first-pass
TUNING = $(FINAL)tuned.ini
endif
RUNS = $(SELECTED) $(RECOVERED)

parts = $(FINAL)second/bayes.reranker
include second-pass.mk

second/bayes.reranker: second/dev.nbest $(DEV_TEXT)
	$(RERANK_TRAIN) $(ON_DEV) --method bayes

all: $(if $(wildcard inputs/test.srt),test.out.srt) $(if $(wildcard inputs/test.vtt),test.out.vtt)
test.out.srt test.out.vtt: test.out.%: system/system.yaml settings/subtitles
	iwsltmt translate --system system -i inputs/test.$* -o $@ $(WITH_THREADS)

# Selection. A pair of over 60 raw words may have more tokens than training takes.

sides = $1.$(SRC) $1.$(TGT)
SELECT = iwsltmt select-data --pool $(call sides,inputs/pool) --in-domain $(call sides,inputs/train) \
  --max-length 60 --output $(basename $@) $(WITH_THREADS)

chosen/probabilistic.scores: settings/POOL settings/SIZE settings/train $(LANGUAGES)
	$(SELECT) --method probabilistic --size $(SIZE)

$(SELECTED:%=chosen/%.scores): chosen/n%.scores: chosen/probabilistic.scores
	for end in $(SRC) $(TGT) scores; do \
	  head -n $$((($$(wc -l < $<) * $* + 499) / 500)) $(basename $<).$$end > $@.partial && \
	  mv $@.partial chosen/n$*.$$end || exit; done

# $(call on_top_of,nK-tT) is chosen/nK.
on_top_of = chosen/$(firstword $(subst -, ,$1))
$(RECOVERED:%=chosen/%.scores): chosen/%.scores: $$(call on_top_of,$$*).scores \
  settings/dev settings/test
	$(SELECT) --method infrequent --threshold $(lastword $(subst -t, ,$*)) \
	  --after $(call sides,$(call on_top_of,$*)) --dev inputs/dev.$(SRC) --test inputs/test.$(SRC)

# `clean` is here only to read the user's files, which may be compressed.
chosen/in-domain.$(TGT): settings/train $(LANGUAGES)
	iwsltmt clean --source inputs/train.$(SRC) --target inputs/train.$(TGT) --max-length 1000000 \
	  --max-ratio inf --output-source chosen/in-domain.$(SRC) --output-target $@

$(RUNS:%=data/%/train.$(TGT)): data/%/train.$(TGT): chosen/in-domain.$(TGT) chosen/%.scores
	mkdir -p $(@D)
	for end in $(SRC) $(TGT); do \
	  cat $(addsuffix .$$end,chosen/in-domain $(sort $(call on_top_of,$*) chosen/$*)) > $@.partial && \
	  mv $@.partial $(@D)/train.$$end || exit; done

# The runs, which have the user's other files as they are.

SHARED = dev.* test.* mono.*

$(RUNS:%=runs/%/test.out): runs/%/test.out: data/%/train.$(TGT) always
	@rm -f $(addprefix $(<D)/,$(SHARED))
	@ln -s $(addprefix ../../,$(wildcard $(addprefix inputs/,$(SHARED)))) $(<D)
	+@$(call sub_run,upv2010-talk) DATA=$(<D) WORK=$(@D) test.out variants/baseline.out

ifdef FINAL
$(FIRST_PASS)/system.yaml $(parts): $(FINAL)test.out ;
endif

all: $(RUNS:%=variants/%.out) $(patsubst %,variants/%-bayes.out,$(filter n50 n100 n50-% n100-%,$(RUNS)))
$(RUNS:%=runs/%/variants/baseline.out): runs/%/variants/baseline.out: runs/%/test.out ;
$(RUNS:%=variants/%.out): variants/%.out: runs/%/variants/baseline.out
	$(COPY)
$(RUNS:%=variants/%-bayes.out): variants/%-bayes.out: runs/%/test.out
	$(COPY)

endif
