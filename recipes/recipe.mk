# What every recipe includes. Its rules run inside WORK, which `iwsltmt recipe` first sets up;
# run from anywhere else, Make hands over to that command.

RULES := $(dir $(lastword $(MAKEFILE_LIST)))

ifdef IN_WORK

# `iwsltmt` is the copy that started this run, whether or not it is on the user's PATH.
export PATH := $(CURDIR)/settings/bin:$(PATH)
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-builtin-rules

include running.mk steps.mk

else

# Values pass through the environment, so the shell never reads them as code. Relative paths are
# meant from where `make -C` was typed.
GIVEN := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
$(foreach name,$(GIVEN),$(eval export GIVEN_$(name) := $$(value $(name))))
unexport $(GIVEN)
MAKEOVERRIDES =
export RECIPE := $(CURDIR)
export LAUNCHER := $(CURDIR)/$(RULES)../bin/iwsltmt
export CALLED_FROM := $(if $(filter 0,$(MAKELEVEL)),$(value PWD),$(CURDIR))

GOALS := $(or $(MAKECMDGOALS),all)
.PHONY: $(GOALS) hand-over
$(GOALS): hand-over
	@:
hand-over:
	+@cd "$${CALLED_FROM:-.}" && \
	exec "$$LAUNCHER" recipe "$$RECIPE" $(foreach name,$(GIVEN),"$(name)=$$GIVEN_$(name)") $(GOALS)

endif
