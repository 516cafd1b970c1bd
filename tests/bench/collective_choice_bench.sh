#!/usr/bin/env bash
# usage: collective_choice_bench.sh [simgrid|lab]
#
# The lab does not shape messages under 32 KiB, so SimGrid judges those, with its own default network model.
set -euo pipefail
cd "$(dirname "$0")/../.."
readonly bench=$PWD/build/tests/bench/collective_choice_bench

if [[ ${1:-simgrid} == simgrid ]]; then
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
  "$bench" simgrid "$scratch/platform.xml" "$scratch/hosts" "$scratch/time_calls"
fi

if [[ ${1:-lab} == lab ]]; then
  echo "Measured in the lab: 8 nodes on 2 switches"
  tests/lab/lab -- "$bench" lab "$PWD/build/tests/lab/programs/time_calls" || (($? == 77))
fi
