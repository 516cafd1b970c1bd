// Asks the installed library for nodes, and for an allreduce algorithm on them. It needs no daemon and no
// Slurm:
//
//   sadvise --db example.db import topology ../topology.conf
//   sadvise --db example.db import links ../links.csv
//   cmake -B build && cmake --build build
//   build/advise example.db

#include <sadvise/advisor.hpp>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: advise DATABASE\n";
    return 2;
  }
  try {
    const sadvise::Advisor advisor(argv[1]);

    sadvise::PlacementQuestion job;
    job.nodes = 4;
    const sadvise::PlacementAnswer placement = advisor.place(job);

    sadvise::AlgorithmQuestion allreduce;
    allreduce.level = "fast";  // at "exact" the answer is always the library's default
    for (const std::string& node : placement.nodes)
      allreduce.nodelist += (allreduce.nodelist.empty() ? "" : ",") + node;

    std::cout << "nodes: " << allreduce.nodelist << '\n'
              << "algorithm: " << advisor.choose_algorithm(allreduce).algorithm << '\n'
              << "predicted seconds: " << placement.predicted_seconds << ", and "
              << placement.baseline_seconds << " on Slurm's own choice\n";
  } catch (const std::exception& error) {
    std::cerr << "advise: " << error.what() << '\n';
    return 1;
  }
}
