#!/usr/bin/env bats
# libsadvise-mpi.so in real programs on one host.
# For other libraries of tests/support/mpi.bash: MPIS="ompi5 impi" BUILD=build bats tests/plugin/mpi/preload.bats
# shellcheck disable=SC2154,SC2016  # mpi.bash assigns mpi_release, and a child's shell expands its own variable

bats_require_minimum_version 1.5.0
load ../../support/mpi

setup_file() {
  local mpi name programs=$BATS_TEST_DIRNAME/programs
  LIBRARY=$(realpath "$BUILD/plugin/mpi/libsadvise-mpi.so")
  BUILD=$(realpath "$BUILD")
  export BUILD LIBRARY MPIS=${MPIS:-openmpi mpich}
  cd "$BATS_FILE_TMPDIR" || return
  for mpi in $MPIS; do
    for name in stage tool; do mpi_cc "$mpi" -D_GNU_SOURCE -shared -fPIC "$programs/$name.c" -o "$PWD/$name-$mpi.so"; done
    for name in awkward every_choice habits repeats; do
      mpi_cc "$mpi" -D_GNU_SOURCE "$programs/$name.c" -Wl,--no-as-needed "$PWD/stage-$mpi.so" -o "$name-$mpi"
    done
    for name in one_bcast first_calls known_calls; do mpi_cc "$mpi" "$programs/$name.c" -o "$name-$mpi"; done
  done
  printf '%s\n' '#!/bin/sh' "/usr/bin/tr '\\0' '\\n' | /bin/sed s/^lines=// >$PWD/profile" >helper
  chmod +x helper
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
  rm -f profile
  export SADVISE_MPI_TABLE=$PWD/table SADVISE_MPI_HELPER=$PWD/helper
  write_table "bcast data 1-99 1-99 "{1024-99999\ always\ round_optimal_by_node/1001,100000-99999999\ always\ round_optimal_by_node/65536,100000000-99999999999\ always\ round_optimal_by_node/4194304}
}

# write_table RULE...: for every library.
write_table() {
  local mpi
  echo "sadvise call table 1" >table
  for mpi in $MPIS; do printf '%s\n' "library ${mpi_release[$mpi]}" "$@" >>table; done
}

# force MPI sizes|large|ROUND
force() { "$BUILD/tests/plugin/mpi/forced_table" "${mpi_release[$1]}" "$2" >table; }

# launch MPI ARGUMENT...: the launcher gets the preload too, as in a batch script.
launch() { LD_PRELOAD=$LIBRARY mpi_run "$@"; }

needs() { [[ " $MPIS " == *" $1 "* ]] || skip "it needs $1"; }

# The schedules that carried calls, each with its calls summed over the ranks.
carried() { awk '$1 == "own" { print $2, $3, $4 }' profile | xargs; }

# The broadcasts that the preload carried, summed over the ranks.
replaced() { awk '$1 == "run" { print $7 }' profile && rm profile; }

@test "it needs the C library alone, and leaves a program without MPI as it is" {
  [[ $(readelf --dynamic "$LIBRARY" | awk '/NEEDED/ && !/ld-linux/ { print $NF }') == "[libc.so.6]" ]]
  run -0 env LD_PRELOAD="$LIBRARY" sh -c 'echo plain'
  [[ $output == plain && ! -e profile ]]
  cc -fsanitize=address -x c - -o sanitized <<<'int main(void) { return 0; }'
  LD_PRELOAD=$LIBRARY ./sanitized
  ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=${LIBRARY%.so}run.so ./sanitized
}

@test "a program with MPI does not pass it on to its children, and keeps the user's own" {
  mpi_cc "${MPIS%% *}" -x c - -x none -Wl,--no-as-needed -o parent <<<'int system(const char*);
    int main(void) { return system("echo ${LD_PRELOAD-none}"); }'
  [[ $(LD_PRELOAD=$LIBRARY ./parent) == none && $(LD_PRELOAD=libm.so.6:$LIBRARY ./parent) == libm.so.6 ]]
}

@test "awkward broadcasts are right" {
  for mpi in $MPIS; do launch "$mpi" -n "$(is_open_mpi "$mpi" && echo 7 || echo 4)" "./awkward-$mpi" preload; done
}

@test "a buffer on one rank's GPU sends the call to the library on all" {
  for mpi in $MPIS; do PRETENDED_GPU=1 launch "$mpi" -n 4 "./awkward-$mpi" device; done
}

