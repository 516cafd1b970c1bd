#include "advisor/formats/text/hostlist.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "tests/support/errors.hpp"

namespace sadvise {
namespace {

using testing::error_of;
using ::testing::HasSubstr;
using Names = std::vector<std::string>;

TEST(Hostlist, TakesItsWidthFromTheLowBound) {
  EXPECT_EQ(expand_hostlist("n[08-11]"), (Names{"n08", "n09", "n10", "n11"}));
  EXPECT_EQ(expand_hostlist("n[001-3]"), (Names{"n001", "n002", "n003"}));
  EXPECT_EQ(expand_hostlist("n[9-011]"), (Names{"n9", "n10", "n11"}));
}

TEST(Hostlist, MultipliesBracketsAndKeepsSuffixes) {
  EXPECT_EQ(expand_hostlist("r[1-2]n[1,3]-ib"), (Names{"r1n1-ib", "r1n3-ib", "r2n1-ib", "r2n3-ib"}));
}

TEST(Hostlist, KeepsOrderAndRepeatsAcrossAnySeparator) {
  EXPECT_EQ(expand_hostlist("b,,a c\tb\ncn[1, 3]"), (Names{"b", "a", "c", "b", "cn1", "cn3"}));
}

TEST(Hostlist, LeavesALongNumberInANameAlone) {
  const Names names{"s123456789012345678901234", "s123456789012345678901235"};
  EXPECT_EQ(expand_hostlist(compress_hostlist(names)), names);
}

TEST(Hostlist, RefusesBadSyntax) {
  for (const char* bad :
       {"n[3-1]", "n[]", "n[1,]", "n[a-c]", "n[1-5:2]", "n[1-2", "n1]", "n[[1]]", "n\x1b"}) {
    EXPECT_THAT(error_of([&] { expand_hostlist(bad); }), HasSubstr("cannot expand hostlist")) << bad;
  }
}

TEST(Hostlist, RefusesOverAMillionNamesWithoutExpandingThem) {
  EXPECT_EQ(count_hostlist("n[1-1000]c[1-1000]"), 1'000'000);
  for (const char* huge :
       {"n[1-1000]c[1-1000],x", "n[0-999999999999999999]", "a[1-65536]b[1-65536]c[1-65536]d[1-65536]"}) {
    EXPECT_THAT(error_of([&] { expand_hostlist(huge); }), HasSubstr("over a million names")) << huge;
  }
}

TEST(Hostlist, CompressesRuns) {
  EXPECT_EQ(compress_hostlist({"n08", "n09", "n10", "n12", "login", "m9", "m10"}),
            "n[08-10,12],login,m[9-10]");
}

TEST(Hostlist, ExpandsWhatItCompressed) {
  EXPECT_TRUE(rc::check([] {
    Names names(*rc::gen::inRange(0, 30));
    for (std::string& name : names) {
      name = fmt::format("{}{:0{}}", *rc::gen::element("n", "r1n", ""), *rc::gen::inRange(7, 13),
                         *rc::gen::inRange(1, 4));
    }
    RC_ASSERT(expand_hostlist(compress_hostlist(names)) == names);
  }));
}

}  // namespace
}  // namespace sadvise
