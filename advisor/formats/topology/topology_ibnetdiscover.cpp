#include "advisor/formats/topology/topology_ibnetdiscover.hpp"

#include <fmt/core.h>

#include "advisor/formats/text/scanner.hpp"
#include "advisor/formats/topology/fabric_dump.hpp"

// The usual form has a record for each device, and in it a line for each cable:
//   Switch 36 "S-0002c9020040b0e0"  # "leaf1" base port 0 lid 4 lmc 0
//   [1] "H-0002c9030002da22"[1](2c9030002da23)  # "n01 HCA-1" lid 1 4xQDR
// With -p, each line stands alone:
//   SW 4 1 0x0002c9020040b0e0 4x QDR - CA 1 1 0x0002c9030002da23 ( 'leaf1' - 'n01 HCA-1' )
#include <algorithm>

#include "advisor/formats/topology/topology_file.hpp"

namespace sadvise {
namespace {

using Kind = FabricDump::Kind;

constexpr std::uint64_t max_port = 254;

std::optional<Kind> kind_of(std::string_view word) {
  const std::string kind = lower_case(word.substr(0, sizeof("switch")));
  if (kind == "switch" || kind == "sw") return Kind::fabric_switch;
  if (kind == "ca" || kind == "hca") return Kind::adapter;
  if (kind == "rt") return Kind::router;
  return std::nullopt;
}

/// The kind of device, if the line starts with one and then a number, as both forms do.
std::optional<Kind> take_kind(Scanner& scanner) {
  const auto kind = kind_of(scanner.word());
  return kind && parse_count(scanner.word()) ? kind : std::nullopt;
}

[[noreturn]] void refuse_line(std::string_view missing) {
  throw Error(fmt::format("the line has no {}; is the dump truncated?", missing));
}

std::uint32_t port_number(std::optional<std::string_view> text) {
  const auto number = parse_count(trimmed(text.value_or("")));
  if (!number) refuse_line("port number");
  if (*number == 0 || *number > max_port)
    throw Error(fmt::format("port {} is not from 1 to {}", *number, max_port));
  return *number;
}

/// "[3]", which a chassis's "[ext 5]" and the port's GUID in parentheses may follow.
std::uint32_t take_port(Scanner& scanner) {
  const std::uint32_t number = port_number(scanner.between('[', ']'));
  scanner.between('[', ']');
  scanner.between('(', ')');
  return number;
}

/// From the first mark to the last, since a description may hold the mark itself.
std::string_view quoted_in(std::string_view text, char mark) {
  const std::size_t open = text.find(mark);
  const std::size_t close = text.rfind(mark);
  return open == close ? std::string_view() : text.substr(open + 1, close - open - 1);
}

// Titles, logs and a shell's notices may begin as the dump's lines do: "Switch 3 was replaced", "[1]+ Done".
// So a line counts only if it goes on as they do.
enum class LineForm { other, record, cable, port_line, only_beginning };

LineForm form_after_bracket(Scanner scanner) {
  const std::string_view number = trimmed(scanner.between('[', ']').value_or(""));
  if (number.size() > 3 || !parse_count(number)) return LineForm::other;
  scanner.between('[', ']');
  scanner.between('(', ')');
  if (scanner.rest().starts_with('"')) return LineForm::cable;
  const bool breaks_off = scanner.rest().empty() || scanner.rest().find_first_of("[(") == 0;
  return breaks_off ? LineForm::only_beginning : LineForm::other;
}

LineForm form_of(std::string_view line) {
  Scanner scanner(line);
  if (scanner.rest().starts_with('[')) return form_after_bracket(scanner);
  if (!take_kind(scanner)) return LineForm::other;
  if (scanner.rest().starts_with('"')) {
    const bool has_key = scanner.between('"', '"').has_value();
    if (!has_key) return LineForm::only_beginning;
    return scanner.rest().empty() || scanner.rest().starts_with('#') ? LineForm::record : LineForm::other;
  }
  if (!scanner.rest().empty() && !parse_count(scanner.word())) return LineForm::other;
  if (scanner.rest().empty() || scanner.rest() == "0") return LineForm::only_beginning;
  return lower_case(scanner.word()).starts_with("0x") ? LineForm::port_line : LineForm::other;
}

class DumpReader {
 public:
  void read(const Line& line) {
    const LineForm form = form_of(line.text);
    Scanner scanner(line.text);
    if (form == LineForm::cable && record_ != nullptr) return read_cable(scanner, line.number);
    const auto kind = take_kind(scanner);
    if (kind && form == LineForm::record) read_record(*kind, scanner, line.number);
    if (kind && form == LineForm::port_line) read_port_line(*kind, scanner, line.number);
  }