@test "every schedule gives the library's result, also in two threads at once" {
  for mpi in $MPIS; do
    force "$mpi" sizes
    launch "$mpi" -n "$(is_open_mpi "$mpi" && echo 7 || echo 4)" "./every_choice-$mpi"
    [[ $(grep -c ^own profile) == $(awk 'NR > 2 { print $1, $7 }' table | sort -u | wc -l) ]]
    launch "$mpi" -n 3 "./every_choice-$mpi" threads
  done
}

@test "and at sizes that are voted on and cut into parts" {
  [[ -n ${THOROUGH:-} ]] || skip "it is left to ./run conformance"
  for mpi in $MPIS; do
    force "$mpi" large
    launch "$mpi" -n 5 "./every_choice-$mpi" once
  done
}

@test "a trial keeps a candidate only where it is faster, and sends the times of both home" {
  for mpi in $MPIS; do
    plain=$(mpi_run "$mpi" -n 2 "./repeats-$mpi" bcast 40)
    write_table "bcast data 2-2 1-1 1-999999 until_refuted pipeline/0"
    [[ $(SLOW=preload launch "$mpi" -n 2 "./repeats-$mpi" bcast 40) == "$plain" && $(carried) == "bcast pipeline 48" ]]
    [[ $(grep ^timed profile | cut -d ' ' -f 2-6 | xargs) == "bcast default 0 2 262144 bcast pipeline 0 2 262144" ]]
    SLOW=library launch "$mpi" -n 2 "./repeats-$mpi" bcast 40
    (($(replaced) > 60))
  done
}

@test "a candidate that is not expected to win is tried only once the run can afford it" {
  mpi=${MPIS%% *}
  write_table "bcast data 2-2 1-1 1-999999 if_confirmed pipeline/0"
  SLOW=library launch "$mpi" -n 2 "./repeats-$mpi" bcast 14
  [[ $(replaced) == 0 ]]
  SLOW=library launch "$mpi" -n 2 "./repeats-$mpi" bcast 400
  (($(replaced) > 20))
}

@test "where the ranks do not lie as the table was priced, no candidate is used before it has won" {
  mpi=${MPIS%% *}
  write_table "bcast data 1-9 1-9 1-9999999 until_refuted pipeline/0"
  launch "$mpi" -n 2 "./habits-$mpi" split forward 1 7
  (($(replaced) > 0))
  launch "$mpi" -n 2 "./habits-$mpi" split backward 1 7
  [[ $(replaced) == 0 ]]
  CYCLIC=1 launch "$mpi" -n 4 "./repeats-$mpi" bcast 7
  [[ $(replaced) == 0 ]]
  CYCLIC=1 SLOW=library launch "$mpi" -n 4 "./repeats-$mpi" bcast 400
  (($(replaced) > 20))
  write_table "allreduce floats 1-9 1-9 1-999999 always ring/0"
  CYCLIC=1 launch "$mpi" -n 4 "./repeats-$mpi" sums 3
  [[ -s profile && -z $(carried) ]]
}

@test "a communicator that is made for one call is not worth finding out where its ranks are" {
  mpi=${MPIS%% *}
  write_table "bcast data 1-9 1-9 1-9999999 until_refuted pipeline/0"
  launch "$mpi" -n 2 "./habits-$mpi" split forward 10 1
  [[ $(replaced) == 0 ]]
  launch "$mpi" -n 2 "./habits-$mpi" split forward 10 2
  [[ $(replaced) == 20 ]]
}

@test "small calls are tried in batches, and give the same results throughout" {
  mpi=${MPIS%% *}
  write_table "allreduce integers 1-9 1-9 1-999 until_refuted binomial/0 ring/0"
  [[ $(launch "$mpi" -n 2 "./repeats-$mpi" small 3500) == $(mpi_run "$mpi" -n 2 "./repeats-$mpi" small 3500) ]]
  [[ $(awk '$1 == "timed" && NF >= 10 { print $3 }' profile | xargs) == "default binomial ring" ]]
}

@test "a communicator that a callback uses while it is freed leaves nothing to the next one" {
  write_table "bcast data 1-9 1-9 1-999999 always pipeline/0" "allgather data 1-9 1-9 1-999999 always ring/0"
  for mpi in $MPIS; do
    [[ $mpi != impi ]] || continue # Intel MPI hangs on this program without the preload too
    launch "$mpi" -n 2 "./habits-$mpi" callback
    [[ $(carried) == "allgather ring 16" ]]
  done
}

@test "a small gather never waits for a rank that the library would not wait for" {
  write_table "gather data 1-9 1-9 1-999 until_refuted binomial/0 linear_sync/0"
  for mpi in $MPIS; do
    launch "$mpi" -n 2 "./habits-$mpi" eager
    [[ $(carried) == *"gather binomial "* && $(carried) != *linear_sync* ]]
  done
}

