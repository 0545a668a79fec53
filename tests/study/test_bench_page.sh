#!/usr/bin/env bash
# The report of a simple, a double and a spherical pendulum draws in a browser.
set -euo pipefail
command -v chromium || exit 77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
for example in pid chaos carried; do
    spillrig model "$example" --set duration=3 --out "$example.ulg" >/dev/null
done
spillrig report pid.ulg chaos.ulg carried.ulg --out page.html

options=(--headless --disable-gpu --disable-background-networking --user-data-dir="$scratch/browser")
[[ $EUID -ne 0 ]] || options+=(--no-sandbox)
chromium "${options[@]}" --virtual-time-budget=3000 --dump-dom "file://$scratch/page.html" \
    >drawn.html 2>browser.log || {
    cat browser.log
    grep -q 'No usable sandbox' browser.log && exit 77
    exit 1
}

for title in 'Phase portrait 2' 'Distance from the twin' 'Path from above' 'Applied torque'; do
    grep -o "<h3>$title</h3>" drawn.html
done
# A circle for each pivot and mass: simple and linear, double and twin, and spherical.
stage=$(grep -oP '<svg [^>]*class="stage".*?</svg>' drawn.html)
test "$(grep -o '<circle' <<<"$stage" | wc -l)" -eq $((2 + 2 + 3 + 3 + 2))
[[ $stage != *NaN* ]]