  const FabricDump& dump() const { return dump_; }

 private:
  static void connect(FabricDump::Device& device, std::uint32_t number, const FabricDump::Port& port) {
    const auto [known, is_new] = device.ports.try_emplace(number, port);
    if (!is_new) throw Error(fmt::format("port {} is already listed at line {}", number, known->second.line));
  }

  void read_record(Kind kind, Scanner& scanner, std::size_t line) {
    const std::string_view key = scanner.between('"', '"').value_or("");
    const bool has_guid = key.size() > 2 && key[1] == '-';
    const auto [known, is_new] = dump_.devices.try_emplace(
        std::string(key), FabricDump::Device{kind, has_guid ? parse_hex(key.substr(2)).value_or(0) : 0,
                                             std::string(quoted_in(scanner.rest(), '"')), line});
    if (!is_new) throw Error(fmt::format("{:.80} is already listed at line {}", key, known->second.line));
    record_ = &known->second;
  }

  void read_cable(Scanner& scanner, std::size_t line) {
    const std::uint32_t number = take_port(scanner);
    const auto peer = scanner.between('"', '"');
    if (!peer) refuse_line("other end");
    FabricDump::Port port{std::string(*peer), take_port(scanner), 0, line};
    for (Scanner tail(scanner.rest().substr(scanner.rest().rfind('"') + 1)); !tail.rest().empty();)
      port.mb_s = link_mb_s(tail.word()).value_or(port.mb_s);
    connect(*record_, number, port);
  }

  void read_port_line(Kind kind, Scanner& scanner, std::size_t line) {
    const std::string_view number = scanner.word();
    const auto guid = parse_hex(scanner.word());
    if (!guid) refuse_line("GUID");
    std::string speed(scanner.word());
    speed += scanner.word();
    if (scanner.rest().starts_with('\'')) return;  // a port with no cable
    if (scanner.word() != "-" || !take_kind(scanner)) refuse_line("other end");
    const std::uint32_t peer_port = port_number(scanner.word());
    const auto peer = parse_hex(scanner.word());
    const std::string_view descriptions = quoted_in(scanner.rest(), '\'');
    const std::size_t middle = descriptions.find("' - '");
    if (!peer || middle == std::string_view::npos) refuse_line("descriptions");
    const FabricDump::Device device{kind, *guid, std::string(descriptions.substr(0, middle)), line};
    connect(dump_.devices.try_emplace(name_from_guid(*guid), device).first->second, port_number(number),
            {name_from_guid(*peer), peer_port, link_mb_s(speed).value_or(0), line});
  }

  FabricDump dump_;
  FabricDump::Device* record_ = nullptr;
};

}  // namespace

bool is_ibnetdiscover_line(std::string_view line) {
  const Scanner scanner(line);
  const LineForm form = form_of(line);
  return scanner.rest().starts_with("vendid=0x") || scanner.rest().starts_with("DR path slid ") ||
         form == LineForm::record || form == LineForm::port_line;
}

Topology read_ibnetdiscover(const TextFile& file) {
  DumpReader reader;
  const std::vector<Line> lines = lines_of(file);
  // Only a cut-off last line needs this check. If a line is lost earlier, build_fabric finds a cable that
  // only one end lists.
  if (!lines.empty() && !file.content.ends_with('\n') &&
      form_of(lines.back().text) == LineForm::only_beginning)
    throw error_at(file, lines.back().number, "the line breaks off: the dump is truncated");
  for (const Line& line : lines) {
    try {
      reader.read(line);
    } catch (const Error& error) {
      throw error_at(file, line.number, error.what());
    }
  }
  return build_fabric(file, reader.dump());
}

TopologyFormat ibnetdiscover_format() {
  const auto recognises = [](const std::vector<Line>& lines) {
    return std::ranges::any_of(lines, is_ibnetdiscover_line, &Line::text);
  };
  return {recognises, read_ibnetdiscover};
}

}  // namespace sadvise
