#include <fmt/core.h>
#include <gmock/gmock.h>

#include "advisor/formats/topology/topology_file.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace sadvise {
namespace {

using ::testing::ElementsAre;
using testing::error_of;
using ::testing::HasSubstr;

Topology topology_of(const std::string& content) { return read_topology({"file", content}); }

const std::string clean =
    "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n3,n4\nSwitchName=top Switches=a,b\n";

TEST(Topology, JoinsNodesAndSwitches) {
  const Topology topology = topology_of(clean);
  EXPECT_THAT(topology.nodes, ElementsAre("n1", "n2", "n3", "n4"));
  EXPECT_THAT(topology.switches, ElementsAre("a", "b", "top"));
  EXPECT_THAT(topology.cables, ElementsAre(Cable{{true, 0}, 0}, Cable{{true, 1}, 0}, Cable{{true, 2}, 1},
                                           Cable{{true, 3}, 1}, Cable{{false, 0}, 2}, Cable{{false, 1}, 2}));
}

TEST(Topology, IsTheSameHoweverItWasSaved) {
  for (const char* saved : {
           "\xEF\xBB\xBFSwitchName=a Nodes=n[1-2]\r\nSwitchName=b Nodes=n3,n4\r\n\r\nSwitchName=top "
           "Switches=a,b",
           "SWITCHNAME=a nodes = n[1-2] # first\nswitchname=\"b\"\tNodes=\"n3, n4\"\nSwitchName=top "
           "sWitches=a,b",
           "SwitchName=a \\ # continued\r\n Nodes=n[1-2]\nSwitchName=b Nodes=n3, \\\n   n4 LinkSpeed=9\n"
           "SwitchName=top Switches=a,\\\nb\n",
           "SwitchName=a Level=0 LinkSpeed=1 Nodes=n[1-2]\nSwitchName=b Level=0 LinkSpeed=1 Nodes=n[3-4]\n"
           "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=a,b\n",
           "\xEF\xBB\xBF---\r\n- topology: flat\r\n  flat: true\r\n- Topology: t\r\n  Tree:\r\n    "
           "switches:\r\n"
           "      - switch: a\r\n        nodes: n[1-2]\r\n      - {Switch: b, NODES: [n3, n4]}\r\n"
           "      - switch: top\r\n        children: \"a,b\"\r\n",
       }) {
    EXPECT_EQ(topology_of(saved), topology_of(clean)) << saved;
  }
}

TEST(Topology, FollowsIncludesFromTheIncludingFile) {
  const testing::ScratchFolder folder;
  folder.write("leaves.conf", "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n3,n4\n");
  const auto main = folder.write("topology.conf", "include leaves.conf\nSwitchName=top Switches=a,b\n");
  EXPECT_EQ(read_topology(read_text_file(main)), topology_of(clean));

  const auto endless = folder.write("endless.conf", "Include endless.conf\n");
  EXPECT_THAT(error_of([&] { read_topology(read_text_file(endless)); }),
              HasSubstr("endless.conf:1: there are too many"));
}

TEST(Topology, GroupsBlocksBySize) {
  const Topology topology =
      topology_of("BlockName=p Nodes=n1\nBlockName=q Nodes=n2\nBlockName=r Nodes=n3\nBlockSizes=1,2\n");
  const Network network = Network::from_topology(topology);
  EXPECT_EQ(network.route(0, 1).size(), 4);
  EXPECT_EQ(network.route(1, 2).size(), 6);
  EXPECT_EQ(
      topology_of("- topology: x\n  tree: {switches: [{switch: s, nodes: n1}]}\n"
                  "- topology: y\n  cluster_default: true\n  block:\n    block_sizes: [1, 2]\n    blocks:\n"
                  "    - {block: p, nodes: n1}\n    - {block: q, nodes: n2}\n    - {block: r, nodes: n3}\n"),
      topology);
}

TEST(Topology, NamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"SwitchName=a Nodes=n1\nSwitchName=top Switches=a,ghost", "file:2: switch ghost is not declared"},
      {"SwitchName=a Nodes=n1\n\nSwitchName=a Nodes=n2", "file:3: a is already declared at file:1"},
      {"SwitchName=top Switches=a\nSwitchName=a Switches=a", "file:2: switch a is below itself"},
      {"SwitchName=a Nodes=n1 Switches=b\nSwitchName=b Nodes=n2", "file:1: switch a has both"},
      {"# c\nSwitchName=a Node=n1", "file:2: unexpected key 'node'"},
      {"SwitchName=a Nodes=\"n1", "file:1: the quote after Nodes= is never closed"},
      {"SwitchName=a Nodes=n[2-1]", "file:1: cannot expand hostlist 'n[2-1]': the range 2-1 runs backward"},
      {"SwitchName=a Nodes=n[1-600000]\nSwitchName=b Nodes=m[1-600000]",
       "file:2: the topology has over a million"},
      {"Our cluster\nSwitchName=a Nodes=n1", "file:1: expected Key=Value, but found 'Our cluster'"},
      {"- topology: t\n  tree:\n    switches:\n      - nodes: n1\n", "file:4: the entry has no 'switch:'"},
      {"- topology: t\n  tree: [\n", "file:3: end of sequence"},
      {"\n# nothing\n", "file:1: the file declares nothing"},
  };
  for (const auto& each : cases)
    EXPECT_THAT(error_of([&] { topology_of(each.first); }), HasSubstr(each.second));
}

TEST(Topology, HasALimitOnDifferentNodesInEveryFormat) {
  const std::string most = "SwitchName=a Nodes=n[1-200000]\n";
  EXPECT_EQ(topology_of(most + "SwitchName=b Nodes=n1").nodes.size(), 200'000);

  std::string fabric;
  for (int node = 0; node <= 200'000; ++node) {
    fabric += fmt::format(
        "SW 1 {0} {1:#x} 4x EDR - CA 2 1 {2:#x} ( 'leaf' - 'n{3}' )\n"
        "CA 2 1 {2:#x} 4x EDR - SW 1 {0} {1:#x} ( 'n{3}' - 'leaf' )\n",
        node % 200 + 1, node / 200 + 1, node + 0x10000, node);
  }
  const std::string files[] = {
      most + "SwitchName=b Nodes=m1", "BlockName=a Nodes=n[1-200001]",
      "- topology: t\n  tree:\n    switches:\n      - switch: a\n        nodes: n[1-200001]\n", fabric};
  for (const std::string& file : files)
    EXPECT_THAT(error_of([&] { topology_of(file); }), HasSubstr("the topology has over 200000 nodes"));
}

}  // namespace
}  // namespace sadvise
