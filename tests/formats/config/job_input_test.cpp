#include <gmock/gmock.h>

#include "advisor/formats/config/slurm_options.hpp"
#include "advisor/formats/measurements/traffic_file.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string obstacle_of(const SlurmOptions& options) {
  return std::string(name_of(read_request(options).left_to_slurm.value_or(Reason{}).code));
}

TEST(ReadRequest, ReadsValuesAsSlurmSpellsThem) {
  const Request request = read_request({{"nodes", "4"},
                                        {"ntasks", "16"},
                                        {"cpus-per-task", "2"},
                                        {"mem", "2G"},
                                        {"gres", "gres:gpu:a100:2,gres:nic"},
                                        {"gpus", "9"},
                                        {"gpus-per-task", "v100:1"},
                                        {"constraint", "ib&big"},
                                        {"exclude", "n[1-2]"},
                                        {"partition", "main"},
                                        {"exclusive", "exclusive"},
                                        {"hint", "nomultithread"},
                                        {"immediate", ""},
                                        {"time", ""}});
  EXPECT_FALSE(request.left_to_slurm);
  EXPECT_EQ(request.nodes, 4);
  EXPECT_EQ(request.tasks, 16);
  EXPECT_EQ(request.cpus_per_task, 2);
  EXPECT_EQ(request.memory_per_node_mb, 2048);
  EXPECT_EQ(request.threads_per_core, 1);
  EXPECT_TRUE(request.exclusive);
  EXPECT_THAT(request.gres_per_node,
              ElementsAre(Gres{"gpu", "", 3}, Gres{"gpu", "a100", 2}, Gres{"nic", "", 1}));
  EXPECT_THAT(request.gres_per_task, ElementsAre(Gres{"gpu", "v100", 1}));
  EXPECT_THAT(request.features, ElementsAre(ElementsAre("ib"), ElementsAre("big")));
  EXPECT_THAT(request.excluded_nodes, ElementsAre("n1", "n2"));
  EXPECT_EQ(read_request({{"mem", "0?"}}).memory_per_node_mb, 0);
  EXPECT_THAT(read_request({{"constraint", "a|b"}}).features, ElementsAre(ElementsAre("a", "b")));
}

TEST(ReadRequest, NamesWhyAJobIsLeftToSlurm) {
  const std::map<std::string, std::string> codes{{"array", "array"},
                                                 {"het-job", "heterogeneous"},
                                                 {"nodelist", "own_node_list"},
                                                 {"switches", "switches"},
                                                 {"hold", "held"},
                                                 {"begin", "deferred"},
                                                 {"dependency", "deferred"},
                                                 {"test-only", "test_only"},
                                                 {"contiguous", "not_understood"},
                                                 {"option-of-next-year", "not_understood"},
                                                 {"mem", "not_understood"}};
  for (const auto& [option, code] : codes)
    EXPECT_EQ(obstacle_of({{"nodes", "4"}, {option, ""}}), code) << option;
  EXPECT_EQ(obstacle_of({{"nodes", "2-8"}}), "node_range");
  EXPECT_EQ(obstacle_of({{"nodes", "0"}}), "not_understood");
  EXPECT_EQ(obstacle_of({{"gpus", "8"}}), "not_understood");
  EXPECT_EQ(obstacle_of({{"constraint", "[a*2&b*2]"}}), "not_understood");
  EXPECT_EQ(obstacle_of({{"distribution", "arbitrary"}}), "not_understood");
  EXPECT_EQ(obstacle_of({{"exclude", "n[1-99999999]"}}), "not_understood");
}

TEST(ReadRequest, NeedsNoPrivateValue) {
  for (const char* option : {"wrap", "export", "comment", "mail-user", "chdir"})
    EXPECT_FALSE(needs_value(option));
  EXPECT_TRUE(needs_value("nodes"));
}

TEST(ParseGres, ReadsANodesList) {
  EXPECT_THAT(parse_gres("gpu:a100:4(S:0,1),gpu:1g.5gb:2(IDX:0-1),bandwidth:no_consume:4K"),
              ElementsAre(Gres{"gpu", "a100", 4}, Gres{"gpu", "1g.5gb", 2}, Gres{"bandwidth", "", 4096}));
  EXPECT_THAT(parse_gres("(null)"), ElementsAre());
}

std::string layout_of(SlurmOptions options, const Allocation& allocation = {4, "4(x4)", false}) {
  options.insert({{"jobid", ""}, {"job-name", ""}, {"nodes", "4"}});
  const auto layout = read_tasks_per_node(options, allocation);
  const auto* reason = std::get_if<Reason>(&layout);
  return reason != nullptr ? std::string(name_of(reason->code))
                           : std::to_string(std::get<std::uint32_t>(layout));
}

