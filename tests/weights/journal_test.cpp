#include "advisor/weights/journal.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise {
namespace {

using testing::error_of;
using ::testing::HasSubstr;
using Weights = std::map<std::string, std::uint32_t>;

class Journal : public ::testing::Test {
 protected:
  /// Each call opens the file anew, as after a crash.
  WeightJournal journal() {
    return {folder / "journal",
            {[this](const std::vector<std::string>& named) {
               Weights shown = weights;
               if (std::ranges::count(named, hidden_node) == 0) shown.erase(hidden_node);
               return shown;
             },
             [this](const std::vector<std::string>& nodes, std::uint32_t weight) {
               for (const std::string& node : nodes) weights[node] = weight;
               if (calls_until_failure-- == 0) throw Error("the answer was lost");
             }}};
  }

  const testing::ScratchFolder folder;
  const Weights site{{"a", 10}, {"b", 10}, {"c", 20}};
  const std::vector<WeightChange> changes{{"a", 10, 9}, {"c", 20, 19}};
  Weights weights = site;
  std::string hidden_node;
  int calls_until_failure = -1;
};

TEST_F(Journal, PutsWeightsBackWhicheverCallFailed) {
  for (int failing = 0; failing < 4; ++failing) {
    calls_until_failure = failing;
    EXPECT_EQ(error_of([&] {
                journal().apply(changes);
                journal().undo();
              }),
              "the answer was lost");
    journal().undo();
    EXPECT_EQ(weights, site) << failing;
  }
}

TEST_F(Journal, ReplacesOneSetOfChangesByTheNext) {
  journal().apply(changes);
  journal().apply({{"b", 10, 9}});
  EXPECT_EQ(weights, (Weights{{"a", 10}, {"b", 9}, {"c", 20}}));
}

TEST_F(Journal, NeverOverwritesAWeightThatTheSiteSet) {
  journal().apply(changes);
  weights["a"] = 50;
  EXPECT_THAT(journal().undo(), ::testing::ElementsAre("c"));
  EXPECT_THAT(error_of([&] { journal().apply(changes); }), HasSubstr("a: it is no longer 10"));
  EXPECT_EQ(weights, (Weights{{"a", 50}, {"b", 10}, {"c", 20}}));
}

TEST_F(Journal, LeavesOurValueWhereTheSiteHasMovedTheWholeClassToIt) {
  journal().apply({{"a", 10, 11}});
  weights["b"] = 11;
  EXPECT_THAT(journal().undo(), ::testing::IsEmpty());
  EXPECT_EQ(weights["a"], 11);
}

TEST_F(Journal, PutsBackANodeThatSlurmHasHiddenMeanwhile) {
  journal().apply(changes);
  hidden_node = "a";
  EXPECT_THAT(journal().undo(), ::testing::ElementsAre("a", "c"));
  EXPECT_EQ(weights, site);
}

TEST_F(Journal, IgnoresALineThatWasCutOff) {
  std::filesystem::permissions(folder.write("journal", "a:11:10 b:1"), std::filesystem::perms::owner_all);
  EXPECT_THAT(journal().undo(), ::testing::IsEmpty());
}

TEST_F(Journal, TrustsNoFileThatOthersCanWriteAndNoLargeChange) {
  std::filesystem::permissions(folder.write("journal", ""), std::filesystem::perms::all);
  EXPECT_THAT(error_of([&] { journal(); }), HasSubstr("cannot trust"));
  EXPECT_THAT(error_of([] { read_changes("a:10:1000"); }), HasSubstr("cannot read the weight change"));
}

}  // namespace
}  // namespace sadvise
