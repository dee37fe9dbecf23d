# The tables of Mylonas, Karlos and Tsoumakas (SETN 2020), with their figures beside ours.
#
#   make reproduce-setn                      downloads the authors' files
#   make reproduce-setn MODEL=biobert SETN=folder/with/their/files
#
# A run is named TOPIC/METHOD/VARIANT. Only the variant `oracle` sees a test label.

WORKSPACE ?= litlabel-setn
# This file's folder, which may hold spaces and quotes.
here := $(shell dirname '$(subst ','\'',$(strip $(MAKEFILE_LIST)))')/
include $(subst $() ,\ ,$(here))common.mk

SETN ?=
TOPICS ?= biomineralization chlorophyceae cytoglobin
# How ZSL's scores become weak labels. The paper takes 0.77, which it tuned on the test labels.
WEAK_THRESHOLD ?= mixture

tables := sets zero-shot thresholds weak seconds best
test_file = "$$folder/mesh_2019_$*_mixed.txt"

# $(call judge,METHOD,VARIANT,OPTIONS)
judge = $(sharded) classify --labels $* --corpus $*/test --method $1 --run "$*/$1/$2" $(model) $3 >&2 \
	&& $(litlabel) eval --run "$*/$1/$2" >/dev/null
trained = $(call judge,$1,$$ratio,--train "$*/$$ratio" --weak-threshold=$(call quote,$(WEAK_THRESHOLD)))

.PHONY: reproduce-setn

reproduce-setn: $(addprefix topic-,$(TOPICS))
	@for table in $(tables); do \
	  query=$(call quote,$(here))setn/$$table.sql; \
	  sed -n 's/^-- //p' "$$query" && $(litlabel) sql -- "$$(cat $(call quote,$(here))setn/results.sql "$$query")" && echo || exit 1; \
	done

topic-%:
	@$(litlabel) import labels $(call quote,$(here)setn/$*.csv) --name $* >&2
	@folder=$(call quote,$(SETN)); \
	[ -n "$$folder" ] || { files=$$($(litlabel) fetch setn) && folder=$$(dirname "$$(printf '%s\n' "$$files" | head -n 1)"); } || exit 1; \
	$(litlabel) import articles $(test_file) --corpus $*/test --split test >&2 \
	  && $(call judge,zsl,mixture) && $(call judge,zsl,oracle,--threshold oracle) \
	  && $(call judge,lws,oracle,--threshold oracle) && $(call judge,auto,alone) || exit 1; \
	for ratio in 1:1 1:3; do \
	  file="$$folder/mesh_2018_$*_pos_neg_ratio_1_$${ratio#1:}.txt"; \
	  [ -f "$$file" ] || { echo "warning: $$file is missing" >&2; continue; }; \
	  $(litlabel) import articles "$$file" --corpus "$*/$$ratio" --split train >&2 \
	    $(foreach method,wsl-embedding wsl-tfidf wsl-occurrence wsl-combined,&& $(call trained,$(method))) || exit 1; \
	done
