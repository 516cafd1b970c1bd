#!/usr/bin/env bats
# libsadvise-mpi.so in real programs on one host, under Open MPI and MPICH.
# For other installations of the two: OPENMPI_BIN=DIR MPICH_BIN=DIR BUILD=build bats tests/plugin/mpi/preload.bats

bats_require_minimum_version 1.5.0

# wrapper MPI NAME
wrapper() {
  local folder=${1^^}_BIN
  if [[ -n ${!folder:-} ]]; then echo "${!folder}/$2"; else echo "$2.$1"; fi
}

setup_file() {
  local mpi cc programs=$BATS_TEST_DIRNAME/programs
  LIBRARY=$(realpath "$BUILD/plugin/mpi/libsadvise-mpi.so")
  BUILD=$(realpath "$BUILD")
  export BUILD LIBRARY OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 UCX_TLS=self,sm
  export OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl_vader_single_copy_mechanism=none
  cd "$BATS_FILE_TMPDIR" || return
  for mpi in openmpi mpich; do
    cc=("$(wrapper $mpi mpicc)" -D_GNU_SOURCE)
    "${cc[@]}" -shared -fPIC "$programs/stage.c" -o "$PWD/stage-$mpi.so"
    "${cc[@]}" -shared -fPIC "$programs/tool.c" -o "tool-$mpi.so"
    "${cc[@]}" "$programs/awkward.c" "$PWD/stage-$mpi.so" -o "awkward-$mpi"
    "${cc[@]}" "$programs/one_bcast.c" -o "one_bcast-$mpi"
    "${cc[@]}" "$programs/first_calls.c" -o "first_calls-$mpi"
    "${cc[@]}" "$programs/known_calls.c" -o "known_calls-$mpi"
  done
  printf '%s\n' "sadvise broadcast table 1" "1 2 0 default 0" "1 2 1024 round_optimal 1001" \
    "1 2 100000 round_optimal 65536" "1 2 100000000 round_optimal 4194304" >table
  printf '%s\n' '#!/bin/sh' "/usr/bin/tr '\\0' '\\n' | /bin/sed s/^lines=// >$PWD/profile" >helper
  chmod +x helper
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
  rm -f profile
  export SADVISE_MPI_TABLE=$PWD/table SADVISE_MPI_HELPER=$PWD/helper
}

# launch MPI ARGUMENT...: the launcher gets the preload too, as in a batch script.
launch() {
  local options=()
  [[ $1 == mpich ]] || options=(--oversubscribe --bind-to none)
  LD_PRELOAD=$LIBRARY timeout -s KILL 100 "$(wrapper "$1" mpirun)" "${options[@]}" "${@:2}" </dev/null
}

# The broadcasts that the preload carried, summed over the ranks.
replaced() { awk '$1 == "run" { print $7 }' profile && rm profile; }

@test "it needs the C library alone, and leaves a program without MPI as it is" {
  [[ $(readelf --dynamic "$LIBRARY" | awk '/NEEDED/ && !/ld-linux/ { print $NF }') == "[libc.so.6]" ]]
  run -0 env LD_PRELOAD="$LIBRARY" sh -c 'echo plain'
  [[ $output == plain && ! -e profile ]]
  cc -fsanitize=address -x c - -o sanitized <<<'int main(void) { return 0; }'
  LD_PRELOAD=$LIBRARY ./sanitized
}

@test "awkward broadcasts are right under Open MPI" { launch openmpi -n 7 ./awkward-openmpi preload; }

@test "awkward broadcasts are right under MPICH" { launch mpich -n 4 ./awkward-mpich preload; }

@test "a broadcast of over 2 GiB is right under both" {
  for mpi in openmpi mpich; do launch $mpi -n 2 ./awkward-$mpi huge; done
}

@test "another thread may free a call's handles, and an erroneous call gets its error back" {
  for mpi in openmpi mpich; do
    "$(wrapper $mpi mpicc)" "$BATS_TEST_DIRNAME/programs/freed_handles.c" -o freed_handles
    MALLOC_PERTURB_=85 launch $mpi -n 2 ./freed_handles
    [[ $(replaced) == 2 ]]
  done
}

@test "ranks in C and in both Fortran modules take part in one broadcast" {
  for mpi in openmpi mpich; do
    for binding in mpi mpi_f08; do
      "$(wrapper $mpi mpifort)" -DBINDING=$binding "$BATS_TEST_DIRNAME/programs/one_bcast.F90" -o $binding
    done
    launch $mpi -n 1 ./mpi : -n 1 ./mpi_f08 : -n 1 ./one_bcast-$mpi
    [[ $(replaced) == 3 ]]
  done
}

@test "and so does Python, which loads MPI late" {
  [[ -z ${OPENMPI_BIN:-} ]] || skip "mpi4py is built for the system's Open MPI"
  launch openmpi -n 2 /usr/bin/python3 "$BATS_TEST_DIRNAME/programs/one_bcast.py" : -n 1 ./one_bcast-openmpi
  [[ $(replaced) == 3 ]]
}

