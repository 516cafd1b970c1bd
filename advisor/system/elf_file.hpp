#pragma once

#include <link.h>

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

namespace sadvise {

/// Empty if the file does not have them all, or if they take over 16 MiB.
template <class Record>
std::vector<Record> read_records(std::ifstream& file, std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t max_bytes = 16U << 20U;
  std::vector<Record> records(bytes <= max_bytes ? bytes / sizeof(Record) : 0);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(records.data()),
            static_cast<std::streamsize>(records.size() * sizeof(Record)));
  return file ? records : std::vector<Record>{};
}

/// An open ELF file. Anything else, and a file that cannot be read, has no sections.
struct ElfFile {
  explicit ElfFile(const std::filesystem::path& path) {
    std::error_code unreadable;
    if (!std::filesystem::is_regular_file(path, unreadable)) return;
    stream.open(path, std::ios::binary);
    const auto header = read_records<ElfW(Ehdr)>(stream, 0, sizeof(ElfW(Ehdr)));
    if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) return;
    sections = read_records<ElfW(Shdr)>(stream, header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
    name_section = header[0].e_shstrndx;
  }

  std::ifstream stream;
  std::vector<ElfW(Shdr)> sections;
  /// The index of the one with the sections' names. It may be out of range.
  std::size_t name_section = 0;
};

}  // namespace sadvise
