#!/usr/bin/env bash
# What a question costs as measurements pile up. The measurements are generated.
set -euo pipefail
sadvise=$(realpath "$(dirname "$0")/../../build/sadvise")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# make_site NODES: leaves of 20 nodes, and all pairs, in which the seventh node is slow.
make_site() {
  rm -f site.db*
  "$sadvise" generate fat-tree "$(($1 / 20))x1" nodes=20 | "$sadvise" --db site.db import topology - >/dev/null
  "$sadvise" --db site.db nodes --noheader | awk '{ name[NR] = $1 } END {
    print "source,destination,latency_us,bandwidth_mb_s"
    for (i = 1; i <= NR; ++i) for (j = i + 1; j <= NR; ++j)
      printf "%s,%s,%.2f,%.0f\n", name[i], name[j], 1 + rand() / 10, (i == 7 || j == 7 ? 3000 : 12000) * (1 + rand() / 50)
  }' >links.csv
}

# cost_of ARGUMENT...: processor time, and the peak of memory.
cost_of() {
  python3 - "$sadvise" --db site.db "$@" <<'END'
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{1000 * (used.ru_utime + used.ru_stime):.0f} ms, {used.ru_maxrss / 1024:.0f} MB")
END
}

make_site 200
for imports in {1..15}; do
  "$sadvise" --db site.db import links links.csv >/dev/null
  if ((imports % 14 == 1)); then echo "200 nodes, all pairs imported $imports times: place takes $(cost_of place --nodes 16)"; fi
done

make_site 1000
echo "1000 nodes, no measurement: place takes $(cost_of place --nodes 16)"
echo "1000 nodes, all pairs: the import takes $(cost_of import links links.csv)"
echo "  then place takes $(cost_of place --nodes 16), and nodes $(cost_of nodes)"
