#!/usr/bin/env bash
# The memory and processor time of `jobs --json`, at two sizes of a generated history.
set -euo pipefail
sadvise=${BUILD:-$(dirname "$0")/../../build}/sadvise
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for jobs in 20000 200000; do
  awk -v jobs=$jobs 'BEGIN {
    print "JobID|User|Submit|Start|ElapsedRaw|State|NodeList|JobName"
    for (id = 1; id <= jobs; ++id) {
      printf "%d|u%d|%d|%d|%d|COMPLETED|n[%d-%d]|j%d\n", id, id % 50, 1700000000 + 10 * id + id * 7919 % 90000,
        1700100000 + 10 * id, 600 + id % 97, id % 200 + 1, id % 200 + 4, id % 7
    } }' | "$sadvise" --db "$folder/$jobs.db" import jobs - >/dev/null 2>&1
  /usr/bin/time -o "$folder/usage" -f '%M %U' "$sadvise" --db "$folder/$jobs.db" jobs --json | wc -c >"$folder/bytes"
  read -r kilobytes seconds <"$folder/usage"
  echo "$jobs jobs: $(($(<"$folder/bytes") / 1000000)) MB of JSON, in $((kilobytes / 1000)) MB of memory and $seconds s"
done
