// Part of the preload, and of the library that a batch script gets in its place.

/// AddressSanitizer ends a program in which any library is loaded before its own, for fear of one that
/// replaces malloc. Ours do not.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "verify_asan_link_order=0";
}
