#!/usr/bin/env bash
# Times reading settings and CSV, and the pendulum bench, from each command's start to its exit.
set -euo pipefail
PATH=$(dirname "$(realpath "$0")")/../../build:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The least of three runs.
row() {
    local best=1000000000 began
    for _ in 1 2 3; do
        began=${EPOCHREALTIME/[.,]/}
        spillrig "${@:2}" >/dev/null
        local took=$((${EPOCHREALTIME/[.,]/} - began))
        best=$((took < best ? took : best))
    done
    printf '%-52s %7d.%d\n' "$1" $((best / 1000)) $((best % 1000 / 100))
}

profile() {
    printf 'start: [0.3, 0, 0.14]\nsteps:\n'
    seq "$1" | sed "s/.*/  - $2/"
}

printf '%-52s %9s\n' "Settings and pendulums" ms
row "start and exit alone" --version
row "load and print so101 and sweep" keys --profile sweep
for steps in 2000 20000; do
    profile $steps 'move: {to: [0.3, 0.01, 140 mm], duration: 0.5}' >steps.yaml
    row "load and print $steps steps" keys --profile steps.yaml
done
for rows in 5000 50000; do
    { echo x,y,z; seq $rows | sed 's/.*/0.3,0.0&,0.14/'; } >path.csv
    profile 1 'table: {file: path.csv}' >table.yaml
    row "load and print a table of $rows rows" keys --profile table.yaml
done
row "double pendulum, 10 s, with log and CSV" model double --csv out.csv
row "chaotic pendulum and its twin, 60 s" model chaos --set duration=60 --csv out.csv
row "the same for 600 s" model chaos --set duration=600 --csv out.csv
