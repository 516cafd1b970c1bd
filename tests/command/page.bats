#!/usr/bin/env bats
# `report html` as Chromium lays it out, and other people's text in each kind of output. All data is generated.
# shellcheck disable=SC2016  # those variables are jq's

bats_require_minimum_version 1.5.0
load ../support/chromium
load ../support/generated_site
load ../support/json

# Markup, a spreadsheet's formula, a separator, a line break, an escape sequence and a right-to-left override.
hostile=$'=1+1;@x,"</title><img src=x onerror=alert(1)>&lt;|\n\e[31m\xE2\x80\xAEz'
shown='=1+1;@x,"</title><img src=x onerror=alert(1)>&lt;|??[31m?z'

advise() { "$BUILD/sadvise" --db "$1.db" "${@:2}"; }
page_holds() { holds --arg shown "$shown" ".$1 | $2" <found.json; }

# Chromium is slow to start, so it sees all the pages in one go.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  unset SADVISE_CONF
  generate_site 157 32 0
  import_site "$BUILD/sadvise" large.db
  generate_site 6 8 600
  import_site "$BUILD/sadvise" shadow.db
  cp shadow.db applied.db
  mark_as_advised applied.db
  # The link of n01 came up at a quarter of its width.
  "$BUILD/sadvise" generate torus 4x4 nodes=2 | sed -E '/"n01 HCA-1" lid|lid 17 lmc 0 "/s/4xEDR/1xEDR/' |
    advise torus import topology -
  head -n 1 jobs.txt | advise empty import jobs -

  sed -i 's/n0003/<u>\&amp"/' links.csv jobs.txt
  sed -i 's/=leaf1 .*/=<s>" Nodes=<u>\&amp",n[0001-0002,0004-0008]/; s/=leaf\[1/=<s>",leaf[2/' topology.conf
  import_site "$BUILD/sadvise" hostile.db
  mark_as_advised hostile.db
  sqlite3 hostile.db "UPDATE jobs SET cluster = '$hostile';
    UPDATE jobs SET name = '$hostile', user = '$hostile', decision = NULL WHERE name IN ('md', 'qcd');
    UPDATE decisions SET words = 'tag=<q>' || char(27); UPDATE jobs SET decision = 1 WHERE node_count = 12"

  local name pages=
  for name in large shadow applied empty torus; do advise "$name" report html "$name.html"; done
  advise hostile report html --title "$hostile" --user "$hostile" --output hostile.html
  advise applied report html --user ann >ann.html
  advise shadow report html -S 2026-01-02 -E 2026-01-04 window.html
  for name in *.html; do pages+="&file://$PWD/$name"; done
  headless_chromium --allow-file-access-from-files --dump-dom \
    "file://$BATS_TEST_DIRNAME/inspect_pages.html?${pages#&}" | sed -n 's/.*<title>\(.*\)<\/title>.*/\1/p' >found.json
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

@test "the faults head the page, and a window narrows them and the runs" {
  page_holds shadow '(.headlines | keys_unsorted[0]) == "faults"
    and (.text.faults | test("n0040\\s+node\\s+slow runs, 1\\.[23].x[^$]+sadvise verify n0040"))'
  page_holds window '(.header | test("48 runs")) and (.text.faults | test("n0003") and (test("n0040") | not))'
  page_holds window '[.text.variability | scan("nodes[^\t]*\t(\\d+)\t")[] | tonumber] | add | . > 30 and . <= 48'
}

@test "the page of a long history says where its runs begin" {
  awk 'BEGIN {
    print "JobID|JobName|Start|ElapsedRaw|State|NodeList"
    for (id = 1; id <= 200100; ++id) print id "|md|" 1767225600 + 60 * id "|1|CANCELLED|n1"
  }' | advise long import jobs -
  export TZ=UTC
  [[ $(advise long report html) == *"Most runs before 2026-01-01T01:40:01 are left out"* ]]
  [[ $(advise long report variability) == *"most runs before 2026-01-01T01:40:01"* ]]
  for period in -S -E; do
    run -0 advise long report html $period 2026-01-01T01:40:01
    [[ $output != *"Most runs before"* ]]
  done
}

