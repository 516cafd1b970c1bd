#!/usr/bin/env bash
# The lab gives the daemon its munged. The program says what is real and what is simulated.
set -euo pipefail
program=$PWD/build/tests/bench/request_storm_bench
tests/lab/lab --leaves 1 --nodes-per-leaf 2 -- "$program" "$PWD/build" "$@" || (($? == 77))