@test "a broadcast to a rank that comes very late goes back to the library at once" {
  mpi=${MPIS%% *}
  write_table "bcast data 1-9 1-9 1-9999999 until_refuted pipeline/0"
  for bytes in 400000 4800000; do
    launch "$mpi" -n 2 "./habits-$mpi" late $bytes 100000 10
    (($(replaced) <= 2 * 7))
  done
}

@test "a trial charges a candidate with the wait for a late rank" {
  mpi=${MPIS%% *}
  write_table "bcast data 1-9 1-9 1-9999999 until_refuted pipeline/0"
  # The candidate gains 30 ms on the library, and from the fifth call on the root waits 90.
  SLOW=library launch "$mpi" -n 2 "./habits-$mpi" late 400000 90000 36 4
  (($(replaced) <= 2 * 24))
}

@test "under UCC no candidate is used before it has won" {
  needs ompi5
  write_table "bcast data 2-2 1-1 1-999999 until_refuted pipeline/0"
  launch ompi5 -n 2 ./repeats-ompi5 bcast 5
  [[ $(replaced) == 10 ]]
  export OMPI_MCA_coll_ucc_enable=1 OMPI_MCA_coll_ucc_priority=100
  launch ompi5 -n 2 ./repeats-ompi5 bcast 5
  [[ $(replaced) == 0 ]]
  SLOW=library launch ompi5 -n 2 ./repeats-ompi5 bcast 400
  (($(replaced) > 20))
}

@test "sums of doubles keep their bits, NaNs included, and only a schedule with the library's order is used" {
  needs openmpi
  plain=$(mpi_run openmpi -n 5 ./repeats-openmpi sums 30)
  write_table "allreduce floats 1-99 1-99 1-999999 until_refuted ring/0 binomial/0 recursive_doubling/0"
  [[ $(SLOW=library launch openmpi -n 5 ./repeats-openmpi sums 30) == "$plain" ]]
  [[ $(carried) =~ ^allreduce\ recursive_doubling\ [0-9]+$ ]]
  write_table "allreduce floats 1-99 1-99 1-999999 always ring/0"
  ring=$(launch openmpi -n 5 ./repeats-openmpi sums 30)
  [[ $ring != "$plain" && $(SLOW=library launch openmpi -n 5 ./repeats-openmpi sums 30) == "$ring" ]]
}

@test "replaced broadcasts do not change how the library adds inside a node" {
  write_table "bcast data 1-99 1-99 1-999999 until_refuted pipeline/0"
  for mpi in $MPIS; do
    plain=$(mpi_run "$mpi" -n 4 "./repeats-$mpi" bcast 10)
    [[ $(ONE_NODE=1 launch "$mpi" -n 4 "./repeats-$mpi" bcast 10) == "$plain" ]]
    (($(replaced) >= 20))
  done
}

@test "a gather whose sizes do not match stays with a library that bears it" {
  needs openmpi
  write_table "gather data 1-99 1-99 1-999999 until_refuted binomial/0"
  [[ $(launch openmpi -n 2 ./repeats-openmpi sloppy 5) == $(mpi_run openmpi -n 2 ./repeats-openmpi sloppy 5) && -z $(carried) ]]
}

@test "a broadcast of over 2 GiB is right" {
  for mpi in $MPIS; do launch "$mpi" -n 2 "./awkward-$mpi" huge; done
}

@test "another thread may free a call's handles, and an erroneous call gets its error back" {
  for mpi in $MPIS; do
    mpi_cc "$mpi" "$BATS_TEST_DIRNAME/programs/freed_handles.c" -o freed_handles
    MALLOC_PERTURB_=85 launch "$mpi" -n 2 ./freed_handles
    [[ $(replaced) == 2 ]]
  done
}

@test "ranks in C, in Fortran's bindings and in Python take part in each collective together" {
  source=$BATS_TEST_DIRNAME/programs/each_collective
  for mpi in $MPIS; do
    # Fortran's modules suit only the compiler that built the library.
    bindings=(-UBINDING)
    [[ -v mpi_package[$mpi] ]] || bindings+=(-DBINDING=mpi -DBINDING=mpi_f08)
    mpi_cc "$mpi" "$source.c" -o each-c
    ranks=(-n 1 ./each-c)
    for binding in "${bindings[@]}"; do
      mpi_fortran "$mpi" -w -fallow-argument-mismatch "$binding" "$source.F90" -o "each${binding#*BINDING}.out"
      ranks+=(: -n 1 "./each${binding#*BINDING}.out")
    done
    [[ $mpi != openmpi ]] || ranks+=(: -n 1 /usr/bin/python3 "$source.py")
    for round in $(seq "$([[ -z ${THOROUGH:-} ]] && echo 1 || "$BUILD/tests/plugin/mpi/forced_table" rounds)"); do
      force "$mpi" "$round"
      launch "$mpi" "${ranks[@]}"
      [[ $(grep -c "^own .* $(awk '$1 == "run" { print $2 }' profile)$" profile) == 8 ]]
    done
  done
}

