#!/usr/bin/env bash
# Runs every command of the README and of the getting-started page, and follows every link.
set -euo pipefail
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export SPILLRIG_SOCKET=$scratch/socket SPILLRIG_TRIALS=$scratch/trials

for page in README.md docs/*.md; do
    for link in $(grep -oP '\]\(\K[^)#]+' "$page" | grep -v '^https\?:' || true); do
        [[ -e $(dirname "$page")/$link ]] || { echo "$page: no $link"; exit 1; }
    done
    [[ $page == README.md ]] || grep -qF "($page)" README.md || { echo "README.md lacks $page"; exit 1; }
done

# The pages say build/spillrig or put build/ on the path: both mean the build under test.
ln -s "$(dirname "$(command -v spillrig)")" "$scratch/build"
mkdir "$scratch/tools"
printf '#!/bin/sh\nexec "%s/tools/demo"\n' "$root" >"$scratch/tools/demo"
chmod +x "$scratch/tools/demo"
cd "$scratch"

# tools/test is what runs this. The console gets a terminal, and a user who quits.
# shellcheck disable=SC2016
sed -n '/^```sh$/,/^```$/{/^```/d; p}' "$root/README.md" "$root/docs/tutorial.md" |
    sed -E '/^tools\/test\b/d
            s/^((build\/)?spillrig console).*/(sleep 1; echo q) | TERM=xterm script -qec "\1" screen >\/dev\/null/' \
        >commands.sh
bash -ex commands.sh >output 2>&1 || { tail -n 40 output; exit 1; }
grep -q 'No daemon is running' screen

# The soft arm's rattle makes its last digits depend on the maths library, so only these must match.
grep -E '^  ideal ' "$root/README.md" >claimed
[[ -s claimed ]]
if grep -vxFf output claimed; then
    echo "tools/demo does not print those lines of the README."
    exit 1
fi
