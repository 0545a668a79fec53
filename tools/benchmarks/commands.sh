#!/usr/bin/env bash
# The offline commands on small and large inputs, from start to exit; the least of three runs.
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
cd "$scratch"

row() {
    local took
    took=$(best_of 3 spillrig "${@:2}")
    printf '%-52s %9s\n' "$1" "$(calculate "1000 * $took")"
}

profile() {
    printf 'start: [0.3, 0, 0.14]\nsteps:\n'
    seq "$1" | sed "s/.*/  - $2/"
}

printf '%-52s %9s\n' "" ms
row "start and exit alone" --version
for steps in 2000 20000; do
    profile $steps 'move: {to: [0.3, 0.01, 140 mm], duration: 0.5}' >steps.yaml
    row "load and print $steps steps" keys --profile steps.yaml
done
for rows in 5000 50000; do
    { echo x,y,z; seq $rows | sed 's/.*/0.3,0.0&,0.14/'; } >path.csv
    profile 1 'table: {file: path.csv}' >table.yaml
    row "load and print a table of $rows rows" keys --profile table.yaml
done
row "plan across on so101, with its range of wave" plan across
row "model: double pendulum, 10 s, with log and CSV" model double --csv out.csv
for seconds in 60 600; do
    row "model: chaos and its twin, $seconds s" model chaos --set duration=$seconds --csv out.csv
done
for seconds in 6 600; do
    awk -v rows=${seconds}000 'BEGIN { print "t,x,y,z,qw,qx,qy,qz"
        for (i = 0; i <= rows; i++) printf "%.3f,%.9f,0,0,1,0,0,0\n", i / 1000, 0.1 * sin(i / 1000)^4 }' >motion.csv
    row "slosh: $seconds s of poses at 1 kHz" slosh motion.csv --radius 0.03 --fill 0.06
done
row "calibrate, simulated" calibrate --plant sim
row "identify, simulated" identify --plant sim
row "tune" tune --plant sim
row "learn timed, simulated, 10 runs" learn timed --plant sim
