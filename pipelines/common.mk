# What every pipeline shares.
#
# Every target runs each time. A stage compares fingerprints of its inputs' content and does only what
# has changed, which is finer and safer than file dates. Downloads run side by side under `make -j`;
# stages that write take turns on the workspace's lock.

# The program, the workspace, and the options of every command.
LITLABEL ?= litlabel
WORKSPACE ?= litlabel-workspace
THREADS ?=
MODEL ?=
DEVICE ?=
# With SLURM=N, the long stages run as job arrays of N tasks. SBATCH_OPTIONS holds more options for sbatch.
SLURM ?=
SBATCH_OPTIONS ?=

# A value as one word of the shell, whatever it holds.
quote = '$(subst ','\'',$1)'

# `--flag value`, or nothing if the value is empty.
option = $(if $2,$1 $(call quote,$2))

# Paths as words of the shell: one path, which may hold spaces, or several paths and patterns.
paths = $(if $(shell test -e $(call quote,$1) && echo one),$(call quote,$1),$(foreach \
	pattern,$1,$(foreach path,$(or $(sort $(wildcard $(pattern))),$(pattern)),$(call quote,$(path)))))

litlabel = $(call quote,$(LITLABEL)) -w $(call quote,$(WORKSPACE)) --wait $(call option,--threads,$(THREADS))
device = $(call option,--device,$(DEVICE))
model = $(call option,--model,$(MODEL)) $(device)

# The same for a command that has shards.
sharded = $(if $(SLURM),LITLABEL_LOGS=$(call quote,$(WORKSPACE)/logs) \
	SBATCH_OPTIONS=$(call quote,$(if $(THREADS),--cpus-per-task=$(THREADS)) $(SBATCH_OPTIONS)) \
	sh $(call quote,$(here)array.sh) $(call quote,$(SLURM)) )$(litlabel)

# $(call fetch_into,FETCH ARGUMENTS,IMPORT COMMAND): the list of files lies where a cluster's nodes can read it.
fetch_into = mkdir -p $(call quote,$(WORKSPACE)) && list=$$(mktemp $(call quote,$(WORKSPACE)/files.XXXXXX)) \
	&& trap 'rm -f "$$list"' EXIT && $(litlabel) fetch $1 >"$$list" && $2 --files-from "$$list"

.DELETE_ON_ERROR:
.SUFFIXES:
