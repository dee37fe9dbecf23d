#!/bin/sh
# Installs the requirements file $2 into the virtual environment $1, for the benchmarks, the linters and the system tests.
set -eu

installed=$1/$(echo "$2" | tr / -)
cmp -s "$2" "$installed" && exit 0
[ -x "$1/bin/pip" ] || python3 -m venv "$1"
"$1/bin/pip" install --quiet --requirement "$2"
cp "$2" "$installed"
