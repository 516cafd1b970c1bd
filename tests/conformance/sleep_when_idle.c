// A preload that makes a waiting rank sleep briefly. There are more ranks than cores, and MPICH polls UCX
// without pause. Open MPI yields, but on a busy machine that gives a whole time slice to some other program.

#include <dlfcn.h>
#include <sched.h>
#include <stddef.h>
#include <time.h>

static void sleep_briefly(void) { nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL); }

int sched_yield(void) {
  sleep_briefly();
  return 0;
}

unsigned ucp_worker_progress(void* worker) {
  static unsigned (*progress)(void*);
  if (progress == NULL) *(void**)&progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
  const unsigned events = progress(worker);
  if (events == 0) sleep_briefly();
  return events;
}
