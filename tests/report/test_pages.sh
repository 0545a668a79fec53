#!/usr/bin/env bash
# Makes one page of each kind, and uses them in a real browser.
set -euo pipefail
exec >/dev/null
command -v chromium node || exit 77
tests=$PWD/tests
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat >hop.yaml <<END
limits: {spill_risk: none}
strategy: tilt
start: [0.3, 0, 0.14]
steps: [dwell: 0.5, move: {to: [0.3, 0.1, 0.14], duration: 1 s}]
END
spillrig sim hop.yaml --rig ideal --set strategy=level --out a.ulg --json >level.json
spillrig sim hop.yaml --rig ideal --out b.ulg
spillrig sim hop.yaml --rig ideal --set pid.kp=0.01 --out c.ulg
spillrig sim hop.yaml --set 'faults=[dropout: {target: imu, at: 0.9}]' \
    --out d.ulg --json >aborted.json || true
head -c 40000 a.ulg >cut.ulg
spillrig model small-swing --out swing.ulg
printf 't,wave_mm\n0,0\n1,3\n' >seen.csv
spillrig note b.ulg --wave seen.csv '</script><img src=x>&amp;'
spillrig report {a,b,c,d,cut,swing}.ulg --points 1000 --out trials.html

spillrig sweep hop.yaml --vary expect.peak_wave.max=30mm,0.1mm --trials 3 \
    --report sweep.html --json >sweep.json || true

for example in pid chaos carried; do
    spillrig model "$example" --set duration=1 --out "$example.ulg"
done
spillrig report pid.ulg chaos.ulg carried.ulg --out pendulums.html
spillrig report "$tests"/log/format-1/*.ulg --out old.html

# The page of "identify" takes a long fit, so this is that of "tune", on its axis.
spillrig tune --plant sim
sed 's|"x":{"label":"time, s"}|"x":{"label":"frequency, Hz","log":true}|' \
    gains.charts.html >response.html

node "$tests/report/pages.js"
