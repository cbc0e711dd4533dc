# shellcheck shell=bash
# Sourced by the scripts that pack $ALLOT_BUILD (default build/release) into its folder packages/. They compile nothing.
set -euo pipefail
umask 022
unset DESTDIR
packaging=$(realpath "$(dirname "$0")")
build=$(cd "$packaging/.." && realpath "${ALLOT_BUILD:-build/release}")
output=$build/packages
version=$("$build/bin/allot" --version)
version=${version#allot }
work=$(mktemp -d -t allot-package.XXXXXX)
trap 'rm -rf "$work"' EXIT
mkdir -p "$output"

# The Debian packages of which the programs contain code, by static linking or from headers.
compiled_in=(libabsl-dev libarchive-dev libasio-dev libboost1.81-dev libc6-dev libcli11-dev libexpected-dev libfmt-dev
  libprotozero-dev libre2-dev libspdlog-dev libsqlitecpp-dev libstdc++-12-dev libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev)

die() { echo "${0##*/}: $*" >&2 && exit 1; }

# quietly COMMAND...: shows its output only if it fails.
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && die "$1 failed"; }; }

# write_notices FOLDER [PACKAGE...]: those of what is compiled in and of these packages, a file for each source.
write_notices() {
  local folder=$1 package source licence
  shift
  for package in "${compiled_in[@]}" "$@"; do
    source=$(dpkg-query --show --showformat '${source:Package}\n' "$package" | head -1)
    install -D -m 644 "/usr/share/doc/$package/copyright" "$folder/$source"
  done
  for licence in "$build"/web/node_modules/{preact,uplot}/LICENSE; do
    install -m 644 "$licence" "$folder/$(basename "$(dirname "$licence")")"
  done
}
