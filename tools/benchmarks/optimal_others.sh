#!/usr/bin/env bash
# `optimal` against `level` on other arms, and with other vessels: durations and the time to plan.
set -euo pipefail
export LC_ALL=C
spillrig=${BUILD:-$(dirname "$0")/../../build}/spillrig

# Name, rig, start, end, and any more options.
carry() {
    local strategy TIMEFORMAT='%U %S'
    printf '%-14s' "$1"
    for strategy in level optimal; do
        { time "$spillrig" plan across --rig "$2" --set "start=[$3]" --set "steps=[move: [$4]]" \
            --set "strategy=$strategy" "${@:5}"; } 2>&1 |
            awk -v strategy="$strategy" '/^Duration/ { printf "%9.3f", $2 }
                END { if (strategy == "optimal") printf "%14.0f\n", 1000 * ($1 + $2) }'
    done
}

across() { carry "$1" ideal 0.30,-0.18,0.14 0.30,0.18,0.14 --set "$2"; }

echo '                level, s  optimal  planning, ms'
carry ur5e-across ur5e 0.5314,-0.2931,0.3520 0.5814,0.4069,0.3520
carry ur5e-lift ur5e 0.5314,-0.2931,0.3520 0.6314,-0.0431,0.6020
carry panda-across panda 0.4878,-0.3415,0.5349 0.4878,0.3585,0.5349
carry panda-lift panda 0.4878,-0.3415,0.5349 0.5378,-0.0915,0.7149
for cup in paper-cup mug tumbler wine-glass bowl beaker conical-flask food-tray; do
    across "$cup" "cup=$cup"
done
across fill-range 'cup.fill=40 mm..70 mm'
three='{at: [0, 0], radius: 30 mm, height: 80 mm, fill: 60 mm},
       {at: [0, 90 mm], radius: 40 mm, height: 90 mm, fill: 50 mm},
       {at: [70 mm, 20 mm], radius: 22 mm, height: 70 mm, fill: 45 mm}'
across tray-of-3 "cups=[$three]"
across tray-of-4 "cups=[$three, {at: [75 mm, 85 mm], radius: 28 mm, height: 70 mm, fill: 40 mm}]"
