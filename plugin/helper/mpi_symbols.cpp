#include "plugin/helper/mpi_symbols.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include "advisor/formats/text/text.hpp"
#include "advisor/system/elf_file.hpp"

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
std::vector<std::string> mpi_imports_of(const std::filesystem::path& file, bool only_weak = false) {
  ElfFile elf(file);
  const auto [symbols, names] = symbol_sections_of(elf);
  std::vector<std::string> imports;
  for (const ElfW(Sym) & symbol : read_records<ElfW(Sym)>(elf.stream, symbols.sh_offset, symbols.sh_size)) {
    if (symbol.st_shndx != SHN_UNDEF || (only_weak && ELF64_ST_BIND(symbol.st_info) != STB_WEAK)) continue;
    std::string name;
    std::getline(elf.stream.seekg(static_cast<std::streamoff>(names.sh_offset + symbol.st_name)), name, '\0');
    name = lower_case(name);
    if (name.starts_with("mpi_") || name.starts_with("pmpi_")) imports.push_back(name);
  }
  return imports;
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
  return !mpi_imports_of(file, /*only_weak=*/true).empty();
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
    for (const std::string& import : mpi_imports_of(file)) {
      for (const Pattern pattern : patterns_of(import)) patterns.insert(pattern);
    }
  }
  return {patterns.begin(), patterns.end()};
}

}  // namespace sadvise::helper
