// usage: false_daemon bytes|nodes
//
// Listens in the daemon's place, and gives the selector good settings. It answers each question with random
// bytes, or with random sets of nodes, and prints the question's offer.

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <iostream>
#include <random>

#include "advisor/protocol/selector_messages.hpp"

namespace {

namespace wire = sadvise::protocol::selector;

std::string random_letters(std::size_t count, std::string_view letters, std::mt19937& random) {
  std::string text;
  while (text.size() < count)
    text += letters.empty() ? static_cast<char>(random()) : letters[random() % letters.size()];
  return text;
}

std::string reply_to(const std::string& message, bool sends_bytes, std::mt19937& random) {
  const auto question = wire::decode_question(message);
  if (!question) return wire::encode(wire::Settings{.deadline_ms = wire::max_deadline_ms});
  std::cout << question->offer << std::endl;
  if (sends_bytes) return random_letters(10'000, "", random);
  const std::size_t nodes = question->states.size();
  wire::Answer answer{.groups = std::string(nodes, 'a')};
  for (const std::string_view letters : {"01", "011", "0001x"})
    answer.proposals.push_back(random_letters(nodes, letters, random));
  return wire::encode(answer);
}

}  // namespace

int main(int argc, char** argv) {
  const bool sends_bytes = argc > 1 && std::string_view(argv[1]) == "bytes";
  sockaddr_un address{AF_UNIX};
  std::string_view(wire::socket_path).copy(address.sun_path, sizeof address.sun_path - 1);
  unlink(wire::socket_path);
  umask(0);
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 || listen(listener, 8) != 0)
    return 1;
  std::mt19937 random(1);
  for (int connection = 0; (connection = accept(listener, nullptr, nullptr)) >= 0; close(connection)) {
    std::string message;
    std::array<char, 4096> block{};
    for (ssize_t count = 0; (count = read(connection, block.data(), block.size())) > 0;)
      message.append(block.data(), count);
    const std::string reply = reply_to(message, sends_bytes, random);
    send(connection, reply.data(), reply.size(), MSG_NOSIGNAL);
  }
  return 1;
}
