# Raw text to tokens. Models see lower case; the recaser brings the target's case back.

PREPARE = iwsltmt prepare --lowercase --no-reversible $(MARKING) $(WITH_THREADS)
MARKING = $(addprefix --placeholders ,$(filter-out no,$(PLACEHOLDERS)))
stripping = $(if $(filter $1 both,$(STRIP)),--strip-punctuation)
# A stem with both sides gets placeholders only for the values that both have.
beside = $(if $(and $(MARKING),$(filter $1,$(STEM))),--parallel $3/$(STEM).$2 --parallel-lang $2)
STEM = $(firstword $(subst ., ,$(@F)))
MARKUP = settings/PLACEHOLDERS settings/STRIP

model/source-scheme: $(call source_text,train) settings/SCHEME $(LANGUAGES)
	iwsltmt train-scheme --lang $(SRC) --lowercase $(addprefix --scheme ,$(SCHEME)) \
	  -i $(SOURCE_TEXT)/train.$(SRC) -o $@ $(WITH_THREADS)

TARGET_MODEL = $(if $(TARGET_SCHEME),model/target-scheme)
model/target-scheme: settings/train settings/TARGET_SCHEME $(LANGUAGES)
	iwsltmt train-scheme --lang $(TGT) --lowercase --target --scheme $(TARGET_SCHEME) \
	  -i inputs/train.$(TGT) -o $@ $(WITH_THREADS)

.SECONDEXPANSION:
SOURCE_TOKENS = tokens/train.$(SRC) tokens/dev.$(SRC)
$(SOURCE_TOKENS): tokens/%.$(SRC): model/source-scheme $(call source_text,%) $(MARKUP)
	$(PREPARE) --lang $(SRC) --scheme-model $< $(call stripping,source) \
	  $(call beside,train,$(TGT),inputs) -i $(SOURCE_TEXT)/$(@F) -o $@

MONO = $(notdir $(wildcard inputs/mono.$(TGT)))
TARGET_TOKENS = $(addprefix tokens/,train.$(TGT) $(MONO) $(call references,dev))
$(TARGET_TOKENS): tokens/%: settings/$$(firstword $$(subst ., ,$$*)) $(LANGUAGES) \
  $(TARGET_MODEL) settings/TARGET_SCHEME $(MARKUP) \
  $(if $(MARKING),$(call source_text,train) $(call source_text,dev))
	$(PREPARE) --lang $(TGT) $(addprefix --scheme-model ,$(TARGET_MODEL)) $(call stripping) \
	  $(call beside,train dev,$(SRC),$(SOURCE_TEXT)) -i inputs/$(@F) -o $@

model/recaser: settings/train $(LANGUAGES)
	iwsltmt train-recaser --lang $(TGT) -i inputs/train.$(TGT) -o $@ $(WITH_THREADS)

%/clean.$(SRC) %/clean.$(TGT): %/train.$(SRC) %/train.$(TGT)
	iwsltmt clean --source $< --target $(word 2,$^) \
	  --output-source $*/clean.$(SRC) --output-target $*/clean.$(TGT) $(WITH_THREADS)
