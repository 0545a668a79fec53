#!/usr/bin/env bash
# The steps of docs/tuning.md, in real time, on an emulated SO-101. It takes about three minutes.
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
cd "$scratch"

spillrig-emulate --dir virtual &
started+=($!)
until [ -f virtual/rig.yaml ]; do
    kill -0 $!
    sleep 0.05
done
start_daemon --rig virtual/rig.yaml --plant hardware

move=(across --set strategy=optimal --with identified.yaml --with gains.yaml)
spillrig ready
spillrig identify
spillrig tune --with identified.yaml
spillrig learn "${move[@]}" --runs 4
spillrig run "${move[@]}" --with learned.yaml
