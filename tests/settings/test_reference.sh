#!/usr/bin/env bash
# The reference page is current, and an independent validator agrees with the JSON Schema.
set -euo pipefail
if ! spillrig keys --markdown | diff docs/reference.md -; then
    echo 'The table of keys has changed. Run: build/spillrig keys --markdown > docs/reference.md'
    exit 1
fi

/usr/bin/python3 -c 'import jsonschema, yaml' || exit 77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
spillrig keys --schema >"$scratch/schema.json"
spillrig keys --schema=pendulum >"$scratch/pendulum.json"
validate() { /usr/bin/python3 tests/settings/validate.py "$@"; }

validate "$scratch/schema.json" profiles/*.yaml devices/rigs/*.yaml
validate "$scratch/pendulum.json" profiles/pendulum/*.yaml

bad=('cup: {raduis: 1}' 'cup: {radius: 30}' 'strategy: tlit' 'sim: {backlash: 1}' 'start: [1, 2]'
     'steps: [{move: {too: [0, 0, 0]}}]' 'steps: [{repeat: {times: 2, steps: [{dwel: 1}]}}]')
for i in "${!bad[@]}"; do
    echo "${bad[i]}" >"$scratch/bad$i.yaml"
done
refused=$(validate "$scratch/schema.json" "$scratch"/bad*.yaml | wc -l) || true
test "$refused" -eq "${#bad[@]}"
