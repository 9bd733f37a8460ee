# How commands are run. Make's shell times each of them for the report, and with CLUSTER=slurm makes
# it a job, so no rule knows of either. A rule may have a MEMORY or SHARDS of its own.

# A site may have its own name as CLUSTER in the environment.
override CLUSTER := $(filter slurm,$(CLUSTER))
THREADS ?= $(if $(CLUSTER),1)

export IWSLTMT_RUN := $(shell echo "$$(date +%s).$$$$")
export IWSLTMT_STEP = $(patsubst all,report.html,$@)
export IWSLTMT_CLUSTER = $(CLUSTER)
export IWSLTMT_MEMORY = $(MEMORY)
export IWSLTMT_SHARDS = $(SHARDS)
SHELL = settings/bin/step