@test "a serial library keeps its stand-in for MPI, and mpi4py beside it the real one" {
  needs openmpi
  cc -shared -fPIC -x c - -o stand_in.so <<<'int MPI_Init(void) { return 7; } int MPI_Barrier(void) { return 8; }'
  cc -shared -fPIC -x c - -x none "$PWD/stand_in.so" -o solver.so <<<'
    int MPI_Init(void), MPI_Barrier(void);
    int solve(void) { return MPI_Init() + MPI_Barrier(); }'
  launch openmpi -n 2 /usr/bin/python3 "$BATS_TEST_DIRNAME/programs/stand_in.py"
  [[ $(replaced) == 2 ]]
  cc -x c - -x none "$PWD/solver.so" -o serial <<<'int solve(void); int main(void) { return solve(); }'
  run -15 env LD_PRELOAD="$LIBRARY" ./serial
}

@test "a thread may make its first calls while another is in dlopen, and waits for it" {
  for mpi in $MPIS; do
    mpi_cc "$mpi" -shared -fPIC -x c - -x none -o "$PWD/waiting.so" <<<'
      #include <mpi.h>
      #include <pthread.h>
      static void* call(void* none) { MPI_Bcast(none, 0, MPI_INT, 0, MPI_COMM_SELF); return none; }
      __attribute__((constructor)) static void on_load(void) {
        pthread_t thread;
        pthread_create(&thread, 0, call, 0);
        pthread_join(thread, 0);
      }'
    mpi_cc "$mpi" -x c - -x none -o opener <<<'
      #include <dlfcn.h>
      #include <mpi.h>
      int main(int level, char** arguments) {
        MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, &level);
        return dlopen(arguments[1], RTLD_NOW) == 0 || MPI_Finalize();
      }'
    launch "$mpi" -n 2 ./opener "$PWD/waiting.so"
  done
}

@test "the user's own tool still sees its calls, from before the preload or after it" {
  for mpi in $MPIS; do
    for order in "$PWD/tool-$mpi.so:$LIBRARY" "$LIBRARY:$PWD/tool-$mpi.so"; do
      run -0 launch "$mpi" -n 2 env LD_PRELOAD="$order" "./one_bcast-$mpi"
      [[ $output == $'the tool saw 1\nthe tool saw 1' && $(replaced) == 2 ]]
    done
  done
}

@test "all ranks follow rank 0, whichever of them can read the table, and only its part for their library" {
  mpi=${MPIS%% *}
  launch "$mpi" -n 1 env SADVISE_MPI_TABLE=/missing "./awkward-$mpi" library : -n 3 "./awkward-$mpi" library
  [[ $(replaced) == 0 ]]
  launch "$mpi" -n 1 "./one_bcast-$mpi" : -n 2 env SADVISE_MPI_TABLE=/missing "./one_bcast-$mpi"
  [[ $(replaced) == 3 ]]
  sed -i "s/^library ${mpi_release[$mpi]}/library other/" table
  launch "$mpi" -n 2 "./one_bcast-$mpi"
  [[ $(replaced) == 0 ]]
}

@test "ranks with different builds of it pass every call on" {
  mpi=${MPIS%% *}
  objcopy --dump-section .note.gnu.build-id=id "$LIBRARY" /dev/null
  { head -c -4 id && printf else; } >other_id
  objcopy --update-section .note.gnu.build-id=other_id "$LIBRARY" other.so
  launch "$mpi" -n 1 "./one_bcast-$mpi" : -n 1 env LD_PRELOAD="$PWD/other.so" "./one_bcast-$mpi"
  [[ ! -e profile ]]
}

@test "where the first rank or a later one lacks the preload, the program runs as without it" {
  for mpi in $MPIS; do
    program=(env "LD_PRELOAD=$PWD/stage-$mpi.so" "./first_calls-$mpi")
    preloaded=(env "LD_PRELOAD=$LIBRARY:$PWD/stage-$mpi.so" "./first_calls-$mpi")
    run -0 launch "$mpi" -n 1 "${program[@]}" : -n 3 "${preloaded[@]}"
    run -0 launch "$mpi" -n 3 "${preloaded[@]}" : -n 1 "${program[@]}"
    [[ ! -e profile ]]
    launch "$mpi" -n 4 "${preloaded[@]}"
    [[ $(replaced) == 4 ]]
  done
}

