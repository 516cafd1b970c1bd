#include <gmock/gmock.h>

#include "advisor/formats/topology/fabric_generator.hpp"
#include "advisor/formats/topology/ibroute.hpp"
#include "advisor/formats/topology/topology_file.hpp"
#include "models/network/fit/lmo.hpp"
#include "models/network/routing/route_figures.hpp"
#include "models/network/routing/routings.hpp"
#include "tests/support/clusters.hpp"
#include "tests/support/errors.hpp"

namespace sadvise::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Two switches of one description, joined by a whole cable and a narrow one. Host a has an adapter on each.
const std::string dump = R"(ibwarn: [1234] some log line
[2024-01-01] another
vendid=0x2c9
Switch 8 "S-0000000000000002" # "twin" base port 0 lid 2 lmc 0
[1] "H-0000000000000012"[1](12) # "a HCA-2" lid 12 4xQDR
[2] "H-0000000000000013"[1](13) # "b HCA-1" lid 13 4xQDR
[3][ext 9] "S-0000000000000001"[3] # "twin" lid 1 4xQDR
[4] "S-0000000000000001"[4] # "twin" lid 1 1xSDR
Switch 8 "S-0000000000000001" # "twin" base port 0 lid 1 lmc 0
[1] "H-0000000000000011"[1](11) # "a HCA-1" lid 11 4xQDR
[2] "H-0000000000000014"[1](14) # "MT4129 ConnectX7   Mellanox Technologies" lid 14 4xEDR s=2 w=2
[3] "S-0000000000000002"[3][ext 9] # "twin" lid 2 4xQDR
[4] "S-0000000000000002"[4] # "twin" lid 2 1xSDR
Ca 1 "H-0000000000000011" # "a HCA-1"
[1](11) "S-0000000000000001"[1] # lid 11 lmc 0 "twin" lid 1 4xQDR
Ca 1 "H-0000000000000012" # "a HCA-2"
[1](12) "S-0000000000000002"[1] # lid 12 lmc 0 "twin" lid 2 4xQDR
Ca 1 "H-0000000000000013" # "b HCA-1"
[1](13) "S-0000000000000002"[2] # lid 13 lmc 0 "twin" lid 2 4xQDR
Ca 1 "H-0000000000000014" # "MT4129 ConnectX7   Mellanox Technologies"
[1](14) "S-0000000000000001"[2] # lid 14 lmc 0 "twin" lid 1 4xEDR
)";

const std::string by_ports =
    R"(DR path slid 0; dlid 0; 0,1 -> new Switch {0000000000000001} portnum 0 lid 0-0 ""
SW 1 1 0x01 4x QDR - CA 11 1 0x11 ( 'twin' - 'a HCA-1' )
SW 1 2 0x01 4x EDR - CA 14 1 0x14 ( 'twin' - '' )
SW 1 3 0x01 4x QDR - SW 2 3 0x02 ( 'twin' - 'twin' )
SW 1 4 0x01 1x SDR - SW 2 4 0x02 ( 'twin' - 'twin' )
SW 1 5 0x01 4x ???                 'twin'
SW 2 1 0x02 4x QDR - CA 12 1 0x12 ( 'twin' - 'a HCA-2' )
SW 2 2 0x02 4x QDR - CA 13 1 0x13 ( 'twin' - 'b HCA-1' )
SW 2 3 0x02 4x QDR - SW 1 3 0x01 ( 'twin' - 'twin' )
SW 2 4 0x02 1x SDR - SW 1 4 0x01 ( 'twin' - 'twin' )
CA 11 1 0x11 4x QDR - SW 1 1 0x01 ( 'a HCA-1' - 'twin' )
CA 12 1 0x12 4x QDR - SW 2 1 0x02 ( 'a HCA-2' - 'twin' )
CA 13 1 0x13 4x QDR - SW 2 2 0x02 ( 'b HCA-1' - 'twin' )
CA 14 1 0x14 4x EDR - SW 1 2 0x01 ( '' - 'twin' )
)";

// LID 13 goes over the narrow cable, and LID 14 has no way from the second switch.
const std::string twin_tables = R"(Unicast lids [0x0-0xe] of switch Lid 1 guid 0x0000000000000001 (twin):
  Lid  Out   Destination
0x000b 001 : (Channel Adapter portguid 0x0000000000000011: 'a HCA-1')
0x000c 003
0x000d 004
0x000e 002
4 valid lids dumped
Unicast lids [0-14] of switch Lid 2 guid 0x0000000000000002 ('twin'):
0x000b 003 # Channel Adapter portguid 0x0000000000000011: 'a HCA-1'
0x000c 001
0x000d 002
14 lids dumped
)";

