#!/usr/bin/env bash
# The runner's own costs: overhead beside SimDesign, growth, merging shards, a second thread,
# and each study command on a small, a long and a wide study.
#
#   cargo build --release --workspace --bin gaussnet --example overhead
#   [RSCRIPT=path/to/Rscript] bench/runner.sh [overhead|shards|threads|commands]...
#
# It needs GNU time. The comparison needs an R in which SimDesign is installed.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
program=$root/target/release/gaussnet
trivial=$root/target/release/examples/overhead
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# measure LABEL COMMAND...: prints its times and peak memory, and leaves them in wall and cpu.
measure() {
  local user system kilobytes
  /usr/bin/time --output=usage --format='%e %U %S %M' "${@:2}" >log 2>&1 || { cat log; exit 1; }
  read -r wall user system kilobytes <usage
  cpu=$(awk "BEGIN { print $user + $system }")
  printf '%-44s %7.2f s wall %7.2f s CPU %6d MB\n' "$1" "$wall" "$cpu" $((kilobytes / 1000))
}

# study NAME REPLICATES P N METHOD_SETTINGS
study() {
  printf 'replicates = %s\n[data]\ngenerator = "chain"\np = %s\nn = %s\n[[method]]\nkind = "cl"\n%b\n' \
    "${@:2}" >"$1.toml"
}

overhead() {
  local replicates
  for replicates in 100000 1000000; do
    RAYON_NUM_THREADS=1 measure "$replicates trivial replicates" "$trivial" "trivial-$replicates" $replicates
    awk "BEGIN { printf \"gaussnet: %.1f us of CPU each\n\", 1e6 * $cpu / $replicates }"
  done
  for replicates in 10000 100000; do
    "${RSCRIPT:-Rscript}" "$root/bench/simdesign.R" $replicates
  done
}

shards() {
  "$trivial" shards 1000000 1000
  measure "merge 1,000 shards of 1,000 trivial rows" "$trivial" shards 1000000
  study sharded 250 '[5, 10]' '[50, 100]' 'iterations = 100\nburn_in = 50'
  for shard in {1..1000}; do "$program" run sharded --shard "$shard/1000" --quiet; done
  measure "report on 1,000 shards of one cl fit" "$program" report sharded
}

threads() {
  study threads 200 '[10, 30]' '[50, 200]' 'iterations = 1000\nburn_in = 700'
  measure "one thread" "$program" run threads --out one --threads 1
  local one=$wall
  measure "two threads" "$program" run threads --out two --threads 2
  awk "BEGIN { printf \"speed-up: %.2f\n\", $one / $wall }"
  cmp one/summary.csv two/summary.csv
}

commands() {
  local quick='iterations = 20\nburn_in = 10' name
  study small 10 '[10, 20]' '[50, 100]' "$quick"
  study long 50000 '[4, 5]' '[10, 20]' "$quick"
  study wide 2 '[4, 5, 6, 7, 8]' "[$(seq -s , 11 2010)]" "$quick"
  for name in small long wide; do
    measure "$name: plan" "$program" plan $name
    measure "$name: submit --dry-run" "$program" submit $name --dry-run
    measure "$name: run" "$program" run $name
    measure "$name: status" "$program" status $name
    measure "$name: report" "$program" report $name
    measure "$name: replay" "$program" replay $name --cell 2 --replicate 2
  done
}

(($# > 0)) || set -- overhead shards threads commands
for part; do
  case $part in
    overhead) overhead ;;
    shards) shards ;;
    threads) threads ;;
    commands) commands ;;
    *) echo "unknown part: $part" >&2 && exit 2 ;;
  esac
done
