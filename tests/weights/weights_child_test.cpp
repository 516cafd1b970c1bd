#include "advisor/weights/weights_child.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise {
namespace {

using namespace std::chrono_literals;

TEST(WeightsChild, GivesUpOnASilentChildAndHasItUndoWhatItDoesLate) {
  const testing::ScratchFolder folder;
  const std::string script = R"(until [ -e "$0/thawed" ]; do sleep 0.05; done
      while read -r order; do echo "$order" >>"$0/orders"; echo ok; done)";
  {
    WeightsChild child({"sh", "-c", script, folder / ""}, 200ms);
    const auto failure = [&](const std::vector<WeightChange>& changes) {
      return testing::error_of([&] { child.order(WeightSet::lease, changes); });
    };
    for (const std::vector<WeightChange>& changes :
         {std::vector<WeightChange>{{"a", 5, 4}}, {{"b", 5, 4}}, {}, {}})
      EXPECT_THAT(failure(changes), ::testing::HasSubstr("has not answered in time"));
    folder.write("thawed", "");
    const auto give_up = std::chrono::steady_clock::now() + 30s;
    while (failure({}).find("has not answered") != std::string::npos &&
           std::chrono::steady_clock::now() < give_up)
      std::this_thread::sleep_for(50ms);
  }
  std::ostringstream orders;
  orders << std::ifstream(folder / "orders").rdbuf();
  EXPECT_THAT(orders.str(), ::testing::MatchesRegex("lease a:5:4\n(lease\n){2,}"));
}

TEST(WeightsChild, TellsARefusalFromAnEnd) {
  WeightsChild child({"sh", "-c", "read -r order; echo no; read -r order"}, 30s);
  EXPECT_EQ(testing::error_of([&] { child.order(WeightSet::tier, {}); }), "no");
  EXPECT_FALSE(child.order(WeightSet::tier, {}));
}

TEST(OutputWithin, KillsAProgramThatHangs) {
  EXPECT_FALSE(run_with_timeout({"sh", "-c", "echo some; sleep 1000"}, 100ms));
  const Output output = run_with_timeout({"sh", "-c", "echo a; echo b"}, 30s).value();
  EXPECT_THAT(output.lines, ::testing::ElementsAre("a", "b"));
  EXPECT_TRUE(output.succeeded);
}

}  // namespace
}  // namespace sadvise
