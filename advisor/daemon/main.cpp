// sadvised(8)

#include <spdlog/spdlog.h>

#include <iostream>
#include <string_view>

#include "advisor/daemon/process.hpp"

int main(int argc, char** argv) {
  constexpr std::string_view usage = "usage: sadvised [--config FILE] | --version | --help\n";
  const std::string_view option = argc > 1 ? argv[1] : "";
  std::string config_path;
  if (argc == 2 && (option == "--version" || option == "--help")) {
    std::cout << (option == "--help" ? usage : "sadvised " SADVISE_VERSION "\n");
    return 0;
  }
  if (argc == 3 && option == "--config") {
    config_path = argv[2];
  } else if (argc == 2 && option.starts_with("--config=")) {
    config_path = option.substr(option.find('=') + 1);
  } else if (argc != 1) {
    std::cerr << usage;
    return 2;
  }

  spdlog::flush_on(spdlog::level::info);
  try {
    sadvise::daemon::run(sadvise::load_config(config_path));
  } catch (const std::exception& error) {
    std::cerr << "sadvised: " << error.what() << '\n';
    return 1;
  }
}
