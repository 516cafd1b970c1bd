# The report on a run's comparisons, which come as one array. Its last line starts with PASS or FAIL.

def count(condition): map(select(condition)) | length;
def left($width): tostring | . + " " * ([$width - length, 1] | max);
def right($width): tostring | " " * ([$width - length, 1] | max) + .;
def row: (.[0] | left(18)) + (.[1] | left(9)) + (.[2:] | map(right(11)) | add);
def section($title; $otherwise): if length > 0 then "", $title, "  " + .[] else "", $otherwise end;
def origin: .case | split("/")[0];
def judged: map(select(.verdict != "not_judged"));
def has_word(pattern): .words | test("(^|,)(" + pattern + ")(,|$)"; "i");
def tally(items): [judged[] | items] | group_by(.) | map((length | right(5)) + "  " + .[0]);

def faults:
  (count(.verdict == "differs") | select(. > 0) | "\(.) runs differ from their plain run"),
  (count(.order and (has_word("pattern=[^,]*|mpi|fast") | not)) | select(. > 0)
    | "\(.) runs were reordered without pattern=, mpi or fast"),
  (count(.variables != [] and (has_word("fast") | not)) | select(. > 0) | "\(.) runs got the library's own hints without fast"),
  (group_by(.library)[] | select(judged | count(.is_preloaded and .round == "unasked") == 0)
    | "no run of \(.[0].library) got the preload unasked"),
  (judged | count(.recorded | not) | select(. > 0) | "\(.) runs have no record of their advice"),
  (group_by(.library)[] | ("pattern", "mpi") as $word
    | select(judged | count(.order and (.round | startswith($word))) == 0)
    | "no run of \(.[0].library) was reordered for the word \($word)"),
  (group_by([.setting, origin])[] | select(count(.verdict == "not_judged") * 4 > (unique_by(.case) | length))
    | "over a quarter of \(.[0] | origin) could not be judged on \(.[0].setting)");

"",
(["Setting", "From", "programs", "runs", "same", "differ", "not judged", "hinted", "reordered"] | row),
(group_by([.setting, origin])[]
  | [.[0].setting, (.[0] | origin), (unique_by(.case) | length), length, count(.verdict == "same"),
     count(.verdict == "differs"), count(.verdict == "not_judged"), (judged | count(.hints != []), count(.order))]
  | row),
(tally("\(.setting)  \(.hints[])")
  | section("Runs with each hint:"; "No run got a hint: these words gave none, whichever algorithm looked fastest.")),
(tally(select(.order) | "\(.setting)  \(.order)") | section("Runs with each order:"; "No run was reordered.")),
(map(select(.verdict == "not_judged")) | group_by(.setting) | map("\(.[0].setting): \(map(.case) | join(" "))")
  | section("Not judged, since they pass in neither arm:"; "Every program was judged.")),
(map(select(.verdict == "differs")) | group_by([.setting, .case, .advised])
  | map("\(.[0].setting)  \(.[0].case): "
    + (.[0] | if .plain == .advised then "other results" else "\(.plain) plainly, \(.advised) with advice" end)
    + ", in \(map(.round) | join(" "))")
  | section("Differences:"; "No differences.")),
"",
([faults] as $faults
  | if $faults == [] then "PASS: \(count(.verdict == "same")) runs are the same as without advice"
    else "FAIL: " + ($faults | join("; ")) end)
