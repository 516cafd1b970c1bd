#pragma once

// spank.h declares the hooks outside its own extern "C" block.
#pragma GCC visibility push(default)
extern "C" {
#include <slurm/slurm.h>
#include <slurm/spank.h>
}
#pragma GCC visibility pop
