#!/usr/bin/env bash
# Time and memory of planning, slowing and judging 10, 100 and 1,000 random moves on so101.
# Arguments go to `spillrig plan`, as in: --rig ideal --set strategy=optimal
set -euo pipefail
cd "$(dirname "$0")/../.."
profile=$(mktemp --suffix .yaml)
trap 'rm -f "$profile"' EXIT

for moves in 10 100 1000; do
    awk -v moves="$moves" 'BEGIN {
        print "start: [0.30, -0.18, 0.14]\nsteps:"
        for (i = 1; i <= moves; i++) {
            reach = 0.32 + 0.05 * (i * 0.7549 % 1)
            turn = i * i * 0.6180 % 1 - 0.5
            height = 0.13 + 0.07 * (i * 0.5698 % 1)
            printf "  - move: [%.3f, %.3f, %.3f]\n", reach * cos(turn), reach * sin(turn), height
        }
    }' >"$profile"
    command time -f "$moves moves: %e s, %U s of CPU, %M KB" \
        "${SPILLRIG:-build/spillrig}" plan "$profile" "$@" >/dev/null
done
