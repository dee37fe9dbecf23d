#!/bin/sh
# Cargo's wrapper for this project's own crates under `make fuzz`: coverage for libFuzzer, and checked arithmetic.
# The dependencies are used as they were built for the program.
exec "$@" -Copt-level=2 -Cdebug-assertions -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares
