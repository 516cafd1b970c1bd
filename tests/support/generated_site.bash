# shellcheck shell=bash
# A made-up site for the page of `report html`. Its faults and its gain are planted.

# generate_site LEAVES NODES_PER_LEAF JOBS: writes topology.conf, links.csv and jobs.txt.
# The adapters of n0003, n0021 and n0022 run at 25, 55 and 75%, and the uplink of leaf4 is slow too. The last half
# of the last leaf is not measured. Jobs take 30% longer on n0003 and, in their second half, on n0040.
# Nine jobs in ten are 6% faster than the others, whose ids end in 0.
generate_site() {
  awk -v leaves="$1" -v width="$2" -v jobs="$3" '
    function draw() { return (seed = seed * 16807 % 2147483647) / 2147483647 }
    function rate(node) { return 12000 * (node in share ? share[node] : 1) }
    function pair(from, to, latency, most) {
      if (from > nodes - width / 2 || to > nodes - width / 2) return
      most = rate(from) < most ? rate(from) : most
      most = rate(to) < most ? rate(to) : most
      printf "n%04d,n%04d,%s,%d\n", from, to, latency, most * (0.98 + 0.04 * draw()) >"links.csv"
    }
    BEGIN {
      seed = 1; nodes = leaves * width; share[3] = 0.25; share[21] = 0.55; share[22] = 0.75
      print "source,destination,latency_us,bandwidth_mb_s" >"links.csv"
      for (leaf = 1; leaf <= leaves; ++leaf) {
        first = (leaf - 1) * width + 1
        printf "SwitchName=leaf%d Nodes=n[%04d-%04d]\n", leaf, first, first + width - 1 >"topology.conf"
        for (at = 0; at < 2 * width; ++at) pair(first + at % width, first + (at + 1 + int(at / width)) % width, 1.9, 12000)
        for (at = 1; at <= 2; ++at) {
          other = (leaf + at - 1) % leaves + 1
          pair(first, (other - 1) * width + 1, 2.6, leaf == 4 || other == 4 ? 7000 : 12000)
        }
      }
      print "SwitchName=spine Switches=leaf[1-" leaves "]" >"topology.conf"

      split("ann ann bob bob eve eve", user); split("md relax ocean mesh qcd train", name)
      split("1500 400 9000 130 21000 4000", usual); split("8 4 16 2 12 6", size)
      print "JobID|Cluster|User|Partition|Submit|Start|ElapsedRaw|State|NodeList|JobName" >"jobs.txt"
      for (id = 1; id <= jobs; ++id) {
        kind = int(6 * draw()) + 1
        split("", taken)
        for (list = ""; length(list) < 6 * size[kind];) {
          node = int(nodes * draw()) + 1
          if (!taken[node]++) list = list sprintf(",n%04d", node)
        }
        factor = (3 in taken || (40 in taken && id > jobs / 2) ? 1.3 : 1) * (id % 10 ? 0.94 : 1)
        start = 1767225600 + 3600 * id
        printf "%d|generated|%s|main|%d|%d|%d|COMPLETED|%s|%s\n", id, user[kind], start - 200 * draw(), start,
          usual[kind] * factor * (1 + (0.02 + 0.01 * kind) * (draw() + draw())), substr(list, 2), name[kind] >"jobs.txt"
      }
    }'
}

# import_site SADVISE DATABASE
import_site() {
  "$1" --db "$2" import topology topology.conf &&
    "$1" --db "$2" import links links.csv &&
    "$1" --db "$2" import jobs jobs.txt
}

# mark_as_advised DATABASE: as if the daemon had advised the faster jobs, and kept the others as its control group.
mark_as_advised() {
  sqlite3 "$1" "
    INSERT INTO decisions (decision, token, decided_at, user_id, mode, words, request, action, reason_code, reason)
    VALUES (1, 'a', 0, 0, 'apply', '', '', 'offered', '', ''), (2, 'b', 0, 0, 'apply', '', '', 'control', '', '');
    UPDATE jobs SET imported = 0, decision = 1 + (id % 10 = 0)"
}
