#!/bin/sh
# Installs the program from cargo's folder $1 under the prefix $2, with DuckDB's library from the folder $3.
set -eu

share=$2/share/litlabel
mkdir -p "$2/bin" "$2/lib/litlabel" "$share" "$2/share/bash-completion/completions"
install -m 755 "$1/litlabel" "$2/bin/"
for library in "${3:-none}"/libduckdb.so "${3:-none}"/libduckdb.dylib "${3:-none}"/LICENSE; do
    [ ! -f "$library" ] || install -m 644 "$library" "$2/lib/litlabel/"
done
cp -RL pipelines sql docs README.md LICENSE "$share/"
"$2/bin/litlabel" completions bash >"$2/share/bash-completion/completions/litlabel"
echo "Installed $2/bin/litlabel. The pipelines and the manual are in $share."
