#!/usr/bin/env bash
# Installs the build under a prefix, and uses it from another folder.
set -euo pipefail
build=$(dirname "$(command -v spillrig)")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/any prefix"
# Naming the component keeps the manifest of a real install from being replaced.
cmake --install "$build" --prefix "$prefix" --component Unspecified >/dev/null

cd "$scratch"
PATH="$prefix/bin:$PATH"
export SPILLRIG_TRIALS=$scratch/trials
spillrig sim sweep --rig ideal | grep '^PASS'
spillrig sim "$prefix/share/spillrig/profiles/sweep.yaml" \
    --rig "$prefix/share/spillrig/rigs/ideal.yaml" | grep '^PASS'
spillrig model double | grep '^PASS'
spillrig report last --out report.html

for command in $(spillrig --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'); do
    grep -q '^\.B .*\\-\\-help' "$prefix/share/man/man1/spillrig-$command.1"
done
grep '^\.B \\-\\-plant' "$prefix/share/man/man1/spillrigd.1"
grep '"radius"' "$prefix/share/spillrig/schema.json"
grep -F "ExecStart=\"$prefix/bin/spillrigd\"" "$prefix"/lib/systemd/system/*.service
ls "$prefix"/lib/udev/rules.d/*.rules
