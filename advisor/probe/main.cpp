// sadvise-probe: the MPI program that `sadvise probe` runs through Slurm. Its plan comes on standard input.

#include <mpi.h>

#include <iostream>
#include <string_view>

#include "advisor/formats/probe_lines.hpp"
#include "advisor/probe/network_probe.hpp"
#include "models/core/error.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    const std::string_view task = argc == 2 ? argv[1] : "";
    if (task != "network") throw sadvise::Error("usage: sadvise-probe network <PLAN");
    const sadvise::probe::World world;
    sadvise::probe::probe_network(world, sadvise::read_probe_plan(world.shared_input()));
  } catch (const std::exception& error) {
    std::cerr << "sadvise-probe: " << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
