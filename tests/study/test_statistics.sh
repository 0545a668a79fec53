#!/usr/bin/env bash
# The intervals and findings of "sweep" and "compare --by", against scipy's from the same trials.
set -euo pipefail
/usr/bin/python3 -c 'import scipy' || exit 77
check=$PWD/tests/study/check_statistics.py
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

sweep=(spillrig sweep timed --set limits.spill_risk=none --logs --json --jobs 1)
"${sweep[@]}" --vary pid.kp=0.2,0.21,0 --trials 5 --csv paired.csv >paired.json
/usr/bin/python3 "$check" paired paired.json paired.csv
spillrig compare --by pid.kp --by rig --json >grouped.json
/usr/bin/python3 "$check" paired grouped.json paired.csv

"${sweep[@]}" --vary pid.kp=0.2 --trials 3 --dir other --csv unpaired.csv >/dev/null
"${sweep[@]}" --vary pid.kp=0 --trials 4 --dir other --seed 9 --csv more.csv >/dev/null
tail -n +2 more.csv >>unpaired.csv
spillrig compare other --by pid.kp --json >unpaired.json
/usr/bin/python3 "$check" unpaired unpaired.json unpaired.csv
