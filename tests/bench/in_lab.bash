# shellcheck shell=bash
# What the benchmarks that run in the lab share.

# shellcheck source=tests/lab/suite.bash
source "$(dirname "${BASH_SOURCE[0]}")/../lab/suite.bash"
readonly lab_command=${BASH_SOURCE[0]%/*}/../lab/lab

# in_lab FUNCTION LAB_OPTION...: runs a function of this script on a cluster of its own.
in_lab() { "$lab_command" "${@:2}" -- "$(realpath "$0")" --inside "$1" || (($? == 77)); }

# The last line of a benchmark: runs `main`, or inside a lab the function that in_lab named.
start_benchmark() {
  if [[ ${1:-} == --inside ]]; then
    cd "$LAB/work" && eval "$2"
  else
    main "$@"
  fi
}

median() { sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'; }

# wall_ms COMMAND...
wall_ms() {
  local start=${EPOCHREALTIME/./}
  "$@" >/dev/null 2>&1
  awk -v microseconds=$((${EPOCHREALTIME/./} - start)) 'BEGIN { printf "%.1f\n", microseconds / 1000 }'
}

# collective_ms COMMAND...: the median, over three jobs, of the time that the `collective` program prints.
collective_ms() {
  for _ in 1 2 3; do
    wait_until 20 all_nodes_idle
    "$@" 2>/dev/null | awk '/ ms$/ { print $(NF - 1) }'
  done | median
}

# compare LABEL PLAIN ADVISED UNIT
compare() { awk -v plain="$2" -v advised="$3" -v label="$1" -v unit="$4" 'BEGIN {
  printf "  %-52s %7.1f %s plain, %7.1f %s advised: %.2fx\n", label, plain, unit, advised, unit, plain / advised }'; }
