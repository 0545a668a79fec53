#!/usr/bin/env bash
# On a real rig, a sweep logs no fill that nobody poured.
set -euo pipefail
scratch=$(mktemp -d)
cd "$scratch"
export SPILLRIG_SOCKET=$scratch/socket SPILLRIG_TRIALS=$scratch/trials
trap 'kill $(jobs -p); wait; rm -rf "$scratch"' EXIT
await() {
    for _ in {1..200}; do
        "$@" &>/dev/null && return
        sleep 0.05
    done
    return 1
}
spillrig-emulate --dir rig &
await test -s rig/rig.yaml
spillrigd --rig rig/rig.yaml --plant hardware &
await spillrig status

sweep='spillrig sweep timed --daemon --vary cup.fill=40mm,50mm'
status=0
yes | $sweep 2>refused || status=${PIPESTATUS[1]}
grep 'Run it from a terminal' refused
test "$status" -eq 2

echo n | script -qec "$sweep" asked || status=$?
grep 'Make the rig match cup.fill=40mm' asked
test "$status" -eq 3
test -z "$(find trials -name '*.ulg')"
