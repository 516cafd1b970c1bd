#include <algorithm>
#include <cstring>
#include <fstream>

#include "advisor/mpi/libraries.hpp"
#include "advisor/system/elf_file.hpp"

namespace sadvise {
namespace {

/// An ELF file's section .rodata. The whole file is tens of megabytes, too much to read at a launch.
std::vector<char> constants_of(const std::filesystem::path& path) {
  auto [file, sections, name_section] = ElfFile(path);
  if (name_section >= sections.size()) return {};
  const ElfW(Shdr)& name_table = sections[name_section];
  std::vector<char> names = read_records<char>(file, name_table.sh_offset, name_table.sh_size);
  names.push_back('\0');
  for (const ElfW(Shdr) & section : sections) {
    if (section.sh_name < names.size() && std::strcmp(&names[section.sh_name], ".rodata") == 0)
      return read_records<char>(file, section.sh_offset, section.sh_size);
  }
  return {};
}

}  // namespace

const MpiLibrary* mpi_library_of_file(const std::filesystem::path& file) {
  const std::string name = file.filename();
  std::optional<std::vector<char>> constants;
  const auto has_text = [&](const std::string& text) {
    if (!constants) constants = constants_of(file);
    return !constants->empty() &&
           memmem(constants->data(), constants->size(), text.data(), text.size()) != nullptr;
  };
  const auto begins_name = [&](const std::string& prefix) { return name.starts_with(prefix); };

  // A library that is derived from another may keep that one's file name, so a text outranks a name.
  const MpiLibrary* by_name = nullptr;
  for (const auto& library : mpi_libraries()) {
    const LibraryFile& own = library->file();
    if (std::ranges::none_of(own.name_prefixes, begins_name)) continue;
    if (own.texts.empty()) {
      by_name = library.get();
    } else if (std::ranges::all_of(own.texts, has_text)) {
      return library.get();
    }
  }
  return by_name;
}

}  // namespace sadvise
