#!/bin/sh
# Puts DuckDB's shared library for this platform into the folder $1, unless it is there.
# It comes from DuckDB's own npm package where npm exists, and else from DuckDB's release on GitHub.
set -eu

folder=$1
package_version=2.0.0-r.1
release=v2.0.1
release_files=${DUCKDB_RELEASE_FILES:-https://github.com/duckdb/duckdb/releases/download/$release}
release_record=${DUCKDB_RELEASE_RECORD:-https://api.github.com/repos/duckdb/duckdb/releases/tags/$release}

fail() {
    printf 'error: cannot get DuckDB\n  %s\n  help: %s\n' "$1" \
        'set DUCKDB_LIB_DIR to a folder with libduckdb 2.0, or compile it with `make DUCKDB=bundled`' >&2
    exit 1
}

case $(uname -s)-$(uname -m) in
Linux-x86_64) package=linux-x64 platform=linux-amd64 library=libduckdb.so
    sum=2f9b6e86ad150db10be37ba9488840ef80d13e5bc19cc9c38a67f0969ef3e556 ;;
Linux-aarch64) package=linux-arm64 platform=linux-arm64 library=libduckdb.so
    sum=7beb1a3497a24a5ae4de0fbd530d369ef32c557e64fef2ccf332ae4e1308a2d5 ;;
Darwin-x86_64) package=darwin-x64 platform=osx-universal library=libduckdb.dylib
    sum=ecbc922062aaea4150916e35d242553aa5dcfe22f9009867b27b9c7303bdabec ;;
Darwin-arm64) package=darwin-arm64 platform=osx-universal library=libduckdb.dylib
    sum=8a9423d21189b73bdff0436eebbf42aeaa2ae6b13fc97c0d9ca293e27ba06877 ;;
*) fail "there is no prebuilt library for $(uname -s) on $(uname -m)" ;;
esac

[ -f "$folder/$library" ] && [ "$(cat "$folder/version" 2>/dev/null)" = "$package_version $release" ] && exit 0

mkdir -p "$folder"
work=$(mktemp -d "$folder/download.XXXXXX")
trap 'rm -rf "$work"' EXIT
echo "Fetching DuckDB's library" >&2

if command -v npm >/dev/null; then
    archive=$(cd "$work" && npm pack --silent "@duckdb/node-bindings-$package@$package_version") || fail "npm pack failed"
else
    archive=duckdb-shared-libs-$platform.tar.gz
    curl -fsSL --retry 3 -o "$work/$archive" "$release_files/$archive" || fail "the download of $archive failed"
    curl -fsSL --retry 3 -o "$work/record" "$release_record" || fail "the download of its checksum failed"
    # In the release's record, each file's digest follows its name.
    sum=$(tr ',' '\n' <"$work/record" | sed -n "/\"name\": *\"$archive\"/,/\"digest\"/s/.*\"sha256:\([0-9a-f]*\)\".*/\1/p")
fi

if command -v sha256sum >/dev/null; then found=$(sha256sum <"$work/$archive"); else found=$(shasum -a 256 <"$work/$archive"); fi
[ "${found%% *}" = "$sum" ] || fail "$archive does not have its published checksum"

tar -xzf "$work/$archive" -C "$work"
mv "$(find "$work" -name "$library" | head -n 1)" "$folder/$library"
find "$work" -name LICENSE -exec mv {} "$folder/" \;
echo "$package_version $release" >"$folder/version"
