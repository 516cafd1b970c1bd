// Input that is far too large or too deep.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "advisor/formats/accounting/sacct.hpp"
#include "advisor/formats/config/config.hpp"
#include "advisor/formats/text/csv.hpp"
#include "advisor/formats/topology/topology_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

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

TEST(Limits, ShortRowsCountWithTheCellsThatTheyLack) {
  const TextFile file{"t", times_over("x\n", 100'001)};
  EXPECT_THAT(testing::error_of([&] { read_csv_table(file, std::vector<std::string>(100, "a")); }),
              HasSubstr("limit of 10000000 cells"));
}

std::string refusal_of_file(const std::string& content) {
  const testing::ScratchFolder folder;
  return testing::error_of([&] { read_text_file(folder.write("t", content)); });
}

TEST(Limits, ALongLineIsRefusedAsItIsRead) {
  constexpr std::size_t most = 2U << 20U;
  EXPECT_EQ(refusal_of_file("a\r\n" + std::string(most, 'x') + "\r\n" + std::string(most, ',')), "no error");
  // What follows is not reached, or else it would be called binary.
  for (const char filler : {',', ' ', 'x'})
    EXPECT_THAT(refusal_of_file("a\r\nb\r" + std::string(2 * most, filler) + '\0'),
                HasSubstr("t:3: the line is over the limit of 2 MiB"));
  EXPECT_THAT(refusal_of_file(std::string(most + 1, 'x') + '\n'), HasSubstr("t:1: the line is over"));
}

TEST(Limits, AContinuedLineCountsWhole) {
  const TextFile file{"t", "\nSwitchName=s Nodes=" + times_over(std::string(1000, 'n') + ",\\\n", 2100)};
  EXPECT_EQ(testing::error_of([&] { read_topology(file); }), "t:2: the line is over the limit of 2 MiB");
}

TEST(Limits, EmptyRowsAreTakenAsFarAsASpreadsheetSavesThem) {
  EXPECT_EQ(refusal_of_file("a,b\r\n" + times_over(",,,,,,,\r\n", 1'048'575)), "no error");
  EXPECT_THAT(refusal_of_file("a\n" + std::string(3'000'000, '\n')),
              HasSubstr("t:2000002: the rows without a letter"));
  EXPECT_THAT(refusal_of_file(times_over(times_over("\"\"; \t|:", 1000) + '\n', 2500)),
              HasSubstr("or 16 MiB"));
}

TEST(Limits, ADumpMustHaveAJobNearItsStart) {
  const auto refusal = [](const std::string& rows) {
    std::istringstream dump("JobID|JobName|Start|Elapsed|State|NodeList\n" + rows);
    return testing::error_of([&] { read_sacct(dump, "t", [](SacctJob&&, std::uint64_t) {}); });
  };
  const std::string empty_rows(100'000, '\n');
  EXPECT_EQ(refusal(empty_rows), "cannot import t: it has no job within the limit of 100000 rows or 16 MiB");
  EXPECT_THAT(refusal("x\n" + empty_rows), HasSubstr("16 MiB; t:2: the row has 1 column"));
  EXPECT_THAT(refusal(times_over(std::string(1'000'000, '|') + '\n', 17)), HasSubstr("16 MiB"));
  EXPECT_EQ(refusal("1|md|1700000000|10:00|COMPLETED|n1\n" + empty_rows), "no error");
  EXPECT_EQ(refusal("1|md|None|00:00|PENDING|None assigned\n" + empty_rows), "no error");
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
