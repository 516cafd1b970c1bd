#include "advisor/mpi/tuning.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "advisor/mpi/libraries.hpp"
#include "advisor/mpi/timings_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/shell.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string timings_header = "collective,algorithm,nodes,tasks_per_node,bytes,seconds\n";

std::vector<Timing> timings_in(const std::string& text) {
  return read_timings({"t.csv", text}, "openmpi-4.1");
}

TEST(TimingsFile, ASpreadsheetsExportEqualsTheCleanFile) {
  const Timing timing{"openmpi-4.1", Collective::allgather, "ring", 8, 2, 1048576, 0.0815};
  EXPECT_THAT(timings_in(timings_header + "allgather,ring,8,2,1048576,0.0815\n"), ElementsAre(timing));
  EXPECT_THAT(
      timings_in(
          "\xEF\xBB\xBFMarch runs\r\nSeconds;Collective;Algorithm;Nodes;Tasks_per_node;Bytes\r\n;;;;;\r\n"
          "0,0815;Allgather;RING;8;2;1048576\r\n"),
      ElementsAre(timing));
}

TEST(TimingsFile, SegmentSizesTellRowsApart) {
  const auto timings = timings_in("segment_bytes," + timings_header +
                                  ",bcast,pipeline,8,1,65536,2\n8192,bcast,pipeline,8,1,65536,1\n");
  ASSERT_EQ(timings.size(), 2);
  EXPECT_EQ(timings[1].segment_bytes, 8192);
}

TEST(TimingsFile, TakesThePreloadsAlgorithmsUnderAnyLibrary) {
  const auto timings =
      read_timings({"t.csv", timings_header + "bcast,round_optimal,8,1,65536,2\nallgather,ring,8,1,64,1\n"},
                   "intelmpi-2021");
  ASSERT_EQ(timings.size(), 2);
  EXPECT_EQ(timings[0].algorithm, "sadvise_round_optimal_by_node");
  EXPECT_EQ(timings[1].algorithm, "sadvise_ring");
  EXPECT_EQ(timings_in(timings_header + "allgather,ring,8,1,64,1\n").front().algorithm, "ring");
}

TEST(TimingsFile, ABadRowIsNamedWithItsCause) {
  const std::map<std::string, std::string> causes{
      {"allgather,sparbit,8,1,64,1",
       "openmpi-4.1 has no allgather algorithm 'sparbit', only default, linear"},
      {"scan,default,8,1,64,1", "'scan' is not one of bcast"},
      {"bcast,chain,8,1,64,-1", "seconds must be above 0"},
      {"bcast,chain,8,1,64,nan", "seconds 'nan' is not a number"},
      {"bcast,chain,8.5,1,64,1", "nodes must be a whole number"},
      {"bcast,chain,4096,99999,64,1", "tasks_per_node must be a whole number from 1 to 64"},
      {"bcast,chain,8,1,-64,1", "bytes must be a whole number"},
      {"BCAST,default,8,1,64,2", "this row repeats the case of line 2"}};
  for (const auto& entry : causes) {
    EXPECT_THAT(
        testing::error_of([&] { timings_in(timings_header + "bcast,default,8,1,64,1\n" + entry.first); }),
        HasSubstr("t.csv:3: " + entry.second));
  }
  EXPECT_THAT(testing::error_of([] { timings_in(timings_header); }), HasSubstr("no timings"));
}

TEST(MpiVariables, TellTuningFromOtherSettings) {
  const MpiVariables tuning{{"OMPI_MCA_coll_tuned_bcast_algorithm", "3"},
                            {"OMPI_MCA_coll", "^han"},
                            {"OMPI_MCA_coll_ucc_enable", "1"},
                            {"MPIR_CVAR_BCAST_MIN_PROCS", "2"},
                            {"MPICH_ALLREDUCE_INTRA_ALGORITHM", "smp"},
                            {"MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE", "/x"},
                            {"MPIR_CVAR_ENABLE_HCOLL", "1"},
                            {"MVP_ALLREDUCE_COMPOSITION", "2"},
                            {"MVP_ENABLE_SHARP", "1"},
                            {"I_MPI_ADJUST_BCAST", "0"},
                            {"I_MPI_CBWR", "2"},
                            {"I_MPI_TUNING_BIN", "/x"},
                            {"I_MPI_TUNING_MODE", "auto"},
                            {"I_MPI_COLL_EXTERNAL", "hcoll"}};
  const MpiVariables harmless{
      {"OMPI_MCA_btl", "tcp,self"},        {"OMPI_MCA_coll", "^hcoll"},  {"OMPI_MCA_coll_hcoll_enable", "0"},
      {"OMPI_MCA_coll_base_verbose", "9"}, {"MPICH_CC", "gcc"},          {"SLURM_BCAST", "1"},
      {"MVP_ENABLE_SHARP", "0"},           {"MVP_ENABLE_AFFINITY", "0"}, {"I_MPI_CBWR", "0"},
      {"I_MPI_COLL_EXTERNAL", "off"},      {"I_MPI_PMI_LIBRARY", "/x"},  {"I_MPI_FABRICS", "shm:ofi"}};
  for (const auto& [name, value] : tuning) EXPECT_TRUE(tunes_collectives(name, value)) << name;
  for (const auto& [name, value] : harmless) EXPECT_FALSE(tunes_collectives(name, value)) << name;
}

TEST(MpiVariables, FindTuningInParameterFiles) {
  const auto found = [](const std::string& text) {
    return find_collective_tuning({"mca-params.conf", text});
  };
  EXPECT_EQ(found("# coll_tuned_priority = 9\nbtl = ^openib\ncoll = ^hcoll\n"), std::nullopt);
  EXPECT_EQ(found("btl=tcp\r\n\tcoll_tuned_bcast_algorithm=3 # ours\r\n"), "coll_tuned_bcast_algorithm");
  EXPECT_EQ(found("coll = ^hcoll, han\n"), "coll");
  EXPECT_EQ(found("-x A=1 --mca coll_han_priority \"100\"\n"), "coll_han_priority");
  EXPECT_EQ(found("-genv I_MPI_DEBUG 2 -genv I_MPI_ADJUST_REDUCE 4\n"), "I_MPI_ADJUST_REDUCE");
}

TEST(LibraryFiles, ATextOutranksAName) {
  const testing::ScratchFolder folder;
  const auto release_of = [&](const std::string& name, const std::string& text) -> LibraryName {
    const auto source = folder.write("library.c", "const char version[] = \"" + text + "\";");
    const std::filesystem::path file = folder / name;
    EXPECT_TRUE(testing::run_shell("cc -shared -o " + file.string() + " " + source.string()).succeeded);
    const MpiLibrary* const library = mpi_library_of_file(file);
    return library == nullptr ? "none" : library->name();
  };
  EXPECT_EQ(release_of("libmpi.so.12.5.0", "MPICH Version:"), "mpich-4.3");
  EXPECT_EQ(release_of("libmpi.so.12.5.0", "MVAPICH Version:"), "mvapich-4");
  EXPECT_EQ(release_of("libmpi.so.0.0.0", "MPICH Version:"), "none");
  EXPECT_EQ(release_of("libmpi.so.12.0.0", "Intel(R) MPI Library 2021.17"), "intelmpi-2021");
  EXPECT_EQ(release_of("libmpi.so.12.0.0", "Intel(R) MPI Library 2019 Update 9"), "none");
  EXPECT_EQ(mpi_library_of_file(folder.write("libmpi.so.12.0.1", "\177ELF Intel(R) MPI Library 2021.")),
            nullptr);
}

}  // namespace
}  // namespace sadvise
