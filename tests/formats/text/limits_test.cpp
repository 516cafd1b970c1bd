// Input that is far too large or too deep.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "advisor/formats/config/config.hpp"
#include "advisor/formats/text/csv.hpp"
#include "advisor/formats/topology/topology_file.hpp"
#include "tests/support/errors.hpp"

namespace sadvise {
namespace {

using ::testing::HasSubstr;

std::string times_over(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t time = 0; time < times; ++time) all += text;
  return all;
}

TEST(Limits, ATableIsRefusedBeforeItIsSplit) {
  const auto refusal = [](const std::string& content) {
    return testing::error_of([&] { read_csv_table({"t", content}, {"a", "b"}); });
  };
  EXPECT_EQ(refusal("a,b\n" + std::string(20'000, ',')), "t:2: the line has over 10000 columns");
  EXPECT_THAT(refusal(times_over(std::string(5000, ';') + '\n', 2001)), HasSubstr("limit of 10000000 cells"));
  EXPECT_THAT(refusal(std::string(8'000'001, '\n')), HasSubstr("limit of 8000000 lines"));
}

TEST(Limits, AChainOfSwitchesIsRefused) {
  const auto refusal = [](int switches) {
    std::string text = "SwitchName=s0 Nodes=n1\n";
    for (int index = 1; index < switches; ++index)
      text += fmt::format("SwitchName=s{} Switches=s{}\n", index, index - 1);
    return testing::error_of([&] { read_topology({"t", text}); });
  };
  EXPECT_EQ(refusal(64), "no error");
  EXPECT_EQ(refusal(65), "t:65: the tree has over 64 levels of switches");
  EXPECT_THAT(refusal(50'001), HasSubstr("over 50000 switches"));
}

TEST(Limits, DeepYamlIsCalledThat) {
  std::string indented;
  for (std::size_t depth = 0; depth < 1000; ++depth) indented += std::string(depth, ' ') + "a:\n";
  for (const std::string& text : {std::string(100'000, '['), "mode: " + times_over("{a: \n", 5000),
                                  times_over("- ", 5000) + "a", indented})
    EXPECT_THAT(testing::error_of([&] {
                  read_config({"c", text});
                }),
                HasSubstr("nested more than 64 levels"));
  EXPECT_THAT(testing::error_of([] {
                read_config({"c", std::string(3U << 20U, ',')});
              }),
              HasSubstr("limit of 2 MiB"));
}

}  // namespace
}  // namespace sadvise
