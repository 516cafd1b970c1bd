#include "models/core/reason.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <regex>

#include "tests/support/shell.hpp"

namespace sadvise {
namespace {

TEST(Reasons, TheManualListsEveryOneAndNoOther) {
  std::map<std::string, std::string> listed;
  std::ifstream manual(testing::source_path("docs/reasons.md"));
  const std::regex row(R"(\| `(\w+)` \| ([^|]*) \|.*)");
  std::smatch cells;
  for (std::string line; std::getline(manual, line);) {
    if (std::regex_match(line, cells, row)) listed[cells[1]] = cells[2];
  }
  std::map<std::string, std::string> known;
  for (const std::string name : names_of(ReasonCode{})) {
    if (!name.empty()) known[name] = sentence_of(parse_named<ReasonCode>(name));
  }
  EXPECT_THAT(listed, ::testing::ContainerEq(known));
}

TEST(Reasons, ACodeOfALaterReleaseIsNoError) {
  EXPECT_EQ(parse_named<ReasonCode>("not_invented_yet"), ReasonCode::other);
}

}  // namespace
}  // namespace sadvise
