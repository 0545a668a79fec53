#!/usr/bin/env bash
# The true wave of four moves on drawn SO-101s: as shipped, after identify, and after learn.
#   soft_arm.sh [ARMS]   how many arms are identified and taught (20); the first column has 30
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
cd "$scratch"
arms=${1:-20}

moves=("across [0.30,-0.18,0.14] [0.30,0.18,0.14]" "shelf [0.32,-0.15,0.09] [0.30,0.15,0.26]"
    "reach [0.28,0,0.14] [0.42,0,0.14]" "hop [0.34,-0.04,0.14] [0.34,0.04,0.14]")

# The mean time and wave of the trials on standard input, the worst wave, and how many passed.
summary() {
    while read -r trial; do
        echo "$(member duration_s <<<"$trial") $(member peak_wave_mm <<<"$trial")" \
            "$(grep -c '"verdict": "pass"' <<<"$trial")"
    done | awk '{ time += $1; wave += $2; passed += $3; if ($2 > worst) worst = $2 }
        END { printf "  %.2f s %4.1f mm, worst %4.1f, %2d of %2d", time / NR, wave / NR, worst, passed, NR }'
}

for seed in $(seq "$arms"); do
    spillrig identify --plant sim --seed "$seed" --out "arm$seed.yaml" >/dev/null 2>&1
done
printf '%-8s%-38s%-38s%s\n' SIMULATED " as shipped" " identified" " and learned"
for row in "${moves[@]}"; do
    read -r name from to <<<"$row"
    move=(across --set strategy=optimal --set "start=$from" --set "steps=[{move: {to: $to}}]")
    printf '%-7s' "$name"
    for seed in $(seq 30); do spillrig sim "${move[@]}" --seed "$seed" --json || true; done | summary
    for seed in $(seq "$arms"); do
        spillrig sim "${move[@]}" --seed "$seed" --with "arm$seed.yaml" --json || true
    done | summary
    # The last run repeats the best, from another resting place and with fresh noise.
    for seed in $(seq "$arms"); do
        spillrig learn "${move[@]}" --plant sim --seed "$seed" --with "arm$seed.yaml" \
            --out "$name$seed.yaml" >/dev/null
        spillrig show last --json
    done | summary
    echo
done
