# Builds the conformance suite's programs for one MPI library. Run in build/conformance, with a name from
# tests/support/mpi.bash as MPI.
# MPICH's own configure would take longer than the quick part of the suite, so its findings are stated here.

here := $(dir $(lastword $(MAKEFILE_LIST)))
tests := mpich-tests
with_mpi := bash -c 'source $(here)../support/mpi.bash && "$$0" $(MPI) "$$@"'
cc := $(with_mpi) mpi_cc

# The tests keep to the standard, and those of neighbour collectives are empty unless asked for.
# The datatype pool uses MPI-1 names, which Open MPI hides by default.
flags := -w -I$(tests)/include -I$(tests)/dtpools/include -DUSE_STRICT_MPI -DTEST_NEIGHB_COLL \
  -DOMPI_OMIT_MPI1_COMPAT_DECLS=0 -DTHREAD_PACKAGE_NAME=THREAD_PACKAGE_NONE \
  $(addprefix -DHAVE_,STDARG_H STDINT_H STDLIB_H STRING_H UNISTD_H LONG_DOUBLE LONG_LONG MPI_WIN_CREATE)
headers := $(tests)/include/mpitestconf.h $(tests)/dtpools/dtpoolsconf.h
support := $(addprefix $(tests)/util/,mtest.c mtest_common.c mtest_single.c) $(wildcard $(tests)/dtpools/src/*.c)

$(headers):
	touch $@

$(MPI)/support.o: $(support) | $(headers)
	$(CC) $(flags) $(shell $(with_mpi) mpi_includes) -r $^ -o $@

$(MPI)/coll/%: $(tests)/coll/%.c $(MPI)/support.o
	$(cc) $(flags) $^ -lm -o $@

$(MPI)/own/%: $(here)programs/%.c
	$(cc) -O1 $< -o $@

$(MPI)/own/hazards: $(here)../lab/programs/hazards.c
	$(cc) -O1 $< -lm -o $@

$(MPI)/own/collective: $(here)../lab/programs/collective.c
	$(cc) -O1 $< -o $@

$(MPI)/stage.so: $(here)../plugin/mpi/programs/stage.c
	$(cc) -O1 -D_GNU_SOURCE -shared -fPIC $< -o $@

$(MPI)/tool.so: $(here)../plugin/mpi/programs/tool.c
	$(cc) -O1 -shared -fPIC $< -o $@

sleep_when_idle.so: $(here)sleep_when_idle.c
	$(CC) -O1 -D_GNU_SOURCE -shared -fPIC $< -o $@