@test "a serial library keeps its stand-in for MPI, and mpi4py beside it the real one" {
  [[ -z ${OPENMPI_BIN:-} ]] || skip "mpi4py is built for the system's Open MPI"
  cc -shared -fPIC -x c - -o stand_in.so <<<'int MPI_Init(void) { return 7; } int MPI_Barrier(void) { return 8; }'
  cc -shared -fPIC -x c - -x none "$PWD/stand_in.so" -o solver.so <<<'
    int MPI_Init(void), MPI_Barrier(void);
    int solve(void) { return MPI_Init() + MPI_Barrier(); }'
  launch openmpi -n 2 /usr/bin/python3 "$BATS_TEST_DIRNAME/programs/stand_in.py"
  [[ $(replaced) == 2 ]]
  cc -x c - -x none "$PWD/solver.so" -o serial <<<'int solve(void); int main(void) { return solve(); }'
  run -15 env LD_PRELOAD="$LIBRARY" ./serial
}

@test "the user's own tool still sees its calls, from before the preload or after it" {
  for mpi in openmpi mpich; do
    for order in "$PWD/tool-$mpi.so:$LIBRARY" "$LIBRARY:$PWD/tool-$mpi.so"; do
      run -0 launch $mpi -n 2 env LD_PRELOAD="$order" ./one_bcast-$mpi
      [[ $output == $'the tool saw 1\nthe tool saw 1' && $(replaced) == 2 ]]
    done
  done
}

@test "all ranks follow rank 0, whichever of them can read the table" {
  launch openmpi -n 1 env SADVISE_MPI_TABLE=/missing ./awkward-openmpi library : -n 3 ./awkward-openmpi library
  [[ $(replaced) == 0 ]]
  launch mpich -n 1 ./one_bcast-mpich : -n 2 env SADVISE_MPI_TABLE=/missing ./one_bcast-mpich
  [[ $(replaced) == 3 ]]
}

@test "where the first rank or a later one lacks the preload, the program runs as without it" {
  for mpi in openmpi mpich; do
    program=(env "LD_PRELOAD=$PWD/stage-$mpi.so" "./first_calls-$mpi")
    preloaded=(env "LD_PRELOAD=$LIBRARY:$PWD/stage-$mpi.so" "./first_calls-$mpi")
    run -0 launch $mpi -n 1 "${program[@]}" : -n 3 "${preloaded[@]}"
    run -0 launch $mpi -n 3 "${preloaded[@]}" : -n 1 "${program[@]}"
    [[ ! -e profile ]]
    launch $mpi -n 4 "${preloaded[@]}"
    [[ $(replaced) == 4 ]]
  done
}

@test "with a library that it does not know, it does nothing" {
  PRETENDED_VERSION="Vendor MPI 7" launch openmpi -n 4 ./awkward-openmpi library
  [[ ! -e profile ]]
}

@test "the profile has the traffic by world rank, the sizes, and what is not plain" {
  for mpi in openmpi mpich; do
    launch $mpi -n 3 ./known_calls-$mpi
    [[ $(grep ^peer profile | sort | xargs) == "peer 0 1 120 peer 1 2 8 peer 2 0 4000 peer 2 1 8" ]]
    [[ $(grep -E '^(all|part|odd) ' profile | cut -d ' ' -f -4 | xargs) == "odd 0 0 all allreduce 6 6000 all gather 3 3600" ]]
    launch $mpi -n 3 ./known_calls-$mpi odd
    grep -qx "odd 6 3" profile
  done
}

@test "it has the large-count forms too, and an operation that only a nonblocking reduction uses" {
  for mpi in openmpi mpich; do
    "$(wrapper $mpi mpicc)" -D_GNU_SOURCE "$BATS_TEST_DIRNAME/programs/large_counts.c" -o large_counts
    launch $mpi -n 2 ./large_counts
    [[ $(grep -E '^(all|odd|peer) ' profile | cut -d ' ' -f -4 | xargs) == "odd 4 0 all allreduce 2 800 all reduce_scatter 2 240 peer 0 1 200" ]]
    launch $mpi -n 2 ./large_counts nonblocking
    grep -qx "odd 2 0" profile
  done
}

@test "a helper that is missing or hangs does not fail the program" {
  SADVISE_MPI_HELPER=/missing launch mpich -n 2 ./one_bcast-mpich
  printf '%s\n' '#!/bin/sh' "echo \$\$ >$PWD/hung" 'exec /bin/sleep 200' >hanging && chmod +x hanging
  SADVISE_MPI_HELPER=$PWD/hanging launch mpich -n 2 ./one_bcast-mpich
  [[ -s hung && $(ps -o state= -p "$(<hung)") != S ]]
}

@test "model broadcast prints the rounds" {
  run -0 "$BUILD/sadvise" model broadcast --ranks 6 --segments 3 --json
  [[ $(jq --compact-output '[(.rounds | length), .rounds[1]]' <<<"$output") == "[5,[[0,5,1],[4,3,0]]]" ]]
  run -2 "$BUILD/sadvise" model broadcast --ranks 99999999999 --segments 99999999999
}
