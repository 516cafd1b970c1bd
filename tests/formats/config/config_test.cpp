#include "advisor/formats/config/config.hpp"

#include <gmock/gmock.h>

#include "advisor/formats/config/time_option.hpp"
#include "advisor/formats/config/words.hpp"
#include "tests/support/errors.hpp"

namespace sadvise {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

TEST(Config, IsInShadowUnlessToldOtherwise) {
  EXPECT_EQ(read_config({"f", "# empty\n"}).policy.mode, Mode::shadow);
}

TEST(Config, PreloadsLinkedProgramsUnlessOneOfAJobsPartitionsSaysOtherwise) {
  const Config config = read_config({"f", "partitions: {gpu: {preload: Asked}}\n"});
  EXPECT_EQ(config.policy_for("main").preload, Preloading::linked);
  EXPECT_EQ(config.policy_for("main,gpu").preload, Preloading::asked);
  EXPECT_THROW(read_config({"f", "preload: true\n"}), Error);
}

TEST(Config, StartsAPartitionFromTheSitesSettingsWhereverTheyStand) {
  const Config config =
      read_config({"f",
                   "\xEF\xBB\xBFpartitions: {Debug: {Mode: APPLY}}\r\nhints: no\r\nmode: off\r\n"
                   "server: head:7000\r\nmpi: [openmpi-5.0, mpich-4.0]\r\n"});
  EXPECT_EQ(config.policy_for("Debug").mode, Mode::apply);
  EXPECT_FALSE(config.policy_for("Debug").hints);
  EXPECT_EQ(config.policy_for("main").mode, Mode::off);
  EXPECT_EQ(config.policy_for("Debug,main").mode, Mode::off);
  EXPECT_FALSE(config.off_everywhere());
  EXPECT_EQ(config.port, 7000);
  EXPECT_THAT(config.mpi, ::testing::ElementsAre("openmpi-5.0", "mpich-4.0"));
}

TEST(Config, NamesTheLineTheKeyAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"mode: apply\nmod: off", "f:2: mod: unknown key"},
      {"mode: apply\nmode: off", "f:2: mode: the key is given twice"},
      {"partitions:\n  a:\n    mode: on", "f:3: mode: 'on' is not one of off, shadow, apply"},
      {"control_percent: 101", "f:1: control_percent: expected a number from 0 to 100"},
      {"hints_directory: hints", "f:1: hints_directory: expected an absolute path"},
      {"advise: quick", "f:1: advise: 'quick' is not one of"},
      {"network: 5", "f:1: expected 'key: value' here"},
  };
  for (const auto& each : cases)
    EXPECT_THAT(error_of([&] { read_config({"f", each.first}); }), HasSubstr(each.second));
}

TEST(Words, LetALevelOverrideOnlyAnEarlierOff) {
  EXPECT_EQ(write_words(read_words("Fast, tag=Run7,pattern=halo3d", read_words("off"))),
            "fast,pattern=halo3d,tag=Run7");
  EXPECT_TRUE(read_words("off,fast").off);
  EXPECT_TRUE(read_words("verbose", read_words("off")).off);
}

TEST(TimeOption, TakesSacctsSpellings) {
  const UnixTime noon = parse_time_option("2026-03-04T12:00", 0);
  EXPECT_EQ(parse_time_option("now-2days", noon), noon - 2 * 86400);
  EXPECT_EQ(parse_time_option("13:00:05", noon), noon + 3605);
  EXPECT_EQ(parse_time_option("today", noon), noon - 12 * 3600);
  EXPECT_EQ(parse_time_option("03/04/26", 0), noon - 12 * 3600);
  EXPECT_THAT(error_of([] { parse_time_option("4.3.2026", 0); }), HasSubstr("is not a time"));
}

TEST(TimeOption, TakesALaterMonthAsLastYearsAndRefusesADayThatIsNone) {
  const UnixTime now = parse_time_option("2026-01-03", 0);
  EXPECT_EQ(parse_time_option("12/28", now), parse_time_option("2025-12-28", 0));
  EXPECT_EQ(parse_time_option("01/20", now), parse_time_option("2026-01-20", 0));
  EXPECT_EQ(parse_time_option("02/29/24", now), parse_time_option("2024-02-29", 0));
  for (const char* text : {"2026-02-31", "2026-04-31T10:00", "02/29", "2026-02-31T10:00:00Z"})
    EXPECT_THAT(error_of([&] { parse_time_option(text, now); }), HasSubstr("is not a")) << text;
}

TEST(TimeOption, TakesAShortUnit) {
  EXPECT_EQ(parse_time_option("now-6min", 1000), 640);
  EXPECT_EQ(parse_time_option("now+1d", 0), 86400);
  EXPECT_EQ(parse_time_option("now-365", 1000), 635);
  EXPECT_EQ(parse_time_option("now-6m", 1000), 640);
  EXPECT_THAT(error_of([] { parse_time_option("now-6months", 0); }), HasSubstr("is not a time"));
}

}  // namespace
}  // namespace sadvise
