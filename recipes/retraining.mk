# Training a model again on other text, which keeps the weights that were tuned.

# $(call retrain,TEXT) are the commands for FOLDER/moses.ini: a table from FOLDER's source, target
# and links, and a language model from TEXT. $(REWEIGH) gives the first prerequisite the weights
# of the second.
CAN_RETRAIN = $(if $(SEVERAL)$(PARSER),,yes)
REWEIGH = (sed '/^\[weight\]/,$$d' $< && sed -n '/^\[weight\]/,$$p' $(word 2,$^)) $(INTO_TARGET)
define retrain
$(if $(wildcard inputs/LM),,cat $1 $(addprefix tokens/,$(MONO)) | \
  iwsltmt train-lm -o $(ORDER) --binary $(@D)/lm.probing $(WITH_THREADS))
$(EXTRACT) --source $(@D)/source --target $(@D)/target --alignment $(@D)/links \
  --lm $(or $(wildcard inputs/LM),$(@D)/lm.probing) $(strip $(GRAMMAR)) --output $(@D)/model
$(COMPILE) --config $(@D)/model/moses.ini --output $(@D)
rm -rf $(@D)/model $(@D)/lm.probing
endef

# With dev. The table learns from all the references, and the language model from the first.

with-dev/links: tokens/clean.$(SRC) tokens/clean.$(TGT) tokens/dev.$(SRC) $(DEV_REFERENCES) \
  settings/ALIGNER
	mkdir -p $(@D)
	cat $< $(foreach reference,$(DEV_REFERENCES),tokens/dev.$(SRC)) > $(@D)/all.source
	cat tokens/clean.$(TGT) $(DEV_REFERENCES) > $(@D)/all.target
	iwsltmt clean --source $(@D)/all.source --target $(@D)/all.target \
	  --output-source $(@D)/source --output-target $(@D)/target
	iwsltmt align --source $(@D)/source --target $(@D)/target --symmetrize $(SYMMETRIZE) \
	  $(addprefix --model ,$(ALIGNERS)) --output $@ $(WITH_THREADS)

with-dev/moses.ini: with-dev/links compiled/moses.ini
	$(call retrain,tokens/train.$(TGT) tokens/dev.$(TGT))

with-dev/tuned.ini: with-dev/moses.ini tuned.ini
	$(REWEIGH)
