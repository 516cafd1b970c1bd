/* Prints what Open MPI's monitoring component counts during single calls of collectives.
 *
 * usage: OMPI_MCA_pml_monitoring_enable=1 OMPI_MCA_coll_tuned_use_dynamic_rules=1 count_messages CASES
 * RESULTS A line of CASES is COLLECTIVE ALGORITHM_NUMBER SEGMENT_BYTES RANKS BYTES, and runs on the first
 * RANKS ranks. Each rank writes RESULTS.RANK, with lines CASE FROM TO MESSAGES BYTES. */
#include <dlfcn.h>
#include <stdio.h>

#include "one_call.h"

enum { MAX_RANKS = 64, MAX_TEXT = 256 };

static MPI_T_pvar_session session;

/* Open MPI 4.1 withdraws the counters from MPI_T during MPI_Init, although it goes on counting. */
static void offer_counters_again(void) {
  void* library = dlopen("libmca_common_monitoring.so.50", RTLD_NOW | RTLD_NOLOAD);
  if (library == NULL) return;
  void (*register_counters)(void*) = NULL;
  *(void**)&register_counters = dlsym(library, "mca_common_monitoring_register");
  register_counters(NULL);
}

static MPI_T_pvar_handle start_counter(const char* name) {
  int values = 0;
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_T_pvar_handle counter = MPI_T_PVAR_HANDLE_NULL;
  int index = 0;
  if (MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_SIZE, &index) != MPI_SUCCESS) MPI_Abort(world, 3);
  MPI_T_pvar_handle_alloc(session, index, &world, &counter, &values);
  MPI_T_pvar_start(session, counter);
  return counter;
}

/* A communicator takes its algorithms from these when it is made. Some collectives have no segment size. */
static void set_parameter(const char* collective, const char* suffix, int value) {
  char name[MAX_TEXT];
  int index = 0;
  int values = 0;
  MPI_T_cvar_handle parameter = MPI_T_CVAR_HANDLE_NULL;
  snprintf(name, sizeof name, "coll_tuned_%s_algorithm%s", collective, suffix);
  if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS) return;
  MPI_T_cvar_handle_alloc(index, NULL, &parameter, &values);
  if (MPI_T_cvar_write(parameter, &value) != MPI_SUCCESS) MPI_Abort(MPI_COMM_WORLD, 4);
  MPI_T_cvar_handle_free(&parameter);
}

static long next_number(void) { return strtol(strtok(NULL, " "), NULL, 10); }

int main(int argc, char** argv) {
  int rank = 0;
  int provided = 0;
  MPI_Init(&argc, &argv);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  offer_counters_again();
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle counters[2] = {start_counter("pml_monitoring_messages_count"),
                                   start_counter("pml_monitoring_messages_size")};
  if (argc != 3) MPI_Abort(MPI_COMM_WORLD, 2);
  char line[MAX_TEXT];
  snprintf(line, sizeof line, "%s.%d", argv[2], rank);
  FILE* cases = fopen(argv[1], "r");
  FILE* results = fopen(line, "w");

  for (int number = 0; fgets(line, sizeof line, cases) != NULL; ++number) {
    const char* collective = strtok(line, " ");
    set_parameter(collective, "", (int)next_number());
    set_parameter(collective, "_segmentsize", (int)next_number());
    const long ranks = next_number();
    const long bytes = next_number();
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    set_parameter(collective, "", 0);
    if (comm == MPI_COMM_NULL) continue;

    size_t before[2][MAX_RANKS];
    size_t after[2][MAX_RANKS];
    double* in = calloc(bytes + 1, 1);
    double* out = calloc(bytes + 1, 1);
    for (int kind = 0; kind < 2; ++kind) MPI_T_pvar_read(session, counters[kind], before[kind]);
    call_collective(collective, bytes, in, out, comm);
    for (int kind = 0; kind < 2; ++kind) MPI_T_pvar_read(session, counters[kind], after[kind]);
    for (int to = 0; to < ranks; ++to) {
      if (to == rank || after[0][to] == before[0][to]) continue;
      fprintf(results, "%d %d %d %zu %zu\n", number, rank, to, after[0][to] - before[0][to],
              after[1][to] - before[1][to]);
    }
    free(in);
    free(out);
    MPI_Comm_free(&comm);
  }
  fclose(results);
  fclose(cases);
  for (int kind = 0; kind < 2; ++kind) MPI_T_pvar_handle_free(session, &counters[kind]);
  MPI_T_pvar_session_free(&session);
  MPI_T_finalize();
  MPI_Finalize();
  return 0;
}
