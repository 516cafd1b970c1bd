#!/usr/bin/env bash
# Our up*/down* beside real OpenSM, the time and memory for 1,000 switches, and then the simulator's figures.
set -euo pipefail
tests=$(cd "$(dirname "$0")/.." && pwd)
BUILD=${BUILD:-$tests/../build}
# shellcheck source=tests/fabric/opensm.bash
source "$tests/fabric/opensm.bash"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

printf 'OpenSM updn, then ours: mean hops between nodes on two switches, the load of the busiest link, deadlock-free\n'
for fabric in 's0 torus 8x8 nodes=4' 's0 irregular 16 nodes=4' 's0 irregular 32 nodes=4' 's0 irregular 64 nodes=4' \
  'leaf0 fat-tree 16x8 nodes=8' 'leaf0 fat-tree 16x8 nodes=8 failed=16' 'leaf0 fat-tree 4x4x4x4 nodes=4 failed=8'; do
  # shellcheck disable=SC2086  # the words are the arguments
  read -ra figures < <(beside_opensm $fabric |
    jq --slurp --raw-output 'map(.mean_traffic_hops) + map(.busiest_links[0].load) + map(.deadlock_free) | @tsv')
  printf '%-36s %7.4f %7.4f  %7.3f %7.3f  %5s %5s\n' "${fabric#* }" "${figures[@]}"
done

printf '\nAbout 1,000 switches: the whole of sadvise routes, in processor time and peak memory\n'
for fabric in 'torus 10x10x10 nodes=4' 'irregular 1000 links=16 nodes=16' 'fat-tree 29x14x14x14 nodes=14 failed=100'; do
  "$BUILD/sadvise" generate "$fabric" | "$BUILD/sadvise" --db large.db import topology - >/dev/null
  for routing in updown in-transit adaptive; do
    /usr/bin/time --output used --format '%U %S %M' "$BUILD/sadvise" --db large.db routes --routing $routing >/dev/null
    awk -v fabric="$fabric" -v routing=$routing \
      '{ printf "%-42s %-10s %5.2f s %5.0f MB\n", fabric, routing, $1 + $2, $3 * 1.024 / 1000 }' used
  done
done

"$BUILD/tests/bench/fabric_bench"
