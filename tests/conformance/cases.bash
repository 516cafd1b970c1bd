# shellcheck shell=bash
# The programs of the suite. A case is named coll/PROGRAM (MPICH's tests), app/NAME (Debian's applications) or
# own/PROGRAM[:ARGUMENT...].

# shellcheck source=tests/support/mpi.bash
source "$(dirname "${BASH_SOURCE[0]}")/../support/mpi.bash"

conformance=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
programs=${conformance%/tests/conformance}/build/conformance

# gather_big needs 20 GB. allgatherv4 only measures speed, at length.
readonly left_out='^coll/(gather_big|allgatherv4)$'

# cases_of LIBRARY: Debian builds its applications for its own libraries, and LAMMPS for Open MPI alone. Open MPI has
# no large counts, and release 4 no persistent collectives.
cases_of() {
  {
    printf 'own/%s\n' node_mates hazards in_place:{allgather,alltoall,gather}:{world,halves}
    [[ -v mpi_package[$1] ]] || printf 'app/%s\n' scalapack_lu scalapack_qr
    [[ $1 != openmpi ]] || echo app/lammps
    basename --suffix=.c "$programs"/mpich-tests/coll/*.c | sed 's|^|coll/|'
  } | grep -Ev "$left_out" | if is_open_mpi "$1"; then grep -Ev '^coll/(p_|coll_large)'; else cat; fi
}

# build_programs LIBRARY TARGET...
build_programs() {
  mkdir -p "$programs/$1"/{coll,own}
  printf '%s\n' "${@:2}" | sed 's/:.*//' | grep -v ^app/ | sort -u | sed "s|^|$1/|" |
    xargs make --silent --no-builtin-rules --jobs "${JOBS:-$(nproc)}" --directory "$programs" \
      --file "$conformance/programs.mk" MPI="$1" sleep_when_idle.so
}

# command_of LIBRARY CASE: prints its words, one a line.
command_of() {
  case $2 in
    app/lammps) printf '%s\n' lmp -in "$conformance/inputs/melt.lammps" -log none ;;
    app/scalapack_*) printf '%s\n' /usr/lib/*/scalapack/"$1-tests/xd${2#*_}" ;;
    *) echo "$programs/$1/${2//:/$'\n'}" ;;
  esac
  case $2 in
    coll/allred) echo -count=10 ;;
    coll/bcast) printf '%s\n' -typelist=MPI_INT,MPI_INT:4+MPI_DOUBLE:8 -counts=1,512,8200 -seed=100 -testsizes=2,2 ;;
  esac
}

# write_inputs RANKS: into the present folder.
write_inputs() {
  local file
  for file in LU.dat QR.dat; do
    sed "s/@RANKS@/$1/; s/@HALF@/$(($1 / 2))/" "$conformance/inputs/$file" >"$file"
  done
}

# results_of CASE: filters what it printed down to what must repeat, which leaves out times.
results_of() {
  case $1 in
    app/lammps) sed -n '/^Step/,/^Loop time/ { /^Loop time/!p }' ;;
    app/scalapack_lu) grep -E '^\|\||tests (completed|skipped)' ;;
    app/scalapack_qr) awk '$1 == "WALL" { $8 = $9 = ""; print }' ;;
    coll/*) grep -E 'No Errors|Found [0-9]+ errors' ;;
    *) cat ;;
  esac
}

# is_complete CASE FILE: whether those results are of one whole run. Ranks that each took themselves for a job
# of their own would all print.
is_complete() {
  case $1 in
    app/lammps) [[ $(grep -cE '^ *30 ' "$2") == 1 ]] ;;
    app/scalapack_lu) grep -qF '||' "$2" && [[ $(grep -cE '^ *0 tests skipped' "$2") == 1 ]] ;;
    app/scalapack_qr) [[ $(grep -c PASSED "$2") == 6 ]] ;;
    coll/*) [[ $(<"$2") == " No Errors" ]] ;;
    *) [[ -s $2 && -z $(uniq --repeated "$2") ]] ;;
  esac
}

# may_call CASE COLLECTIVES: whether it may call one of those, given as in "bcast|gather".
may_call() { [[ $1 != coll/* ]] || grep -qiE "(MPI|MTest)_($2) *\(" "$programs/mpich-tests/$1.c"; }
