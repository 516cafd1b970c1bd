#include <bit>

#include "plugin/mpi/schedules.hpp"

namespace sadvise::preload {
namespace {

/// A part of a buffer.
struct Span {
  std::int64_t start = 0;
  std::int64_t bytes = 0;
};

/// The largest power of two of a team's members. Each of the first ones stands for the next member too.
class Core {
 public:
  explicit Core(const Team& team)
      : size_(static_cast<int>(std::bit_floor<unsigned>(team.size()))),
        pairs_(team.size() - size_),
        member_(team.own()) {}

  int size() const { return size_; }
  bool is_in_pair() const { return member_ < 2 * pairs_; }
  bool is_outside() const { return is_in_pair() && member_ % 2 == 1; }
  int own() const { return is_in_pair() ? member_ / 2 : member_ - pairs_; }
  int member_at(int place) const { return place + std::min(place, pairs_); }

 private:
  int size_;
  int pairs_;
  int member_;
};

class Reducer {
 public:
  Reducer(const Team& team, const Reduction& reduction, std::int64_t segment_bytes)
      : team_(team), reduction_(reduction), core_(team), piece_bytes_(reduction.piece_bytes) {
    if (segment_bytes > 0)
      piece_bytes_ = std::clamp(whole_elements(segment_bytes), reduction.element_bytes, piece_bytes_);
  }

  /// The next child's piece arrives while one is combined.
  void up_tree(Method method, const char* own, char* sums, std::int64_t bytes) const {
    const Tree tree(method, team_);
    const auto start_receive = [&](std::int64_t number) -> Team::Request {
      const std::int64_t start = tree.children() > 0 ? number / tree.children() * piece_bytes_ : bytes;
      if (start >= bytes) return 0;
      return team_.start_receive(tree.child(static_cast<int>(number % tree.children())), piece(number),
                                 piece_at(start, bytes));
    };
    const bool is_leaf = tree.children() == 0 && tree.parent() >= 0;
    std::int64_t received = 0;
    Team::Request arriving = start_receive(0);
    for (std::int64_t start = 0; start < bytes; start += piece_bytes_) {
      if (!is_leaf) copy_bytes(sums + start, own + start, piece_at(start, bytes));
      for (int child = 0; child < tree.children(); ++child, ++received) {
        team_.finish(arriving);
        arriving = start_receive(received + 1);
        combine(piece(received), sums + start, piece_at(start, bytes));
      }
      if (tree.parent() >= 0)
        team_.send(tree.parent(), (is_leaf ? own : sums) + start, piece_at(start, bytes));
    }
  }

  void recursive_doubling(char* data, std::int64_t bytes) const {
    fold(data, bytes);
    for (int distance = 1; distance < core_.size() && !core_.is_outside(); distance *= 2) {
      const int partner = core_.member_at(core_.own() ^ distance);
      for (std::int64_t start = 0; start < bytes; start += piece_bytes_) {
        const std::int64_t size = piece_at(start, bytes);
        team_.exchange(partner, data + start, size, partner, piece(0), size);
        // Both put the operands in one order, which shows in a NaN's payload and in the sign of a zero.
        if (partner < team_.own()) {
          combine(piece(0), data + start, size);
        } else {
          combine(data + start, piece(0), size);
          copy_bytes(data + start, piece(0), size);
        }
      }
    }
    unfold(data, bytes);
  }

  /// Halves the data at each step, and then gathers the parts again. It adds in recursive doubling's order.
  void rabenseifner(char* data, std::int64_t bytes, bool is_for_all) const {
    fold(data, bytes);
    const int steps = core_.is_outside() ? 0 : std::countr_zero<unsigned>(core_.size());
    std::array<Span, 32> kept{};
    std::array<Span, 32> given{};
    for (int step = 0; step < steps; ++step) {
      const Span before = step == 0 ? Span{0, bytes} : kept[step - 1];
      const Span lower{before.start, whole_elements(before.bytes / 2)};
      const Span upper{lower.start + lower.bytes, before.bytes - lower.bytes};
      const bool is_upper = (core_.own() >> step & 1) != 0;
      kept[step] = is_upper ? upper : lower;
      given[step] = is_upper ? lower : upper;
      const int partner = core_.member_at(core_.own() ^ (1 << step));
      trade(partner, partner, data, given[step], kept[step]);
    }
    for (int step = steps; step-- > 0;) {
      const int partner = core_.member_at(core_.own() ^ (1 << step));
      const bool is_upper = partner < team_.own();
      team_.exchange(partner, data + kept[step].start, is_for_all || is_upper ? kept[step].bytes : 0, partner,
                     data + given[step].start, is_for_all || !is_upper ? given[step].bytes : 0);
      if (!is_for_all && is_upper) break;
    }
    if (is_for_all) unfold(data, bytes);
  }

  void ring(char* data, std::int64_t bytes) const {
    const Blocks blocks(bytes, team_.size(), reduction_.element_bytes);
    for (int step = 1; step < team_.size(); ++step)
      trade(team_.next(1), team_.next(-1), data, span_of(blocks, team_.next(-step)),
            span_of(blocks, team_.next(-step - 1)));
    allgather(team_, Method::ring, data, blocks);
  }

