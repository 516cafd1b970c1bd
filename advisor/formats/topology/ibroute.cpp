#include "advisor/formats/topology/ibroute.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "advisor/formats/text/scanner.hpp"
#include "advisor/formats/topology/topology_ibnetdiscover.hpp"
#include "models/core/plural.hpp"

//   Unicast lids [0x0-0x91] of switch Lid 4 guid 0x0002c9020040b0e0 (leaf1):
//   0x0001 001 : (Channel Adapter portguid 0x0002c9030002da23: 'n01 HCA-1')
//   134 valid lids dumped

namespace sadvise {
namespace {

constexpr std::uint64_t max_unicast_lid = 0xBFFF;
/// The limit on the entries of all tables together, counting the LIDs that they skip.
constexpr std::size_t max_entries = std::size_t{1} << 26U;

/// A title may start with the same words, but has neither a range of LIDs nor a GUID.
bool is_heading(std::string_view lower_case_line) {
  Scanner scanner(lower_case_line);
  if (scanner.word() != "unicast" || scanner.word() != "lids") return false;
  return scanner.rest().starts_with('[') || scanner.rest().find("guid 0x") != std::string_view::npos;
}

class TablesReader {
 public:
  void read(const Line& line) {
    const std::string text = lower_case(line.text);
    Scanner scanner(text);
    if (is_heading(text)) return open(scanner, line.number);
    if (!is_open_) return;
    const std::string_view first = scanner.word();
    if (first.starts_with("0x")) return add(parse_hex(first), parse_count(scanner.word()));
    if (!parse_count(first) || !scanner.rest().ends_with("lids dumped")) return;
    // Only a count of valid LIDs is the number of rows: OpenSM gives its highest LID here.
    if (scanner.rest().starts_with("valid") && parse_count(first) != rows_)
      throw Error(fmt::format("the table should have {} but has {}: it is truncated",
                              quantity(parse_count(first).value_or(0), "row"), rows_));
    is_open_ = false;
  }

  void check_closed() const {
    if (!is_open_) return;
    throw Error(
        fmt::format("the table that starts at line {} is truncated: it does not end with 'lids dumped'",
                    line_of_.at(tables_.back().switch_guid)));
  }

  std::vector<ForwardingTable> take() { return std::move(tables_); }

 private:
  void open(Scanner& scanner, std::size_t line) {
    check_closed();
    while (!scanner.rest().empty() && scanner.word() != "guid") continue;
    const auto guid = parse_hex(scanner.word());
    if (!guid) throw Error("the heading has no GUID; is the file truncated?");
    const auto [known, is_new] = line_of_.emplace(*guid, line);
    if (!is_new) throw Error(fmt::format("the switch already has a table at line {}", known->second));
    tables_.push_back({*guid});
    is_open_ = true;
    rows_ = 0;
  }

  void add(std::optional<std::uint64_t> lid, std::optional<std::uint64_t> port) {
    if (!lid || !port) throw Error("expected a LID and a port; is the file truncated?");
    if (*lid > max_unicast_lid) throw Error(fmt::format("{:#x} is not a unicast LID", *lid));
    if (*port > ForwardingTable::no_port) throw Error(fmt::format("there is no port {}", *port));
    std::vector<std::uint8_t>& ports = tables_.back().ports;
    if (*lid >= ports.size()) {
      entries_ += *lid + 1 - ports.size();
      if (entries_ > max_entries) throw Error(fmt::format("the tables have over {} entries", max_entries));
      ports.resize(*lid + 1, ForwardingTable::no_port);
    }
    ports[*lid] = *port;
    ++rows_;
  }

  std::vector<ForwardingTable> tables_;
  std::unordered_map<std::uint64_t, std::size_t> line_of_;
  bool is_open_ = false;
  std::size_t rows_ = 0;
  std::size_t entries_ = 0;
};

}  // namespace

bool is_ibroute_heading(std::string_view line) {
  line = trimmed(line);
  return (line.starts_with('U') || line.starts_with('u')) && is_heading(lower_case(line));
}

void check_has_forwarding_tables(const TextFile& file) {
  const std::vector<Line> lines = lines_of(file);
  if (std::ranges::any_of(lines, is_ibroute_heading, &Line::text)) return;
  if (std::ranges::any_of(lines, is_ibnetdiscover_line, &Line::text))
    throw error_at(file, 1, "this is a dump of the cabling; give it to `sadvise import topology`");
  throw error_at(file, 1, "there is no table that starts with 'Unicast lids'; `dump_fts` prints them all");
}

std::vector<ForwardingTable> read_ibroute(const TextFile& file) {
  check_has_forwarding_tables(file);
  TablesReader reader;
  std::size_t number = 1;
  try {
    for (const Line& line : lines_of(file)) {
      number = line.number;
      reader.read(line);
    }
    reader.check_closed();
  } catch (const Error& error) {
    throw error_at(file, number, error.what());
  }
  return reader.take();
}

}  // namespace sadvise
