#include "plugin/helper/weak_symbols.hpp"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <string_view>
#include <vector>

namespace sadvise::helper {
namespace {

/// Empty if the file does not have them all.
template <class Record>
std::vector<Record> read_records(std::ifstream& file, std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t max_bytes = 16U << 20U;
  std::vector<Record> records(bytes <= max_bytes ? bytes / sizeof(Record) : 0);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(records.data()),
            static_cast<std::streamsize>(records.size() * sizeof(Record)));
  return file ? records : std::vector<Record>{};
}

}  // namespace

bool probes_for_mpi(const std::filesystem::path& file) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(file, unreadable)) return false;
  std::ifstream in(file, std::ios::binary);
  const auto header = read_records<ElfW(Ehdr)>(in, 0, sizeof(ElfW(Ehdr)));
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return false;
  const auto sections =
      read_records<ElfW(Shdr)>(in, header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
  const auto table = std::ranges::find(sections, ElfW(Word){SHT_DYNSYM}, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return false;

  const auto is_probe = [&](const ElfW(Sym) & symbol) {
    if (symbol.st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) != STB_WEAK) return false;
    const auto start = read_records<char>(in, sections[table->sh_link].sh_offset + symbol.st_name, 5);
    const std::string_view name(start.data(), start.size());
    return name.starts_with("MPI_") || name == "PMPI_";
  };
  return std::ranges::any_of(read_records<ElfW(Sym)>(in, table->sh_offset, table->sh_size), is_probe);
}

}  // namespace sadvise::helper
