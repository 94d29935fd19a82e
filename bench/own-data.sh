#!/usr/bin/env bash
# Times `compare` and `fit` under their defaults, from reading the file to writing the report.
# Usage: bench/own-data.sh PROGRAM [CASE...]    Cases: example, 200, 1000, array. Needs GNU time.
set -euo pipefail

program=$(realpath "$1")
shift
[ $# -gt 0 ] || set -- example 200 1000 array
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# simulate P N GROUPS: chains of P variables. Later groups lack every 20th link.
simulate() {
    awk -v p="$1" -v n="$2" -v groups="$3" 'BEGIN {
        srand(1)
        printf "id,group"
        for (j = 1; j <= p; j++) printf ",v%d", j
        for (g = 1; g <= groups; g++) for (i = 1; i <= n; i++) {
            printf "\n%d,g%d", ++id, g
            x = 0
            for (j = 1; j <= p; j++) {
                link = (g > 1 && j % 20 == 0) ? 0 : 0.5
                x = link * x + sqrt(-2 * log(1 - rand())) * cos(6.283185307 * rand())
                printf ",%.4f", x
            }
        }
        print ""
    }' >data.csv
}

measure() {
    local label=$1
    shift
    env time -o time.txt -f "%e s, %U + %S s of CPU, %M kB, exit status %x" \
        "$program" "$@" --out out --quiet >log 2>&1 || true
    printf '%s: %s\n' "$label" "$(tail -n 1 time.txt)"
    grep -E 'differ \(|^Among|^Edges|converge|^error' log | sed 's/^/    /'
}

for case in "$@"; do
    case $case in
    example)
        "$program" example >/dev/null
        measure "compare, 310 pairs x 22" compare simulated-cpgs.csv --group age --paired
        ;;
    200)
        simulate 200 300 2
        measure "compare, 300 + 300 x 200" compare data.csv --group group
        ;;
    1000)
        simulate 1000 500 1
        measure "fit, 500 x 1,000" fit data.csv --group group
        ;;
    array)
        simulate 485000 10 2
        measure "refusal, 20 x 485,000" compare data.csv --group group
        ;;
    *)
        echo "unknown case: $case" >&2
        exit 2
        ;;
    esac
done
