#include "plugin/helper/mpi_symbols.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include "advisor/formats/text/text.hpp"
#include "advisor/system/elf_file.hpp"
#include "models/schedules/collective.hpp"

namespace sadvise::helper {
namespace {

/// The sections with a file's dynamic symbols and with their names.
struct SymbolSections {
  ElfW(Shdr) symbols;
  ElfW(Shdr) names;
};

/// Both are empty if it has none.
SymbolSections symbol_sections_of(const ElfFile& file) {
  const auto table = std::ranges::find(file.sections, ElfW(Word){SHT_DYNSYM}, &ElfW(Shdr)::sh_type);
  if (table == file.sections.end() || table->sh_link >= file.sections.size()) return {};
  return {*table, file.sections[table->sh_link]};
}

/// In lower case, since Fortran's bindings are.
std::vector<std::string> imports_of(const std::filesystem::path& file, bool only_weak = false) {
  ElfFile elf(file);
  const auto [symbols, names] = symbol_sections_of(elf);
  std::vector<std::string> imports;
  for (const ElfW(Sym) & symbol : read_records<ElfW(Sym)>(elf.stream, symbols.sh_offset, symbols.sh_size)) {
    if (symbol.st_shndx != SHN_UNDEF || (only_weak && ELF64_ST_BIND(symbol.st_info) != STB_WEAK)) continue;
    std::string name;
    std::getline(elf.stream.seekg(static_cast<std::streamoff>(names.sh_offset + symbol.st_name)), name, '\0');
    imports.push_back(lower_case(name));
  }
  return imports;
}

bool is_mpi_function(const std::string& import) {
  return import.starts_with("mpi_") || import.starts_with("pmpi_");
}

/// Whether the text holds the name of a collective, as a string's end.
bool names_collective(std::string_view text) {
  constexpr std::string_view prefix = "MPI_";
  for (std::size_t at = 0; (at = text.find(prefix, at)) != std::string_view::npos;) {
    at += prefix.size();
    constexpr std::size_t longest_name = 32;
    const std::string_view start = text.substr(at, longest_name);
    if (find_named<Collective>(lower_case(start.substr(0, start.find('\0'))))) return true;
  }
  return false;
}

/// The traffic patterns that an MPI function can cause. A collective without a pattern of its own counts as
/// the one that is most like it for large messages.
std::vector<Pattern> patterns_of(std::string_view function) {
  const auto has = [&](std::string_view part) { return function.find(part) != std::string_view::npos; };
  // One-sided transfers need a window.
  if (has("send") || has("neighbor") || has("win_create") || has("win_allocate"))
    return {Pattern::ring, Pattern::halo3d};
  if (has("allreduce")) return {Pattern::allreduce};
  if (has("alltoall")) return {Pattern::alltoall};
  if (has("gather") || has("scatter")) return {Pattern::allgather};
  if (has("bcast") || has("reduce") || has("scan")) return {Pattern::bcast};
  return {};
}

}  // namespace

bool probes_for_mpi(const std::filesystem::path& file) {
  return std::ranges::any_of(imports_of(file, /*only_weak=*/true), is_mpi_function);
}

bool looks_up_collectives(const std::filesystem::path& program) {
  if (std::ranges::count(imports_of(program), "dlopen") == 0) return false;
  ElfFile elf(program);
  return std::ranges::any_of(elf.sections, [&](const ElfW(Shdr) & section) {
    const bool holds_constants = section.sh_type == SHT_PROGBITS &&
                                 (section.sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR)) == SHF_ALLOC;
    if (!holds_constants) return false;
    const std::vector<char> text = read_records<char>(elf.stream, section.sh_offset, section.sh_size);
    return names_collective({text.data(), text.size()});
  });
}

bool has_large_counts(const std::filesystem::path& library) {
  ElfFile elf(library);
  const ElfW(Shdr) names = symbol_sections_of(elf).names;
  const std::vector<char> text = read_records<char>(elf.stream, names.sh_offset, names.sh_size);
  return contains({text.data(), text.size()}, "PMPI_Bcast_c");
}

std::vector<Pattern> possible_patterns(const std::filesystem::path& program,
                                       const std::vector<std::filesystem::path>& libraries) {
  std::vector<std::filesystem::path> files{program};
  // MPI's own language bindings import every function.
  std::ranges::copy_if(libraries, std::back_inserter(files), [](const std::filesystem::path& library) {
    return !library.filename().string().starts_with("libmpi");
  });
  std::set<Pattern> patterns;
  for (const std::filesystem::path& file : files) {
    if (patterns.size() == all_patterns.size()) break;
    for (const std::string& import : imports_of(file)) {
      if (!is_mpi_function(import)) continue;
      for (const Pattern pattern : patterns_of(import)) patterns.insert(pattern);
    }
  }
  return {patterns.begin(), patterns.end()};
}

}  // namespace sadvise::helper
