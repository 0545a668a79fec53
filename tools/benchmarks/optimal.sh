#!/usr/bin/env bash
# The six standard moves on the ideal rig: durations by strategy, and the time to plan `optimal`.
#
#     tools/benchmarks/optimal.sh [PEERS]
#
# PEERS is a folder with judge.py, an independent check of a plan, and floor.py, which solves the
# 2 mm moves with CasADi and Ipopt in some minutes. $PYTHON runs them; FLOOR=no skips the second.
set -euo pipefail
export LC_ALL=C PYTHONDONTWRITEBYTECODE=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
spillrig=$(realpath "${BUILD:-$(dirname "$0")/../../build}/spillrig")
peers=${1:+$(realpath "$1")}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Name, start, end, wave limit in m, and the duration to reach in s.
moves='sweep 0.30,-0.18,0.14 0.30,0.18,0.14 0.002 0.880
reach 0.28,0,0.14 0.44,0,0.14 0.002 0.865
shelf 0.32,-0.15,0.09 0.30,0.15,0.26 0.002 0.805
hop 0.34,-0.04,0.14 0.34,0.04,0.14 0.002 0.560
sweep-5mm 0.30,-0.18,0.14 0.30,0.18,0.14 0.005 0.800
reach-5mm 0.28,0,0.14 0.44,0,0.14 0.005 0.785'

# The first number after a key, in JSON or in a Python dict.
member() { grep -oE "[\"']$1[\"']: *[-0-9.e]+" | sed -n '1s/.*: *//p'; }

plan() { "$spillrig" plan move.yaml --rig ideal --json --set "strategy=$1" "${@:2}"; }

# The processor time of a whole command, s. Its output goes to the file `out`.
processor_time() {
    local TIMEFORMAT='%U %S'
    { time "$@" >out; } 2>&1 | awk 'END { print $1 + $2 }'
}

# The most that the judge finds used of any limit; 1 is the limit. It rounds waves to 0.01 mm.
judged_use() {
    local key
    "${PYTHON:-python3}" "$peers/judge.py" plan.csv >verdict
    for key in peak residual corridor heave speed accel jerk in_range; do
        member "$key" <verdict
    done | awk -v limits="$1 $1 0.02 0.3 1 1 1" '
        BEGIN { split(limits, limit); limit[2] /= 4 }
        NR < 8 && $1 / limit[NR] > most { most = $1 / limit[NR] }
        END { printf "%.3f\n", NR == 8 && $1 == 1 ? most : 99 }'
}

while read -r name start end wave goal; do
    printf 'start: [%s]\nlimits: {wave: %s}\nsteps: [{move: {to: [%s]}}]\n' \
        "$start" "$wave" "$end" >move.yaml
    row=("$name")
    for strategy in level shaped tilt; do row+=("$(plan "$strategy" | member duration_s)"); done
    rm -f plan.csv
    took=$(processor_time plan optimal --csv plan.csv)
    row+=("$(member duration_s <out)" "$goal" "$took")
    if [ -n "$peers" ]; then row+=("$(judged_use "$wave")"); fi
    # Ipopt may give up. Its own figure leaves out Python's start, so the lesser of the two counts.
    if [ -n "$peers" ] && [ "${FLOOR:-yes}" != no ] &&
        took=$(processor_time "${PYTHON:-python3}" "$peers/floor.py" "$name"); then
        row+=("$(awk -v took="$took" '{ print $2, $(NF - 1) < took ? $(NF - 1) : took }' out)")
    fi
    echo "${row[*]}"
done <<<"$moves" | awk '
    BEGIN { print "move        level  shaped    tilt  optimal   goal  planning, ms  judged use   floor  Ipopt, s" }
    {
        printf "%-9s  %6.3f  %6.3f  %6.3f  %7.3f  %5.3f  %12.0f", $1, $2, $3, $4, $5, $6, 1000 * $7
        if (NF >= 8) printf "  %10.3f", $8
        if (NF == 10) { printf "  %6.3f  %8.1f", $9, $10; gain += log($10 / $7); solved++ }
        missed += $5 > $6 || $8 > 1
        print ""
    }
    END {
        if (solved)
            printf "Planning is %.0f times faster than Ipopt: the geometric mean of the %d that it solved.\n",
                exp(gain / solved), solved
        exit missed > 0 || NR != 6
    }'
