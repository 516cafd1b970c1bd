#include "advisor/formats/topology/fabric_generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "advisor/formats/text/text.hpp"
#include "advisor/formats/topology/fabric_dump.hpp"
#include "models/core/names.hpp"
#include "models/network/graph/wirings.hpp"

namespace sadvise {
namespace {

constexpr std::uint64_t first_switch_guid = 0x0002c90000100000;
constexpr std::uint64_t first_adapter_guid = 0x0002c90000200000;
/// InfiniBand's limits.
constexpr std::size_t max_ports = 254;
constexpr std::size_t max_lids = 0xBFFF;

enum class FabricShape { fat_tree, torus, mesh, hypercube, irregular };
constexpr auto names_of(FabricShape) {
  return std::array{"fat-tree", "torus", "mesh", "hypercube", "irregular"};
}

struct Description {
  FabricShape shape = FabricShape::torus;
  std::vector<std::size_t> sizes;
  std::string speed = "4xEDR";
  std::map<std::string, std::size_t> counts{{"nodes", 1}, {"failed", 0}, {"seed", 1}};
};

std::size_t count_of(std::string_view text) {
  const auto count = parse_count(text);
  if (!count || *count > UINT32_MAX) throw Error(fmt::format("'{:.40}' is not a whole number", text));
  return *count;
}

Description parse(std::string text) {
  std::ranges::replace_if(
      text, [](char each) { return each == ':' || each == ',' || each == '\t'; }, ' ');
  const std::vector<std::string> words = split_list(lower_case(text), ' ');
  if (words.size() < 2) throw Error("it takes a shape and a size, as in 'torus 8x8'");
  Description description{parse_named<FabricShape>(words[0])};
  for (const std::string& size : split_list(words[1], 'x')) description.sizes.push_back(count_of(size));
  if (description.shape == FabricShape::irregular) description.counts["links"] = 4;
  for (const std::string& word : std::span(words).subspan(2)) {
    const std::string key = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(key.size() + 1, word.size()));
    if (key == "speed") {
      if (!link_mb_s(value)) throw Error(fmt::format("'{:.40}' is not a speed such as 4xEDR", value));
      description.speed = value;
      for (char& each : std::span(description.speed).subspan(value.find('x') + 1)) each = std::toupper(each);
    } else if (description.counts.contains(key)) {
      description.counts[key] = count_of(value);
    } else {
      throw Error(
          fmt::format("'{:.40}' is not nodes=, speed=, failed=, seed= or, if irregular, links=", word));
    }
  }
  return description;
}

Wiring wire(const Description& description) {
  const std::vector<std::size_t>& sizes = description.sizes;
  if (description.shape == FabricShape::fat_tree) return fat_tree_wiring(sizes);
  if (description.shape == FabricShape::torus || description.shape == FabricShape::mesh)
    return grid_wiring(sizes, description.shape == FabricShape::torus);
  if (sizes.size() != 1) throw Error("its size must be one number");
  if (description.shape == FabricShape::irregular)
    return irregular_wiring(sizes[0], description.counts.at("links"), description.counts.at("seed"));
  return grid_wiring(std::vector<std::size_t>(std::min<std::size_t>(sizes[0], 64), 2), false);
}

std::string print(const Wiring& wiring, std::size_t nodes_each, const std::string& speed) {
  const std::size_t switches = wiring.names.size();
  const std::size_t nodes = wiring.leaves * nodes_each;
  if (nodes == 0 || switches + nodes > max_lids)
    throw Error(fmt::format("it must have some nodes, and at most {} nodes and switches", max_lids));
  std::vector<std::string> lines(switches);
  std::vector<std::size_t> ports(switches);
  const auto switch_end = [&](SwitchId id, std::string_view own_lid) {
    return fmt::format("\"S-{:016x}\"[{}]\t# {}\"{}\" lid {} {}\n", first_switch_guid + id, ports[id],
                       own_lid, wiring.names[id], id + 1, speed);
  };

  std::string adapters;
  for (std::size_t node = 0; node < nodes; ++node) {
    const SwitchId leaf = node / nodes_each;
    const std::uint64_t guid = first_adapter_guid + 2 * node;
    const std::string name = fmt::format("n{:0{}} HCA-1", node + 1, std::to_string(nodes).size());
    const std::size_t lid = switches + node + 1;
    lines[leaf] += fmt::format("[{}]\t\"H-{:016x}\"[1]({:x})\t# \"{}\" lid {} {}\n", ++ports[leaf], guid,
                               guid + 1, name, lid, speed);
    adapters += fmt::format("\ncaguid={0:#x}\nCa\t1 \"H-{0:016x}\"\t# \"{1}\"\n[1]({2:x})\t{3}", guid, name,
                            guid + 1, switch_end(leaf, fmt::format("lid {} lmc 0 ", lid)));
  }
  for (const auto& [one, other] : wiring.cables) {
    if (std::max(++ports[one], ++ports[other]) > max_ports) break;
    lines[one] += fmt::format("[{}]\t{}", ports[one], switch_end(other, ""));
    lines[other] += fmt::format("[{}]\t{}", ports[other], switch_end(one, ""));
  }
  if (std::ranges::max(ports) > max_ports)
    throw Error(fmt::format("a switch would need over {} ports", max_ports));

  std::string text;
  for (SwitchId id = 0; id < switches; ++id) {
    text += fmt::format(
        "\nswitchguid={0:#x}\nSwitch\t{1} \"S-{0:016x}\"\t# \"{2}\" base port 0 lid {3} lmc 0\n{4}",
        first_switch_guid + id, ports[id], wiring.names[id], id + 1, lines[id]);
  }
  return text + adapters;
}

}  // namespace

std::string generate_fabric(std::string_view description) {
  try {
    const Description parsed = parse(std::string(description));
    Wiring wiring = wire(parsed);
    fail_cables(wiring, parsed.counts.at("failed"), parsed.counts.at("seed"));
    return fmt::format("# sadvise generate {}\n{}", description,
                       print(wiring, parsed.counts.at("nodes"), parsed.speed));
  } catch (const Error& error) {
    throw Error(fmt::format("cannot generate '{:.80}': {}", description, error.what()));
  }
}

}  // namespace sadvise
