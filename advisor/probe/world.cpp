#include "advisor/probe/world.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <numeric>
#include <thread>
#include <vector>

#include "advisor/formats/text/text.hpp"
#include "models/core/plural.hpp"

namespace sadvise::probe {

std::string from_rank_zero(std::string text) {
  int size = static_cast<int>(text.size());
  MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  text.resize(size);
  MPI_Bcast(text.data(), size, MPI_CHAR, 0, MPI_COMM_WORLD);
  return text;
}

World::World() {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  const char* const node = std::getenv("SLURMD_NODENAME");
  if (node == nullptr) throw Error("cannot tell this node's name: start the program through sadvise probe");
  node_ = node;
  int rank = 0;
  for (const std::string& name : split_list(from_rank_zero(gathered(fmt::format("{},", node))))) {
    rank_of_node_.emplace(name, rank++);
  }
}

int World::rank_on(const std::string& node) const {
  const auto found = rank_of_node_.find(node);
  if (found != rank_of_node_.end()) return found->second;
  throw Error(fmt::format("cannot probe {}: MPI reports {}, and none runs there; does srun need --mpi?", node,
                          quantity(ranks_, "rank")));
}

std::string World::shared_input() const {
  return from_rank_zero(rank_ == 0 ? std::string(std::istreambuf_iterator<char>(std::cin), {})
                                   : std::string());
}

std::string World::gathered(const std::string& text) const {
  const int size = static_cast<int>(text.size());
  std::vector<int> sizes(ranks_);
  MPI_Gather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
  std::vector<int> offsets(ranks_);
  std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
  std::string all(offsets.back() + sizes.back(), '\0');
  MPI_Gatherv(text.data(), size, MPI_CHAR, all.data(), sizes.data(), offsets.data(), MPI_CHAR, 0,
              MPI_COMM_WORLD);
  return all;
}

void World::print(const std::string& text) const { std::cout << gathered(text) << std::flush; }

void wait_for_all() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace sadvise::probe
