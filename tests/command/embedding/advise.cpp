// A program outside the project that uses the installed library. usage: advise DATABASE

#include <sadvise/advisor.hpp>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const sadvise::Advisor advisor(argv[1]);

  sadvise::PlacementQuestion placement;
  placement.nodes = 4;
  sadvise::AlgorithmQuestion algorithm;
  for (const std::string& node : advisor.place(placement).nodes) algorithm.nodelist += node + ',';
  std::cout << algorithm.nodelist << ' ' << advisor.choose_algorithm(algorithm).algorithm << '\n';
}
