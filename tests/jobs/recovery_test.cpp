#include <gmock/gmock.h>

#include "advisor/mpi/hints_directory.hpp"
#include "db/database.hpp"
#include "db/maintenance_queries.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise::jobs {
namespace {

TEST(HintsDirectory, TellsWhyItCannotBeMadeAndRecovers) {
  const testing::ScratchFolder folder;
  const HintsDirectory directory(folder / "mount/hints");
  EXPECT_THROW(directory.keep_file("verdicts", "new"), Error);
  EXPECT_THAT(directory.problem().value(), ::testing::HasSubstr("cannot make the missing hints directory"));

  std::filesystem::create_directory(folder / "mount");
  for (const char* removed : {"mount/hints/verdicts", "mount/hints", "nothing"}) {
    directory.keep_file("verdicts", "new");
    EXPECT_EQ(std::filesystem::file_size(folder / "mount/hints/verdicts"), 3);
    EXPECT_FALSE(directory.problem());
    std::filesystem::remove_all(folder / removed);
  }
}

class DeletedDatabase : public ::testing::Test {
 protected:
  std::string failure_of_writing() {
    return testing::error_of([&] { db::add_audit_entry(database, {2, "root", "after", ""}); });
  }

  const testing::ScratchFolder folder;
  db::Database database{folder / "sadvise.db"};
};

TEST_F(DeletedDatabase, IsCalledSoAndWrittenAgainInFull) {
  db::add_audit_entry(database, {1, "root", "before", ""});
  EXPECT_FALSE(database.write_again_if_deleted());
  std::filesystem::remove(folder / "sadvise.db");
  EXPECT_THAT(failure_of_writing(), ::testing::HasSubstr("it was deleted while in use"));
  EXPECT_TRUE(database.write_again_if_deleted());
  failure_of_writing();
  db::Database reopened(folder / "sadvise.db");
  EXPECT_EQ(db::load_audit(reopened, 0).size(), 2);
}

TEST_F(DeletedDatabase, DoesNotOverwriteAFileThatHasTakenItsName) {
  std::filesystem::rename(folder.write("other", "other"), folder / "sadvise.db");
  EXPECT_THAT(testing::error_of([&] { database.write_again_if_deleted(); }),
              ::testing::HasSubstr("another file has replaced it"));
  EXPECT_EQ(std::filesystem::file_size(folder / "sadvise.db"), 5);
}

}  // namespace
}  // namespace sadvise::jobs
