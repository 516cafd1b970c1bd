#include <fmt/format.h>

#include "advisor/command/command.hpp"
#include "advisor/formats/topology/fabric_generator.hpp"

namespace sadvise::command {
namespace {

class Generate final : public Command {
  std::vector<Option> options() override {
    return {
        {"description", "WORDS",
         "fat-tree LEAVESxSPINES, fat-tree PODSxLEAVESxSPINESxCORES, torus AxB..., mesh AxB..., hypercube "
         "DIMENSIONS or irregular SWITCHES; then any of nodes=N (a switch), speed=4xEDR, failed=N (cables), "
         "seed=N and, if irregular, links=N",
         [this](const std::string& word) { words_.push_back(printable(word)); }, true, true}};
  }

  void run(Session&) override {
    try {
      fmt::print("{}", generate_fabric(fmt::format("{}", fmt::join(words_, " "))));
    } catch (const Error& error) {
      throw UsageError(error.what());
    }
  }

  std::vector<std::string> words_;
};

}  // namespace

std::shared_ptr<Command> generate_command() { return std::make_shared<Generate>(); }

}  // namespace sadvise::command
