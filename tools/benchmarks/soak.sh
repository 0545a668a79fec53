#!/usr/bin/env bash
# Back-to-back trials with clients coming and going, and the daemon's memory and descriptors.
#   soak.sh [MINUTES]
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
minutes=${1:-20}

visit() {
    while sleep 0.3; do
        spillrig status >/dev/null
        timeout 0.02 spillrig status >/dev/null || true
    done
}

# Half a cup, near the base: at the end of `across` a full one would overheat the shoulder.
cat >"$scratch/near.yaml" <<END
cup: {fill: 30 mm, height: 50 mm}
start: [0.29, -0.10, 0.20]
steps: [{move: {to: [0.29, 0.10, 0.22]}}]
END
start_daemon --plant sim
visit &
started=($! "${started[@]}")
strategies=(pendulum level shaped tilt optimal)
trials=0
minute=0
printf '%6s %6s %12s %12s %8s\n' minute trials 'resident kB' descriptors threads
while ((minute <= minutes)); do
    run=(spillrig run "$scratch/near.yaml" --set "strategy=${strategies[trials % 5]}")
    if ((++trials % 7 == 0)); then
        timeout --foreground --signal KILL 3 "${run[@]}" >/dev/null || true
    else
        "${run[@]}" >/dev/null || (($? == 1))
    fi
    rm -f "$SPILLRIG_TRIALS"/*.ulg
    ((SECONDS >= 60 * minute)) || continue
    descriptors=("/proc/$daemon"/fd/*)
    printf '%6d %6d %12d %12d %8d\n' "$minute" "$trials" "$(awk '/^VmRSS/ { print $2 }' "/proc/$daemon/status")" \
        "${#descriptors[@]}" "$(awk '/^Threads/ { print $2 }' "/proc/$daemon/status")"
    minute=$((minute + (minutes >= 10 ? 2 : 1)))
done
