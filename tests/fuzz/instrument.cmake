# tests/sanitize has this included after project(), with SADVISE_SANITIZERS set as for -fsanitize.

function(sadvise_targets_under folder)
  get_directory_property(own DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  list(APPEND targets ${own})
  foreach(child IN LISTS children)
    sadvise_targets_under("${child}")
  endforeach()
  set(targets ${targets} PARENT_SCOPE)
endfunction()

function(sadvise_instrument target)
  get_target_property(type ${target} TYPE)
  get_target_property(sources ${target} SOURCES)
  if(type STREQUAL "MODULE_LIBRARY" OR target STREQUAL "sadvise_mpi_code")
    # Slurm and users' programs load these, and have no sanitizer's runtime. A trap needs none, and fails the test.
    target_compile_options(${target} PRIVATE -fsanitize=undefined -fno-sanitize=vptr,function -fsanitize-trap=undefined)
    return()
  elseif(type MATCHES "UTILITY|INTERFACE" OR NOT sources MATCHES "\\.cpp")
    return()  # the C programs are the tests' MPI jobs
  endif()
  if(SADVISE_SANITIZERS MATCHES "address" AND target MATCHES "^sadvise_(models|fabric_judge)$")
    target_compile_options(${target} PRIVATE -O1)  # their tests would take too long without
  else()
    target_compile_options(${target} PRIVATE -O0)
  endif()

  target_compile_options(${target} PRIVATE -fsanitize=${SADVISE_SANITIZERS} -fno-sanitize-recover=all)
  target_link_options(${target} PRIVATE -fsanitize=${SADVISE_SANITIZERS})
  if(SADVISE_SANITIZERS MATCHES "address" AND target MATCHES "^(fuzzer|sadvise_(formats|helper|protocol|weights))$")
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  if(type STREQUAL "EXECUTABLE")
    target_link_libraries(${target} PRIVATE sanitizer_options)
    if(target STREQUAL "sadvise-probe")
      target_link_libraries(${target} PRIVATE no_leak_check)
    endif()
  elseif(type STREQUAL "SHARED_LIBRARY")
    target_link_options(${target} PRIVATE LINKER:-z,undefs)  # the program brings the runtime
  endif()
endfunction()

function(sadvise_instrument_all)
  sadvise_targets_under("${PROJECT_SOURCE_DIR}")
  # The helper starts with no environment, and the lab clears its own, so the options are built into each program.
  file(CONFIGURE OUTPUT sanitizer_options.c CONTENT [[
#define OPTIONS "log_path=${SADVISE_REPORTS}/report:log_exe_name=1:print_stacktrace=1"
const char* __asan_default_options(void) { return OPTIONS ":detect_stack_use_after_return=1:handle_abort=1"; }
const char* __ubsan_default_options(void) { return OPTIONS; }
const char* __tsan_default_options(void) { return OPTIONS ":second_deadlock_stack=1"; }

// Clang 14's thread sanitizer does not see std::timed_mutex take its lock through this function.
#include <errno.h>
#include <pthread.h>
int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const struct timespec* deadline) {
  for (struct timespec now;; nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL)) {
    if (pthread_mutex_trylock(mutex) == 0) return 0;
    clock_gettime(clock, &now);
    if (now.tv_sec != deadline->tv_sec ? now.tv_sec > deadline->tv_sec : now.tv_nsec >= deadline->tv_nsec) return ETIMEDOUT;
  }
}
]])
  add_library(sanitizer_options OBJECT "${PROJECT_BINARY_DIR}/sanitizer_options.c")
  # For the one program that starts Open MPI, whose plugins leak and are unloaded before a rule could name them.
  file(CONFIGURE OUTPUT no_leak_check.c CONTENT "int __lsan_is_turned_off(void) { return 1; }\n")
  add_library(no_leak_check OBJECT "${PROJECT_BINARY_DIR}/no_leak_check.c")
  foreach(target IN LISTS targets)
    sadvise_instrument(${target})
  endforeach()
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

cmake_language(DEFER CALL sadvise_instrument_all)
