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

# A value as one word of the shell, whatever it holds.
quote = '$(subst ','\'',$1)'

# `--flag value`, or nothing if the value is empty.
option = $(if $2,$1 $(call quote,$2))

# Paths as words of the shell: one path, which may hold spaces, or several paths and patterns.
paths = $(if $(shell test -e $(call quote,$1) && echo one),$(call quote,$1),$(foreach \
	pattern,$1,$(foreach path,$(or $(sort $(wildcard $(pattern))),$(pattern)),$(call quote,$(path)))))

litlabel = $(call quote,$(LITLABEL)) -w $(call quote,$(WORKSPACE)) --wait $(call option,--threads,$(THREADS))
model = $(call option,--model,$(MODEL))

# $(call fetch_into,FETCH ARGUMENTS,IMPORT ARGUMENTS): unlike a plain pipe, it stops if the download fails.
fetch_into = files=$$($(litlabel) fetch $1) && printf '%s\n' "$$files" | $(litlabel) import $2 --files-from -

.DELETE_ON_ERROR:
.SUFFIXES:
