#!/usr/bin/env bash
# Runs every example of docs/library.md against an installed copy, outside the checkout.
set -euo pipefail
root=$PWD
build=$(dirname "$(command -v spillrig)")
scratch=$(mktemp -d)
daemon=
trap '[[ -z $daemon ]] || kill "$daemon"; rm -rf "$scratch"' EXIT
export PREFIX=$scratch/prefix SPILLRIG_SOCKET=$scratch/socket PYTHONPATH=$build/python
cmake --install "$build" --prefix "$PREFIX" --component Unspecified >/dev/null

declared=$(grep -oP '\bspillrig_\w+(?=\()' src/api/spillrig.h | grep -v _controller_ | sort -u)
diff <(echo "$declared") <(nm -DP --defined-only "$build/libspillrig.so" | cut -d' ' -f1 | sort)

python=$root/build-gymnasium/bin/python
sections='/^## C$/,$'
if [[ ! -x $python ]]; then
    echo "Gymnasium is not installed, so its example is left out."
    python=/usr/bin/python3 sections='/^## C$/,/^## Gymnasium$/'
fi
blocks() {
    sed -n "${sections}p" "$root/docs/library.md" | sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/d; p}"
}

cd "$scratch"
spillrigd --plant sim --rig ideal >daemon.log &
daemon=$!
until spillrig status >/dev/null 2>&1; do
    kill -0 "$daemon"
    sleep 0.05
done
mkdir examples
blocks python | (cd examples && "$python" -) | tee python.out
grep -q '<Trial of across on plant sim: pass>' python.out
blocks sh | bash -ex
examples/build/carry | grep 'simulated arm 5: pass'
