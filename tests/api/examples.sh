#!/bin/sh
# examples.sh SOURCE BUILD: runs the programs of docs/c-api.md.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CACHE_HOME="$work" OMP_NUM_THREADS=1

grep -E 'setting$|,(sport|travel)$' "$1/examples/events.csv" >events.csv
"$2/tests/example_audit" events.csv "$1/tests/data/tiny-encoder" >result.json
grep -q '"association"' result.json
"$2/emotopic" train events.csv --classifier linear -o model --quiet
"$2/tests/example_label" model 'We won' >scores.tsv
grep -q '^We won.joy.0\.[0-9]*$' scores.tsv
