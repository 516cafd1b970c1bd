#include <link.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "advisor/mpi/libraries.hpp"

namespace sadvise {
namespace {

/// Empty if the file does not have them all. An MPI library's constants take about a megabyte.
template <class Record>
std::vector<Record> records_at(std::ifstream& file, std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t max_bytes = 16U << 20U;
  std::vector<Record> records(bytes <= max_bytes ? bytes / sizeof(Record) : 0);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(records.data()),
            static_cast<std::streamsize>(records.size() * sizeof(Record)));
  return file ? records : std::vector<Record>{};
}

/// An ELF file's section .rodata. The whole file is tens of megabytes, too much to read at a launch.
std::vector<char> constants_of(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return {};
  std::ifstream file(path, std::ios::binary);
  const auto header = records_at<ElfW(Ehdr)>(file, 0, sizeof(ElfW(Ehdr)));
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return {};
  const auto sections =
      records_at<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
  if (header[0].e_shstrndx >= sections.size()) return {};
  const ElfW(Shdr)& name_table = sections[header[0].e_shstrndx];
  std::vector<char> names = records_at<char>(file, name_table.sh_offset, name_table.sh_size);
  names.push_back('\0');
  for (const ElfW(Shdr) & section : sections) {
    if (section.sh_name < names.size() && std::strcmp(&names[section.sh_name], ".rodata") == 0)
      return records_at<char>(file, section.sh_offset, section.sh_size);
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
