// sadvise-probe: the MPI program that `sadvise probe` runs through Slurm.

#include <mpi.h>
#include <unistd.h>

#include <iostream>
#include <string_view>

#include "advisor/formats/measurements/probe_lines.hpp"
#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/text/text.hpp"
#include "advisor/probe/collective_probe.hpp"
#include "advisor/probe/command_timing.hpp"
#include "advisor/probe/emulated_job.hpp"
#include "advisor/probe/network_probe.hpp"
#include "advisor/probe/speed_probe.hpp"
#include "models/core/error.hpp"

int main(int argc, char** argv) {
  // The timed program starts MPI itself.
  if (argc > 2 && std::string_view(argv[1]) == "time") return sadvise::probe::time_command(argv + 2) ? 0 : 1;
  // "verify SECONDS [speeds]" may run outside a job, where no time limit of Slurm's would end it.
  if (argc > 2 && std::string_view(argv[1]) == "verify") alarm(sadvise::parse_count(argv[2]).value_or(1));
  try {
    if (argc > 1 && std::string_view(argv[1]) == "collective")
      sadvise::probe::restart_with_preload({argv, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "sadvise-probe: " << error.what() << '\n';
    return 1;
  }
  MPI_Init(&argc, &argv);
  try {
    const std::string_view task = argc > 1 ? argv[1] : "";
    const sadvise::probe::World world;
    if (task == "network" || task == "verify") {
      sadvise::probe::probe_network(world, sadvise::read_probe_plan(world.shared_input()));
      if (argc == 4 && std::string_view(argv[3]) == "speeds") sadvise::probe::probe_speeds(world);
    } else if (task == sadvise::probe::preloaded_collective_task) {
      sadvise::probe::probe_collective(world, {argv + 2, argv + argc});
    } else if (task == "emulate" && argc == 3) {
      sadvise::probe::emulate_job(world, sadvise::expand_hostlist(argv[2]));
    } else if (task == "exchange" && argc == 3) {
      sadvise::probe::time_exchange(world, sadvise::expand_hostlist(argv[2]));
    } else {
      throw sadvise::Error("there is no such task; start the program through sadvise probe");
    }
  } catch (const std::exception& error) {
    std::cerr << "sadvise-probe: " << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
