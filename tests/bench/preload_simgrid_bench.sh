#!/usr/bin/env bash
# usage: [MODEL=CM02|SMPI] preload_simgrid_bench.sh [RANKS...]
#
# In SimGrid: the preload's broadcast code under the advisor's table, beside SimGrid's versions of Open MPI's
# default and of scatter plus allgather. One rank a node, on one switch, at 12.5 GB/s and 2 us.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
sizes=(4096 131072 262144 524288 1048576 4194304 16777216 67108864)
large=(16777216 67108864)

for source in broadcasts call_chooser{,_carrying,_trials} call_rules exchanges gathers node_layout order_check payload reductions replacement trial; do
  c++ -std=c++20 -O2 -fPIC -I"$root" -c "$root/plugin/mpi/$source.cpp"
done
smpicxx -std=c++20 -O1 -DSMPI_NO_OVERRIDE_MALLOC -I"$root" "$root/tests/plugin/mpi/programs/simulated_bcast.cpp" ./*.o -o job
echo "network: {latency_us: 2, node_mb_s: 12500}" >config
advisor() { "$root/build/sadvise" --config config --db db "$@"; }

# simulate SETTING TABLE BYTES...
simulate() {
  smpirun -np "$ranks" -platform platform.xml -hostfile hosts --log=root.thres:critical \
    --cfg=smpi/simulate-computation:no --cfg=smpi/privatization:no --cfg=smpi/wtime:0 \
    --cfg=network/model:"${MODEL:-CM02}" --cfg=network/crosstraffic:0 --cfg=network/TCP-gamma:0 \
    --cfg=smpi/coll-selector:ompi --cfg=smpi/allreduce:rdb --cfg=smpi/allgather:bruck ${1:+--cfg="$1"} ./job "${@:2}"
}

(($# > 0)) || set -- 64 100 256 1000
for ranks; do
  seq --format=n%.0f "$ranks" >hosts
  cat >platform.xml <<XML
<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd"><platform version="4.1">
<cluster id="c" prefix="n" suffix="" radical="1-$ranks" speed="1Gf" bw="12.5GBps" lat="1us" sharing_policy="SPLITDUPLEX"/>
</platform>
XML
  echo "SwitchName=s Nodes=n[1-$ranks]" >topology.conf
  advisor import topology topology.conf >/dev/null
  advisor collectives -N "n[1-$ranks]" --collective bcast --preload --json | jq --raw-output '
    "sadvise call table 1", "library simgrid", (.preload | reverse[] | "bcast data 1-9999 1-1 \(.min_bytes)-999999999 always"
      + if .algorithm == "default" then "" else " \(.algorithm | ltrimstr("sadvise_"))/\(.segment_bytes)" end)' >table

  simulate "" table "${sizes[@]}" >preload
  simulate "" none "${sizes[@]}" >default
  simulate smpi/bcast:scatter_rdb_allgather none "${large[@]}" >doubling
  # A ring of more ranks takes minutes to simulate.
  if ((ranks <= 256)); then simulate smpi/bcast:scatter_LR_allgather none "${large[@]}"; fi >ring
  echo "$ranks ranks: simulated time with the preload, and how many times as long the others take"
  awk '{ seconds[FILENAME, $1] = $2 }
    FILENAME == "preload" {
      printf "  %9d B %9.1f us by the %s, default %5.2fx", $1, $2 * 1e6, $3, seconds["default", $1] / $2
      if (("doubling", $1) in seconds) printf ", scatter + doubling %.2fx", seconds["doubling", $1] / $2
      if (("ring", $1) in seconds) printf ", scatter + ring %.2fx", seconds["ring", $1] / $2
      print ""
    }' default doubling ring preload
done