TEST(ReadTasksPerNode, AnswersOnlyWhenTheLayoutIsCertain) {
  EXPECT_EQ(layout_of({}), "1");
  EXPECT_EQ(layout_of({{"ntasks", "8"}}), "2");
  EXPECT_EQ(layout_of({{"ntasks-per-node", "3"}}), "3");
  EXPECT_EQ(layout_of({{"ntasks", "16"}}, {4, "4(x4)", true}), "4");
  EXPECT_EQ(layout_of({{"ntasks", "8"}}, {4, "4(x4)", true}), "layout_uncertain");
  EXPECT_EQ(layout_of({{"ntasks", "8"}}, {4, "4,2,1(x2)", false}), "layout_uncertain");
  EXPECT_EQ(layout_of({{"ntasks", "8"}, {"ntasks-per-node", "4"}}), "layout_uncertain");
  EXPECT_EQ(layout_of({{"cpus-per-task", "2"}}), "layout_uncertain");
  EXPECT_EQ(layout_of({{"ntasks", "6"}}), "uneven_layout");
  EXPECT_EQ(layout_of({{"nodes", "2"}}), "part_of_allocation");
  EXPECT_EQ(layout_of({{"distribution", "cyclic"}}), "own_layout");
  EXPECT_EQ(layout_of({{"nodelist", ""}}), "own_layout");
  EXPECT_EQ(layout_of({{"ntasks-per-gpu", ""}}), "not_understood");
}

TEST(ReadTasksPerNode, AcceptsWhatAStepInheritsFromItsJob) {
  EXPECT_EQ(layout_of({{"oom-kill-step", ""}, {"tres-bind", ""}, {"network", ""}, {"segment", ""}}), "1");
  EXPECT_EQ(layout_of({{"ntasks", "8"}, {"cpus-per-task", "2"}, {"tres-per-task", "cpu=2"}}), "2");
  EXPECT_EQ(layout_of({{"ntasks", "8"}, {"ntasks-per-core", "1"}, {"ntasks-per-socket", "1"}}), "2");
  EXPECT_EQ(layout_of({{"ntasks", "8"}, {"ntasks-per-core", "1"}}, {4, "4(x3),2", false}),
            "layout_uncertain");
  EXPECT_EQ(layout_of({{"tres-per-task", "cpu=4"}}), "1");
  EXPECT_EQ(layout_of({{"tres-per-task", "cpu=2"}}), "layout_uncertain");
  EXPECT_EQ(layout_of({{"cpus-per-task", "4"}}, {4, "4(x3),8", false}), "layout_uncertain");
}

TEST(ReadRequest, CountsOnceWhatSlurmRepeatsForEachTask) {
  for (const char* list : {"cpu=2,gres/gpu:a100=1,license/solver=1", "cpu:2,gres:gpu:a100:1"}) {
    for (SlurmOptions options : {SlurmOptions{}, {{"cpus-per-task", "2"}, {"gpus-per-task", "a100:1"}}}) {
      options["tres-per-task"] = list;
      const Request request = read_request(options);
      EXPECT_FALSE(request.left_to_slurm) << list;
      EXPECT_EQ(request.cpus_per_task, 2);
      EXPECT_THAT(request.gres_per_task, ElementsAre(Gres{"gpu", "a100", 1}));
    }
  }
}

TEST(ReadTraffic, ReadsATableHoweverItWasSaved) {
  for (const char* content : {"9,1500\n0,0\n",
                              "\xEF\xBB\xBF"
                              "Bytes sent\r\nto 0;to 1\r\n9;\"1500,0\";\r\n;;\r\n0;0;\r\n",
                              "0\t1.5E3\n0\t0"}) {
    const TrafficMatrix matrix = read_traffic({"t.csv", content});
    EXPECT_EQ(matrix.ranks, 2);
    EXPECT_THAT(matrix.transfers, ElementsAre(::testing::FieldsAre(0, 1, 1500))) << content;
  }
}

TEST(ReadTraffic, NamesWhatIsWrong) {
  std::string too_long;
  for (Rank rank = 0; rank <= max_traffic_ranks; ++rank) too_long += "0,0\n";
  const std::map<std::string, std::string> causes{
      {"", "no rows of numbers"},
      {"0 1\n1 0\n", "separated by commas"},
      {"0,1,2\n1,0,2\n", "t.csv:1: the row has 3 columns, but there are 2 rows"},
      {"0,1\n1\n2,2\n", "square"},
      {"0,1\n-1,0\n", "t.csv:2: the byte count -1 in column 1 is negative"},
      {"0,1\nnan,0\n", "not a number"},
      {"0,1e300\n1,0\n", "too large"},
      {too_long, "limit"}};
  for (const auto& entry : causes)
    EXPECT_THAT([&] { read_traffic({"t.csv", entry.first}); }, ThrowsMessage<Error>(HasSubstr(entry.second)));
}

TEST(MpiPlugin, AllowsAnOrderOnlyWhereMpiStillKnowsTheNodesOfItsRanks) {
  for (const char* plugin : {"pmix", "pmix_v4", "none"})
    EXPECT_FALSE(mpi_plugin_obstacle(plugin, 3)) << plugin;
  for (const char* plugin : {"pmi2", ""}) {
    EXPECT_FALSE(mpi_plugin_obstacle(plugin, 1));
    EXPECT_TRUE(mpi_plugin_obstacle(plugin, 3));
  }
  EXPECT_TRUE(mpi_plugin_obstacle("cray_shasta", 1));
}

}  // namespace
}  // namespace sadvise