std::string with(std::string text, const std::string& old, const std::string& replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

Network under(const std::string& its_tables) {
  return Network::from_topology(read_topology({"f", dump}), {}, {}, read_ibroute({"t", its_tables}));
}

TEST(Ibnetdiscover, BothFormsGiveNamesRatesAndParallelCables) {
  const Topology topology = read_topology({"f", dump});
  EXPECT_THAT(topology.nodes, ElementsAre("a", "0x0000000000000014", "b"));
  EXPECT_THAT(topology.switches, ElementsAre("0x0000000000000001", "0x0000000000000002"));
  std::vector<double> rates(topology.cables.size());
  std::ranges::transform(topology.cables, rates.begin(), &Cable::mb_s);
  EXPECT_THAT(rates, ElementsAre(4000, 12500, 4000, 250, 4000, 4000));
  EXPECT_EQ(read_topology({"f", by_ports}), topology);

  std::string saved = "\xEF\xBB\xBF";
  const TextFile clean{"f", dump};
  for (const Line& line : lines_of(clean)) saved.append("  ").append(line.text).append("\r\n\r\n");
  EXPECT_EQ(read_topology({"f", saved}), topology);
}

TEST(Ibnetdiscover, ADumpCutAnywhereIsWholeOrCalledTruncated) {
  for (const std::string& text : {dump, by_ports}) {
    const Topology whole = read_topology({"f", text});
    for (std::size_t length = 70; length < text.size(); ++length) {
      const std::string error = error_of([&] {
        EXPECT_EQ(read_topology({"f", text.substr(0, length)}), whole);
      });
      EXPECT_THAT(error, ::testing::AnyOf(HasSubstr("truncated"), "no error")) << length;
    }
  }
}

TEST(Ibnetdiscover, SkipsLinesThatOnlyBeginLikeItsOwn) {
  for (const std::string& text : {dump, by_ports}) {
    const Topology whole = read_topology({"f", text});
    for (const char* line : {"Switch 3 was replaced today", "CA 2 fabric", "SW 1 2 added", "Switch 3\n",
                             "Switch 3 \"core\" is new", "[1]+  Done   ibnetdiscover", "[1] 4242"}) {
      EXPECT_EQ(read_topology({"f", std::string(line).append("\n").append(text).append(line)}), whole)
          << line;
    }
  }
}

TEST(Ibnetdiscover, RefusesALastLineThatBreaksOff) {
  for (const char* line : {"[5]", "[5](1", "Switch 8", "Switch 8 \"S-00", "SW 3 1", "SW 3 1 0x03 4x"})
    EXPECT_THAT(error_of([&] { read_topology({"f", dump + line}); }), HasSubstr("truncated")) << line;
}

TEST(Ibnetdiscover, ACableOfUnknownSpeedIsLikeItsPeers) {
  const Cluster cluster(read_topology({"f", with(with(dump, "1xSDR", "4x???"), "1xSDR", "4x???")}), {});
  EXPECT_EQ(cluster.links()[6].nominal_mb_s, 0);
  EXPECT_DOUBLE_EQ(cluster.links()[6].seconds_per_byte.value, 1e-6 / 4000);
}

TEST(Ibnetdiscover, NamesASplitFabricAndACableWithThreeEnds) {
  const auto error_in = [](const std::string& text) { return error_of([&] { read_topology({"f", text}); }); };
  EXPECT_THAT(error_in(dump + "Switch 8 \"S-0000000000000003\" # \"island\"\n"),
              HasSubstr("split, with no path from 0x0000000000000001 to island"));
  EXPECT_THAT(error_in(with(dump, "01\"[4]", "01\"[3]")), HasSubstr("connects elsewhere"));
}

TEST(Ibnetdiscover, AProbeLeavesASlowCableSlow) {
  Network network = Network::from_topology(read_topology({"f", dump}));
  const std::size_t wide = 4;
  const std::size_t narrow = 6;
  network.cluster.link(wide).seconds_per_byte = {1e-6 / 3200, 0, Source::probed};
  fit_lmo(network, {});
  EXPECT_DOUBLE_EQ(network.cluster.links()[reverse_of(wide)].seconds_per_byte.value, 1e-6 / 3200);
  EXPECT_DOUBLE_EQ(network.cluster.links()[narrow].seconds_per_byte.value, 1e-6 / 250);
}

TEST(ForwardingTables, DecideTheWayToEachAdapterAndLeaveGapsToTheShortestPaths) {
  const Network network = under(twin_tables);
  ASSERT_EQ(network.choice.method, RoutingMethod::imported);
  const auto on_narrow_cable = [&](const std::string& from, const std::string& to) {
    const std::vector<NodeId> ids = network.cluster.ids_of({from, to});
    double sum = 0;
    for (const auto& [link, share] : network.route(ids[0], ids[1]))
      sum += network.cluster.links()[link].nominal_mb_s == 250 ? share : 0;
    return sum;
  };
  EXPECT_EQ(on_narrow_cable("0x0000000000000014", "b"), 1);
  EXPECT_EQ(on_narrow_cable("0x0000000000000014", "a"), 0);
  EXPECT_EQ(on_narrow_cable("b", "0x0000000000000014"), 0.5);
}

TEST(ForwardingTables, AreReadInAnyCaseAndUnderATitle) {
  std::string upper = twin_tables;
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  for (const std::string& text :
       {upper, lower_case(twin_tables), "Unicast lids of our fabric\n" + twin_tables})
    EXPECT_EQ(read_ibroute({"t", text}), read_ibroute({"t", twin_tables}));
  EXPECT_THAT(error_of([] {
                read_ibroute({"t", twin_tables + "Unicast lids [0x0-"});
              }),
              HasSubstr("truncated"));
}

TEST(ForwardingTables, AndDumpsPointToTheirOwnCommand) {
  EXPECT_THAT(error_of([] { read_topology({"t", twin_tables}); }), HasSubstr("sadvise import routes"));
  EXPECT_THAT(error_of([] { read_ibroute({"f", dump}); }), HasSubstr("sadvise import topology"));
}

TEST(ForwardingTables, NameWhatIsWrongWithThem) {
  EXPECT_THAT(under(with(twin_tables, "0x000d 002", "0x000d 003")).routing_warning,
              HasSubstr("routing loop: packets for LID 13"));
  EXPECT_THAT(under(with(twin_tables, "0x000d 004", "0x000d 001")).routing_warning,
              HasSubstr("LID 13 both to a and to b"));
  EXPECT_THAT(error_of([] { under(with(twin_tables, "14 lids dumped", "")); }),
              HasSubstr("line 8 is truncated"));
  EXPECT_THAT(error_of([] { under(with(twin_tables, "0x000c 003", "")); }),
              HasSubstr("t:7: the table should have 4 rows"));
}

TEST(RealFabrics, ImportWhole) {
  const auto folder = shared_data("fabrics");
  if (!folder) GTEST_SKIP() << "the public fabric dumps are absent";
  // The counts are those of the files' lines: each cable stands at both ends, and 40 lead into switches.
  const Topology ndr = read_topology(read_text_file(*folder / "ndr-dgx.ibnetdiscover"));
  EXPECT_EQ(ndr.switches.size(), 40);
  EXPECT_EQ(ndr.cables.size(), 2228 / 2 - 40);

  const Topology plafrim = read_topology(read_text_file(*folder / "plafrim.ibnetdiscover-p"));
  EXPECT_EQ(plafrim.switches.size(), 9);
  EXPECT_EQ(plafrim.cables.size(), 125 + 152 / 2);
  const Cluster cluster(plafrim, {});
  const auto real_tables = read_ibroute(read_text_file(*folder / "plafrim.ibroute"));
  EXPECT_EQ(analyse_routes(cluster, *route_fabric(cluster, RoutingMethod::imported, {}, real_tables).routing)
                .covered_share,
            1);
}

TEST(Generator, MakesWhatIsDescribedOrSaysWhyNot) {
  const auto cables_of = [](const char* description) {
    return read_topology({"f", generate_fabric(description)}).cables.size();
  };
  EXPECT_EQ(cables_of("hypercube 5"), 32 + 80);
  EXPECT_EQ(cables_of("Irregular:16,links=5,nodes=2"), 32 + 40);
  EXPECT_EQ(cables_of("fat-tree 2x3x2x2 failed=4"), 6 + 12 + 8 - 4);
  for (const auto& [description, cause] : {std::pair{"torus 6 failed=2", "would split"},
                                           {"hypercube 99", "over 4096 switches"},
                                           {"torus 8x0", "above 0"},
                                           {"ring 6", "not one of"},
                                           {"fat-tree 300x2", "over 254 ports"},
                                           {"torus 4 colour=3", "not nodes="}}) {
    const std::string text = description;
    EXPECT_THAT(error_of([&] { generate_fabric(text); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace sadvise::testing
