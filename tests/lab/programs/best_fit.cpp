// usage: best_fit TOPOLOGY nodes|tasks|consecutive COUNT NAME=WEIGHT...
// Prints the nodes that the copy of Slurm's choice takes out of those named.

#include "advisor/decide/slurm_model/best_fit.hpp"

#include <iostream>

#include "advisor/formats/text/hostlist.hpp"
#include "advisor/formats/topology/topology_file.hpp"

int main(int argc, char** argv) {
  using namespace sadvise;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const Cluster cluster(read_topology(read_text_file(arguments.at(0))), {});
  const std::string& method = arguments.at(1);
  const std::size_t count = std::stoul(arguments.at(2));
  std::vector<FreeNode> free;
  for (const std::string& argument : std::span(arguments).subspan(3)) {
    const std::vector<std::string> fields = split_list(argument, '=');
    free.push_back(
        {cluster.find_node(fields.at(0)).value(), static_cast<std::uint32_t>(std::stoul(fields.at(1)))});
  }
  const SizedBy sized_by = method == "tasks" ? SizedBy::tasks : SizedBy::nodes;
  const std::vector<NodeId> taken =
      method == "consecutive" ? consecutive_fit(free, count) : best_fit(cluster, free, count, sized_by);
  std::cout << compress_hostlist(cluster.names_of(taken)) << '\n';
}
