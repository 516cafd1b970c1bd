#pragma once

#include <stddef.h>

/* The broadcasts that this thread has brought to the MPI library itself. */
int library_broadcasts(void);

/* Memory that only the library's broadcast can reach, as a GPU's is. */
void* allocate_on_device(size_t bytes);
