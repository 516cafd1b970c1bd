#include "advisor/command/command.hpp"
#include "advisor/formats/measurements/benchmark_output.hpp"
#include "advisor/formats/measurements/links_csv.hpp"
#include "advisor/formats/topology/ibroute.hpp"
#include "advisor/formats/topology/topology_file.hpp"
#include "advisor/mpi/timings_file.hpp"
#include "advisor/protocol/advice.hpp"
#include "advisor/protocol/benchmarks.hpp"
#include "advisor/protocol/fabric.hpp"
#include "advisor/protocol/network.hpp"

namespace sadvise::command {
namespace {

class Import : public Command {
 protected:
  std::vector<Option> options() override {
    return {{"file", "FILE", "The file, or - for standard input", into(path_), true}};
  }
  TextFile file() const { return read_text_file(path_ == "-" ? "/dev/stdin" : path_); }

 private:
  std::string path_;
};

class ImportTopology final : public Import {
  void run(Session& session) override {
    session.show(session.ask(protocol::ImportTopology{read_topology(file())}));
  }
};

class ImportRoutes final : public Import {
  void run(Session& session) override {
    TextFile read = file();
    check_has_forwarding_tables(read);
    session.show(session.ask(protocol::ImportRoutes{std::move(read)}));
  }
};

class ImportLinks final : public Import {
  std::vector<Option> options() override {
    std::vector<Option> all = Import::options();
    all.push_back({"-N,--nodelist", "LIST", "Where a benchmark ran, in rank order (as the file says)",
                   into(nodelist_)});
    return all;
  }
  void run(Session& session) override {
    TextFile read = file();
    if (!nodelist_.empty() || recognise_benchmark(read))
      return session.show(session.ask(protocol::ImportBenchmark{std::move(read), nodelist_}));
    check_links_table(read);
    session.show(session.ask(protocol::ImportLinks{std::move(read)}));
  }

  std::string nodelist_;
};

class ImportTimings final : public Import {
  std::vector<Option> options() override {
    std::vector<Option> all = Import::options();
    all.push_back(
        {"--mpi", "LIBRARY", "The library that was timed (the site's first)", into_library(library_)});
    return all;
  }
  void run(Session& session) override {
    TextFile read = file();
    check_timings_table(read);
    session.show(session.ask(protocol::ImportTimings{std::move(read), library_}));
  }

  std::optional<LibraryName> library_;
};

}  // namespace

std::shared_ptr<Command> import_topology_command() { return std::make_shared<ImportTopology>(); }
std::shared_ptr<Command> import_routes_command() { return std::make_shared<ImportRoutes>(); }
std::shared_ptr<Command> import_links_command() { return std::make_shared<ImportLinks>(); }
std::shared_ptr<Command> import_timings_command() { return std::make_shared<ImportTimings>(); }

}  // namespace sadvise::command
