#!/usr/bin/env bash
# SimGrid judges the choices for sizes that were not timed, with its own default network model.
set -euo pipefail
cd "$(dirname "$0")/../.."
readonly bench=$PWD/build/tests/bench/collective_choice_bench

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
smpicc -O1 tests/lab/programs/time_calls.c -o "$scratch/time_calls"
printf 'n%d\n' {0..15} >"$scratch/hosts"
cat >"$scratch/platform.xml" <<'XML'
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-15" speed="1Gf" bw="1GBps" lat="5us"
           topology="FAT_TREE" topo_parameters="2;4,4;1,1;1,1" sharing_policy="SPLITDUPLEX"/>
</platform>
XML
echo "Simulated by SimGrid: 16 nodes on 4 switches"
"$bench" "$scratch/platform.xml" "$scratch/hosts" "$scratch/time_calls"
