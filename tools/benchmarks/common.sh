# shellcheck shell=bash
# What the benchmark scripts share: the built programs, a scratch folder, and processes that end
# with the script.
set -euo pipefail
PATH=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../build"):$PATH
scratch=$(mktemp -d)
export SPILLRIG_SOCKET=$scratch/socket SPILLRIG_TRIALS=$scratch/trials LC_ALL=C.UTF-8
started=()

stop_started() {
    local pid
    for pid in "${started[@]}"; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null || true
    done
    started=()
}
trap 'stop_started; rm -rf "$scratch"' EXIT

# Sets $daemon to its process id.
start_daemon() {
    spillrigd "$@" >/dev/null &
    daemon=$!
    started=("$daemon" "${started[@]}")
    until spillrig status >/dev/null 2>&1; do
        kill -0 "$daemon"
        sleep 0.05
    done
}

# The first number of that name in the JSON on standard input.
member() {
    grep -oP "\"$1\": \K[-0-9.e]+" | sed -n 1p
}

calculate() {
    awk "BEGIN { printf \"%.4g\", $1 }"
}

# The least wall-clock time, s, of N runs of a command.
best_of() {
    local runs=$1 best=1e9 began
    shift
    for ((; runs > 0; runs--)); do
        began=$EPOCHREALTIME
        "$@" >/dev/null 2>"$scratch/errors" || (($? == 1)) || { cat "$scratch/errors" >&2; exit 1; }
        best=$(calculate "($EPOCHREALTIME - $began < $best ? $EPOCHREALTIME - $began : $best)")
    done
    echo "$best"
}
