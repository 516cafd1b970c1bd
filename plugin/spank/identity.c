/* In C, because C++ would give these constants internal linkage and Slurm would not find them. */
#include <slurm/spank.h>

SPANK_PLUGIN(sadvise, 1)