@test "with a library that it does not know, it does nothing" {
  PRETENDED_VERSION="Vendor MPI 7" launch "${MPIS%% *}" -n 4 "./awkward-${MPIS%% *}" library
  [[ ! -e profile ]]
}

@test "the profile has the traffic by world rank, the sizes, and what is not plain" {
  for mpi in $MPIS; do
    launch "$mpi" -n 3 "./known_calls-$mpi"
    [[ $(grep ^peer profile | sort | xargs) == "peer 0 1 120 peer 1 2 8 peer 2 0 4000 peer 2 1 8" ]]
    [[ $(grep -E '^(all|part|odd) ' profile | cut -d ' ' -f -4 | xargs) == "odd 0 0 all allreduce 6 6000 all gather 3 3600" ]]
    launch "$mpi" -n 3 "./known_calls-$mpi" odd
    grep -qx "odd 6 3" profile
  done
}

@test "it has the large-count forms too, and an operation that only a nonblocking reduction uses" {
  for mpi in $MPIS; do
    mpi_cc "$mpi" -D_GNU_SOURCE "$BATS_TEST_DIRNAME/programs/large_counts.c" -o large_counts
    launch "$mpi" -n 2 ./large_counts
    [[ $(grep -E '^(all|odd|peer) ' profile | cut -d ' ' -f -4 | xargs) == "odd 4 0 all allreduce 2 800 all reduce_scatter 2 240 peer 0 1 200" ]]
    launch "$mpi" -n 2 ./large_counts nonblocking
    grep -qx "odd 2 0" profile
  done
}

@test "its file for MPI 3 has all the same functions but the large-count forms" {
  exports() { nm --dynamic --defined-only "$1" | cut -d ' ' -f 3; }
  diff <(exports "$LIBRARY" | grep -v '_c$') <(exports "${LIBRARY%.so}3.so")
}

@test "a rank that passes segments on slowly does not have to keep all that were sent" {
  write_table "bcast data 1-9 1-9 "{1-65536\ until_refuted,65537-99999999\ always}" pipeline/2048"
  for mpi in $MPIS; do
    mpi_cc "$mpi" "$BATS_TEST_DIRNAME/programs/backlog.c" -Wl,--no-as-needed "$PWD/stage-$mpi.so" -o backlog
    for calls in 1 100 1000; do
      grown_mebibytes=$(SLOW=relay launch "$mpi" -n 3 ./backlog "$calls")
      (($(replaced) > 0 && grown_mebibytes < 40))
    done
  done
}

@test "a schedule that joins all ranks is not used where descriptors could run out" {
  mpi=${MPIS%% *}
  write_table "bcast data 1-9 1-9 1-999999 always linear/0"
  # Only the preload is to feel the limit.
  PRETENDED_DESCRIPTORS=12 launch "$mpi" -n 4 env LD_PRELOAD="$LIBRARY:$PWD/stage-$mpi.so" "./one_bcast-$mpi"
  [[ $(replaced) == 0 ]]
  PRETENDED_DESCRIPTORS=16 launch "$mpi" -n 4 env LD_PRELOAD="$LIBRARY:$PWD/stage-$mpi.so" "./one_bcast-$mpi"
  [[ $(replaced) == 4 ]]
}

@test "a helper that is missing or hangs does not fail the program" {
  SADVISE_MPI_HELPER=/missing launch "${MPIS##* }" -n 2 "./one_bcast-${MPIS##* }"
  printf '%s\n' '#!/bin/sh' "echo \$\$ >$PWD/hung" 'exec /bin/sleep 200' >hanging && chmod +x hanging
  SADVISE_MPI_HELPER=$PWD/hanging launch "${MPIS##* }" -n 2 "./one_bcast-${MPIS##* }"
  [[ -s hung && $(ps -o state= -p "$(<hung)") != S ]]
}

@test "model broadcast prints the rounds" {
  run -0 "$BUILD/sadvise" model broadcast --ranks 6 --segments 3 --json
  [[ $(jq --compact-output '[(.rounds | length), .rounds[1]]' <<<"$output") == "[5,[[0,5,1],[4,3,0]]]" ]]
  run -2 "$BUILD/sadvise" model broadcast --ranks 99999999999 --segments 99999999999
}
