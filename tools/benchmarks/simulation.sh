#!/usr/bin/env bash
# Speed and accuracy of simulated trials, through `spillrig sweep` and `spillrig sim`.
#   simulation.sh [PEERS]   also runs PEERS/mujoco_speed.py with $PYTHON; it prints MuJoCo's speed
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

sweep=(spillrig sweep across --trials 1000)
simulated=$("${sweep[@]}" --json 2>/dev/null | member simulated_s) || true
one=$(best_of 5 "${sweep[@]}" --jobs 1)
two=$(best_of 5 "${sweep[@]}" --jobs 2)
speed=$(calculate "$simulated / $one")
echo "so101, 1000 seeds, planning included: $simulated s simulated in $one s"
echo "  times real time on one core   $speed"
echo "  two cores against one         $(calculate "$one / $two")"
if (($# > 0)); then
    peer=$("${PYTHON:-python3}" -B "$1/mujoco_speed.py")
    echo "  MuJoCo, the bare arm          $peer, so $(calculate "$speed / $peer") times its speed"
fi

spillrig sweep across --set limits.spill_risk=none --vary sim.step=1.25ms,0.125ms --trials 1000 \
    --csv "$scratch/steps.csv" >/dev/null 2>&1 || true
awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "peak_wave_mm") wave = i; next }
         NR % 2 == 0 { coarse = $wave; all_coarse += coarse; next }
         { all_fine += $wave; print 100 * sqrt((coarse / $wave - 1)^2), 100 * (all_coarse / all_fine - 1) }' \
    "$scratch/steps.csv" >"$scratch/misses"
echo "peak wave against a tenth of the step"
echo "  mean over the seeds           $(tail -n 1 "$scratch/misses" | cut -d' ' -f2) %"
echo "  single seeds, median and p95  $(sort -g "$scratch/misses" | sed -n '500p; 950p' | cut -d' ' -f1 | paste -sd' ') %"

echo "spillrig sim, start to exit with its log, s"
for profile in timed across tour; do
    for rig in so101 ideal; do
        printf '  %-7s %-6s %s\n' "$profile" "$rig" "$(best_of 5 spillrig sim "$profile" --rig "$rig")"
    done
done
