# make demo | build | year YEAR=2026 | reproduce-setn | reproduce-litmc DATA=hoc
#      | test [CRATE=mesh] [ONLY=name] | lint | bench | weights

CARGO ?= cargo
TARGET := $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)
LITLABEL := $(TARGET)/release/litlabel

# Real data for the tests and benchmarks that need it; docs/contributing.md says what it must hold.
LITLABEL_DATA ?= $(CURDIR)/../shared/data
export LITLABEL_DATA

# DuckDB: the library in DUCKDB_LIB_DIR if that is set, else a download. DUCKDB=bundled compiles it.
ifeq ($(DUCKDB),bundled)
FEATURES := litlabel/bundled
else
FEATURES := litlabel/sql
ifndef DUCKDB_LIB_DIR
DUCKDB_LIB_DIR := $(TARGET)/duckdb
FETCH_DUCKDB := sh scripts/get-duckdb.sh "$(DUCKDB_LIB_DIR)"
endif
export DUCKDB_LIB_DIR
COPY_DUCKDB := for library in "$(DUCKDB_LIB_DIR)"/libduckdb.so "$(DUCKDB_LIB_DIR)"/libduckdb.dylib; do \
	  [ ! -f "$$library" ] || ln -f "$$library" "$(TARGET)/release/" 2>/dev/null || cp -pf "$$library" "$(TARGET)/release/" || exit 1; \
	done
endif

# Every cargo call selects the program's features, so that no dependency is compiled twice.
FLAGS := --locked --features $(FEATURES)
TESTS := $(if $(CRATE),$(if $(filter cli,$(CRATE)),-p litlabel,-p litlabel -p litlabel-$(CRATE) --lib),--workspace)
VENV := $(TARGET)/venv

.PHONY: build demo test lint bench duckdb year reproduce-setn reproduce-litmc weights

build: duckdb
	$(CARGO) build --release $(FLAGS) -p litlabel
	@$(COPY_DUCKDB)

demo: build
	"$(LITLABEL)" demo

year reproduce-setn reproduce-litmc: build
	$(MAKE) --no-print-directory -f pipelines/$@.mk LITLABEL="$(LITLABEL)"

test: duckdb
	$(CARGO) test --release --no-fail-fast $(FLAGS) $(TESTS) -- $(ONLY) $$([ ! -d "$$LITLABEL_DATA" ] || echo --include-ignored)

lint: duckdb
	$(CARGO) fmt --all --check
	$(CARGO) clippy $(FLAGS) --workspace --all-targets -- -D warnings
	sh scripts/get-python.sh "$(VENV)" bench/requirements-lint.txt
	"$(VENV)/bin/ruff" check bench
	"$(VENV)/bin/ruff" format --check bench
	"$(VENV)/bin/mypy" --config-file bench/pyproject.toml --cache-dir "$(TARGET)/mypy" bench

# BENCH_ONLY names some of the scripts in bench/, and BENCH holds their options.
BENCH_ONLY ?= embedding training
bench: build
	$(CARGO) build --release $(FLAGS) -p litlabel --examples
	sh scripts/get-python.sh "$(VENV)" bench/requirements.txt
	for script in $(BENCH_ONLY); do "$(VENV)/bin/python" bench/$$script.py --build "$(TARGET)/release" $(BENCH) || exit 1; done

# Fits the weights that `auto` has built in. The benchmark's hidden descriptors are in neither file.
WEIGHTS_MESH ?= $(LITLABEL_DATA)/backfill/desc2018.gz
WEIGHTS_ARTICLES ?= $(LITLABEL_DATA)/backfill/articles.json.gz
weights: build
	"$(LITLABEL)" -w "$(TARGET)/weights" import mesh --release 2018 "$(WEIGHTS_MESH)"
	"$(LITLABEL)" -w "$(TARGET)/weights" import articles "$(WEIGHTS_ARTICLES)"
	"$(LITLABEL)" -w "$(TARGET)/weights" backtest --save-weights crates/classify/weights.json

duckdb:
	@$(FETCH_DUCKDB)