@test "the map shows the planted faults by switch, and marks what is not measured" {
  page_holds shadow '[.rows[] | .name + " " + .grades] == ["leaf1 ..d.....u", "leaf2 ........u", "leaf3 ....cb..u",
    "leaf4 ........c", "leaf5 ........u", "leaf6 ....uuuuu"]'
  page_holds shadow '.text.links | test("leaf1 – n0003\t25%.*\nleaf3 – n0021\t5.%.*\nleaf4 – spine\t5.%")'
  # A slower link is darker, so the order holds without colour.
  page_holds shadow '[.rows[0].colours[0], .rows[2].colours[5, 4], .rows[0].colours[2]]
    | map([scan("[0-9]+") | tonumber] | 0.2 * .[0] + 0.7 * .[1] + 0.1 * .[2]) | . == (unique | reverse)'
}

@test "a torus has each cable once, and a narrow link shows before any probe" {
  page_holds torus '([.rows[].grades] | length == 16 and (add | test("^du{63}$"))) and .headlines.links == "1 slow"
    and (.text.links | test("Measured: 0 of 64") and test("n01\t25%.*came up at this speed"))'
}

@test "suspects come with their evidence, and workloads with their predictions" {
  page_holds shadow '.headlines.suspects == "4" and (.text.suspects
    | test("n0003\\s+on leaf1\\s+25% of the expected rate[^x]+1\\.[23].x.*\\s+\\d+ runs, slow since 2026-01-0")
      and test("n0040\\s+on leaf5\\s+(99|10.)% of the expected rate[^x]+1\\.[23].x.*\\s+\\d+ runs, slow since 2026-01-1"))'
  page_holds shadow '.text.variability | test("qcd\\s+eve, 12 nodes") and test("9.% hardware")'
  accuracy=$(advise shadow report accuracy --json)
  page_holds shadow "[.dots, .dots - .missed_dots] == ($accuracy | [.predicted_runs, (.predicted_runs * .coverage | round)])
    and .dots > 550"
}

@test "a benefit is shown only where a control group measured it" {
  page_holds shadow '.headlines.benefit == "–" and (.text.benefit | test("not enough data") and (test("%") | not))'
  page_holds applied '(.headlines.benefit | test("^-[4-7]\\..%$")) and (.text.benefit | test("Finding: a gain"))'
  page_holds empty '[.headlines[]] == ["–", "–", "–", "–", "–", "–"] and (.text.links | test("import topology"))'
}

@test "one user's page has no other's jobs" {
  page_holds ann '(.header | test("of ann alone")) and (.text.variability | test("relax") and (test("bob|eve") | not))'
}

@test "5,000 nodes fit on a small page" {
  page_holds large '(.rows | length) == 157 and ([.rows[].grades] | add | length) == 157 * 33 and .height < 2500'
  (($(stat --format=%s large.html) < 100000))
}

@test "no page is wider than its window, runs a script or loads anything" {
  holds 'length == 8 and all(.overflowing_widths == [] and (.links | all(startswith("#")))
    and .tags - ["script", "link", "img", "iframe", "object"] == .tags
    and (.attributes | any(test("^(on|src)")) | not))' <found.json
  run -1 grep -E 'url\(|@import|://' large.html applied.html empty.html
}

@test "names stay text on the page" {
  page_holds hostile '(.header | split($shown) | length) == 3 and (.text.variability | split($shown) | length) == 4
    and (.text.variability | contains("tag=<q>?")) and .rows[0].name == "<s>\"" and (.tooltips | any(startswith("<u>&amp\": ")))
    and (.text.suspects | contains("<u>&amp\"")) and .tags - ["q", "s", "u"] == .tags'
}

@test "names stay text in the terminal, between bars and in CSV" {
  for call in jobs "report variability"; do
    # shellcheck disable=SC2086
    run -0 advise hostile $call
    [[ $output == *"$shown  $shown"* && $output != *$'\e'* ]]
    # shellcheck disable=SC2086
    [[ $(advise hostile $call -P | awk -F'|' '{ print NF }' | sort -u) =~ ^[0-9]+$ ]]
  done
  advise hostile report variability --csv >table.csv
  # SQLite is the judge of the quoting.
  sqlite3 -json :memory: '.import --csv table.csv rows' 'SELECT * FROM rows' |
    holds --arg safe "'${shown/;/;\'}" 'length == 6 and any(.User == $safe and .Workload == $safe and .Nodes == "8")'
  [[ $(advise hostile nodes --csv --noheader --nodelist n0048) == n0048,leaf6,*,-,* ]]
}

@test "a page that cannot be written says why, and never replaces the database" {
  run -1 advise empty report html absent/page.html
  [[ $output == *"cannot write absent/page.html: No such file"* ]]
  run -1 advise empty report html /dev/full
  run -2 advise empty report html ./empty.db
  run -2 advise empty report html one.html -o two.html
  run -2 advise empty report html --json
}