  void scatter_by_halving(char* data, char* result, const Blocks& blocks) const {
    fold(data, blocks.start(team_.size()));
    const auto part_of = [&](int place, int places) {
      const int first = core_.member_at(place & -places);
      return Span{blocks.start(first),
                  blocks.bytes(first, core_.member_at((place & -places) + places) - first)};
    };
    for (int places = core_.size() / 2; places > 0 && !core_.is_outside(); places /= 2) {
      const int partner = core_.member_at(core_.own() ^ places);
      trade(partner, partner, data, part_of(core_.own() ^ places, places), part_of(core_.own(), places));
    }
    const Span second = core_.is_in_pair() ? span_of(blocks, team_.own() | 1) : Span{};
    unfold(data + second.start, second.bytes);
    copy_bytes(result, data + blocks.start(team_.own()), blocks.bytes(team_.own()));
  }

  /// Ring or pairwise. All blocks' first pieces go before any second one, so the result overwrites only data
  /// that has been used.
  void scatter_by_pieces(Method method, const char* whole, char* result, const Blocks& blocks) const {
    std::int64_t longest = 0;
    for (int member = 0; member < team_.size(); ++member) longest = std::max(longest, blocks.bytes(member));
    for (std::int64_t start = 0; start < longest; start += piece_bytes_) {
      const auto data_for = [&](int member) { return whole + blocks.start(member) + start; };
      const auto bytes_for = [&](int member) { return piece_at(start, blocks.bytes(member)); };
      const int own = team_.own();
      const char* sums = method == Method::ring ? data_for(team_.next(-1)) : piece(1);
      if (method != Method::ring) copy_bytes(piece(1), data_for(own), bytes_for(own));
      for (int step = 1; step < team_.size(); ++step) {
        if (method == Method::ring) {
          const int arriving = team_.next(-step - 1);
          team_.exchange(team_.next(1), sums, bytes_for(team_.next(-step)), team_.next(-1), piece(step),
                         bytes_for(arriving));
          combine(data_for(arriving), piece(step), bytes_for(arriving));
          sums = piece(step);
        } else {
          const int to = team_.next(step);
          team_.exchange(to, data_for(to), bytes_for(to), team_.next(-step), piece(0), bytes_for(own));
          combine(piece(0), piece(1), bytes_for(own));
        }
      }
      copy_bytes(result + start, sums, bytes_for(own));
    }
  }

 private:
  static Span span_of(const Blocks& blocks, int member) {
    return {blocks.start(member), blocks.bytes(member)};
  }
  std::int64_t whole_elements(std::int64_t bytes) const { return bytes - bytes % reduction_.element_bytes; }
  char* piece(std::int64_t number) const { return reduction_.pieces + number % 2 * reduction_.piece_bytes; }
  std::int64_t piece_at(std::int64_t start, std::int64_t bytes) const {
    return std::clamp<std::int64_t>(bytes - start, 0, piece_bytes_);
  }

  /// With the library's own arithmetic.
  void combine(const char* other, char* sums, std::int64_t bytes) const {
    Channel& channel = team_.channel();
    if (bytes > 0 && channel.failure == 0)
      channel.failure =
          channel.mpi.reduce_local(other, sums, static_cast<int>(bytes / reduction_.element_bytes),
                                   reduction_.type, reduction_.operation);
  }

  /// Sends one part of the data, and combines what it receives with another.
  void trade(int to, int from, char* data, Span out, Span in) const {
    for (std::int64_t start = 0; start < std::max(out.bytes, in.bytes); start += piece_bytes_) {
      team_.exchange(to, data + out.start + start, piece_at(start, out.bytes), from, piece(0),
                     piece_at(start, in.bytes));
      combine(piece(0), data + in.start + start, piece_at(start, in.bytes));
    }
  }

  /// A member outside the core hands its data to the one that stands for it, and later gets the result.
  void fold(char* data, std::int64_t bytes) const {
    if (!core_.is_in_pair()) return;
    const int mate = team_.own() ^ 1;
    trade(mate, mate, data, {0, core_.is_outside() ? bytes : 0}, {0, core_.is_outside() ? 0 : bytes});
  }
  void unfold(char* data, std::int64_t bytes) const {
    if (!core_.is_in_pair()) return;
    core_.is_outside() ? team_.receive(team_.own() ^ 1, data, bytes)
                       : team_.send(team_.own() ^ 1, data, bytes);
  }

  const Team& team_;
  const Reduction& reduction_;
  Core core_;
  std::int64_t piece_bytes_;
};

}  // namespace

void reduce(const Team& team, Method method, const Reduction& reduction, const char* own, char* sums,
            std::int64_t bytes, std::int64_t segment_bytes) {
  const Reducer reducer(team, reduction, segment_bytes);
  if (method != Method::rabenseifner) return reducer.up_tree(method, own, sums, bytes);
  copy_bytes(sums, own, bytes);
  reducer.rabenseifner(sums, bytes, /*is_for_all=*/false);
}

void allreduce(const Team& team, Method method, const Reduction& reduction, char* data, std::int64_t bytes,
               std::int64_t segment_bytes) {
  const Reducer reducer(team, reduction, segment_bytes);
  if (method == Method::recursive_doubling) return reducer.recursive_doubling(data, bytes);
  if (method == Method::rabenseifner) return reducer.rabenseifner(data, bytes, /*is_for_all=*/true);
  if (method == Method::ring) return reducer.ring(data, bytes);
  reducer.up_tree(method, data, data, bytes);
  broadcast(team, method, data, bytes, segment_bytes);
}

void reduce_scatter(const Team& team, Method method, const Reduction& reduction, const char* whole,
                    char* result, const Blocks& blocks, char* spare) {
  const Reducer reducer(team, reduction, 0);
  if (method != Method::recursive_halving) return reducer.scatter_by_pieces(method, whole, result, blocks);
  copy_bytes(spare, whole, blocks.start(team.size()));
  reducer.scatter_by_halving(spare, result, blocks);
}

}  // namespace sadvise::preload
