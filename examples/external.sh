#!/bin/sh
# Serves the rig of external.json with plain commands. It needs jq.
set -eu

# Replace this with your own. It is the cost of a unit mass's step response.
experiment() {
    awk -v kp="$1" -v kd="$2" 'BEGIN { print (kp + kd^2) / (2*kp*kd) + 0.01*kp^2 / (2*kd) }'
}
field() { printf '%s' "$asked" | jq -r "$1"; }

while :; do
    asked=$(gaintune ask external.json --json)
    [ "$(field .done)" != true ] || break
    cost=$(experiment "$(field .parameters.kp)" "$(field .parameters.kd)")
    gaintune tell external.json "$(field .trial)" --cost "$cost"
done
gaintune best external.json
