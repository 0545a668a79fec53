#!/usr/bin/env bash
# The time to plan over a box, and to find that there is no way.
set -euo pipefail
PATH=$(dirname "$0")/../../build:$PATH
TIMEFORMAT='%U s of processor time'
spillrig plan over --rig ideal --set strategy=optimal | grep -E '^(Duration|Planned)'
time spillrig plan over --rig ideal --set workspace.low=0.2,none,none \
    --set 'obstacles=[box: {centre: [0.5, 0, 0], size: [0.7, 0.01, 2]}]' || true
time spillrig plan over --rig panda --set workspace.low=0.45,none,none \
    --set places.right=0.55,-0.45,0.5 --set places.left=0.55,0.45,0.5 \
    --set 'obstacles=[box: {centre: [1, 0, 0], size: [1.1, 0.01, 4]}]' || true
