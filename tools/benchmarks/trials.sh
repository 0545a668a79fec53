#!/usr/bin/env bash
# The commands that read trials, as users call them: on a six-minute and a one-hour log of the so101
# at 200 Hz, and on a folder of 10,000. It needs 1.5 GB under $TMPDIR while it runs.
#   trials.sh [MINUTES of the long log, 10 or more]
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
minutes=${1:-60}
cd "$scratch"

# Makes NAME/a.ulg of so many minutes: there and back, ten seconds a time. A spill is no matter here.
make_log() {
    printf 'strategy: tilt\nlimits: {spill_risk: none}\nstart: [0.30, -0.18, 0.14]\nsteps:\n' >p.yaml
    for ((i = 0; i < 6 * $2; i++)); do
        printf '  - move: {to: [0.30, %s, 0.14], duration: 5 s}\n' 0.18 -0.18
    done >>p.yaml
    (($2)) || printf '  - dwell: 0.1 s\nrate: 20\n' >>p.yaml
    spillrig sim p.yaml --out "$1/a.ulg" >/dev/null || (($? == 1))
}

# Prints the wall-clock and CPU time, s, and the memory, MB, of the quickest of three runs.
cost() {
    local TIMEFORMAT='%3R %3U %3S'
    for _ in 1 2 3; do
        { time command time -f %M spillrig "$@" >/dev/null; } 2>&1 | paste -s || return
    done | sort -nk 2 | awk 'NR == 1 { print $2, $3 + $4, $1 / 1024 }'
}

make_log short $((minutes / 10))
make_log long "$minutes"
printf '%-10s%6d min, s%6d min, s%8s%14s%12s\n' command $((minutes / 10)) "$minutes" ratio \
    'ratio of CPU' 'memory, MB'
for command in 'show a.ulg' 'compare a.ulg a.ulg' 'export a.ulg' 'report a.ulg --out -' 'replay a.ulg'; do
    read -ra words <<<"$command"
    costs=$(cd short && cost "${words[@]}" && cd ../long && cost "${words[@]}")
    xargs <<<"${words[0]} $costs" |
        awk '{ printf "%-10s%13.3f%13.3f%8.1f%14.1f%12.0f\n", $1, $2, $5, $5 / $2, $6 / $3, $7 }'
done

make_log many 0
seq -f many/%g.ulg 9999 | xargs -n 500 sh -c 'tee "$@" <many/a.ulg >/dev/null' tee
printf '\n%-38s%10s%10s%12s\n' '10,000 trials' s 'CPU, s' 'memory, MB'
for command in 'list many' 'list many --json --sort peak_wave_mm' 'compare many --by pid.kp'; do
    read -ra words <<<"$command"
    cost "${words[@]}" | xargs printf '%-38s%10.3f%10.3f%12.0f\n' "$command"
done
