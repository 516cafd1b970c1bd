#include "plugin/mpi/session.hpp"

#include <algorithm>
#include <new>

#include "plugin/mpi/clock.hpp"
#include "plugin/mpi/presence_check.hpp"
#include "plugin/mpi/report.hpp"
#include "plugin/mpi/surroundings.hpp"

namespace sadvise::preload {
namespace {

/// MPI_THREAD_MULTIPLE, in both ABIs.
constexpr int thread_multiple = 3;

int never_copy(Handle, int, void*, void*, void*, int* is_copied) {
  *is_copied = 0;
  return 0;
}

void add_to(Map<std::int64_t>& sums, std::int64_t key, std::int64_t amount) {
  if (std::int64_t* const sum = sums.find_or_add(key)) *sum += amount;
}

/// Nothing unless every rank has this library: the others would take any collective of ours for the
/// program's.
std::optional<Handle> copy_of_world(const Mpi& mpi) {
  Handle programs_handler = 0;
  Handle group = 0;
  Handle copy = 0;
  mpi.comm_get_errhandler(mpi.world, &programs_handler);
  mpi.comm_set_errhandler(mpi.world, mpi.errors_return);
  mpi.comm_group(mpi.world, &group);
  const Presence presence = check_presence(mpi);
  if (presence == Presence::not_on_all_ranks) report_missing_preload(mpi);
  const bool is_made = presence == Presence::on_all_ranks && mpi.comm_create(mpi.world, group, &copy) == 0;
  if (is_made) mpi.comm_set_errhandler(copy, mpi.errors_return);
  mpi.group_free(&group);
  mpi.comm_set_errhandler(mpi.world, programs_handler);
  mpi.errhandler_free(&programs_handler);
  return is_made ? std::optional(copy) : std::nullopt;
}

/// A rank that has reached MPI_Finalize must leave its core to those that still work, as it does in Open MPI.
void wait_idly_for_all_ranks(const ProcessState& process) {
  constexpr long max_sleep_nanoseconds = 1'000'000;
  // Open MPI looks at some networks only on every few polls.
  constexpr int polls_between_sleeps = 16;
  Handle request = 0;
  int is_done = 0;
  if (process.mpi.ibarrier(process.own_world, &request) != 0) return;
  timespec pause{.tv_nsec = 10'000};
  for (int polls = 1; process.mpi.test(&request, &is_done, process.mpi.no_status) == 0 && is_done == 0;
       ++polls) {
    if (polls < polls_between_sleeps) continue;
    polls = 0;
    nanosleep(&pause, nullptr);
    pause.tv_nsec = std::min(2 * pause.tv_nsec, max_sleep_nanoseconds);
  }
}

void destroy(Communicator* communicator) {
  communicator->chooser.close();
  communicator->~Communicator();
  std::free(communicator);
}

}  // namespace

class Session::Lock {
 public:
  explicit Lock(Session& session) : mutex_(session.process_.has_threads ? &session.mutex_ : nullptr) {
    if (mutex_ == nullptr || pthread_mutex_trylock(mutex_) == 0) return;
    pthread_mutex_lock(mutex_);
    session.sampler_.note_contention();
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    if (mutex_ != nullptr) pthread_mutex_unlock(mutex_);
  }

 private:
  pthread_mutex_t* mutex_;
};

Communicator::Communicator(ProcessState& process, Handle comm, int own_rank, int ranks)
    : handle(comm), rank(own_rank), size(ranks), chooser(process, comm, own_rank, ranks) {
  const Mpi& mpi = process.mpi;
  int inter = 0;
  mpi.comm_test_inter(comm, &inter);
  is_inter = inter != 0;
  (is_inter ? mpi.comm_remote_size : mpi.comm_size)(comm, &peers);
}

void Session::start() {
  const std::optional<Mpi> known = running == nullptr ? recognise_library() : std::nullopt;
  if (!known) return;
  const Mpi& mpi = *known;
  // Spawned processes get their environment in the launcher's own way, and are no step of Slurm's.
  Handle parent = 0;
  int size = 0;
  mpi.comm_get_parent(&parent);
  mpi.comm_size(mpi.world, &size);
  if (parent != mpi.no_comm || size < 2 || tolerates_faults()) return;
  std::optional<Handle> own_world = copy_of_world(mpi);
  if (!own_world) return;

  // No rank may fail to take part, so this is not on the heap. It is never destroyed.
  alignas(Session) static std::byte storage[sizeof(Session)];
  Session& session = *new (storage) Session(mpi);
  int thread_level = 0;
  mpi.query_thread(&thread_level);
  session.process_.own_world = *own_world;
  session.process_.world_size = size;
  session.process_.has_threads = thread_level == thread_multiple;
  if (!session.agree_with_other_ranks()) {
    mpi.comm_free(&*own_world);
    return;
  }
  mpi.comm_group(mpi.world, &session.process_.world_group);

  // MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first. So our callback runs after
  // those of the program, whichever language binding it calls MPI_Finalize from.
  int finalize_key = 0;
  mpi.comm_create_keyval(never_copy, on_free, &session.attribute_key_, nullptr);
  mpi.comm_create_keyval(never_copy, on_finalize, &finalize_key, nullptr);
  mpi.comm_set_attr(mpi.self, finalize_key, nullptr);
  session.process_.started_at = now_nanoseconds();
  running = &session;
}

/// Every rank gets the rules that rank 0 reads, so all agree whatever they can see. Returns false, on all, if
/// they have different builds of this library, as during an upgrade. For that to be found, the first exchange
/// must stay as it is.
bool Session::agree_with_other_ranks() {
  Channel channel{mpi(), process_.own_world};
  mpi().comm_rank(mpi().world, &channel.own_rank);
  const Team world(channel, process_.world_size);
  if (world.own() == 0) process_.rules.read(std::getenv("SADVISE_MPI_TABLE"), mpi().name.data());

  struct Facts {
    std::int64_t build = own_build();
    std::int64_t negated_build = -build;
    std::int64_t rules;
    std::int64_t gpu = has_gpu() ? 1 : 0;
    std::int64_t offload = offloads_collectives() ? 1 : 0;
    std::int64_t negated_connections = -max_connections();
  } greatest{.rules = static_cast<std::int64_t>(process_.rules.size())};
  alignas(Facts) std::array<char, 2 * sizeof(Facts)> pieces{};
  allreduce(world, Method::binomial,
            {mpi().int64, mpi().maximum, sizeof(std::int64_t), pieces.data(), sizeof(Facts)},
            reinterpret_cast<char*>(&greatest), sizeof greatest, 0);
  if (channel.failure != 0 || greatest.build != -greatest.negated_build) return false;

  process_.may_reach_gpu = greatest.gpu != 0;
  process_.offloads_collectives = greatest.offload != 0;
  process_.max_connections = -greatest.negated_connections;
  const std::span<CallRule> rules = process_.rules.resize(greatest.rules);
  if (!rules.empty())
    broadcast(world, Method::binomial, reinterpret_cast<char*>(rules.data()),
              std::ssize(std::as_bytes(rules)), 0);
  process_.rules.summarise();
  return channel.failure == 0;
}

int Session::on_finalize(Handle, int, void*, void*) {
  Session* const session = std::exchange(running, nullptr);
  if (session == nullptr) return 0;
  const std::int64_t run_nanoseconds = now_nanoseconds() - session->process_.started_at;
  wait_idly_for_all_ranks(session->process_);
  session->communicators_.for_each([&](Handle, const Communicator* each) {
    if (each != nullptr && !each->is_freed) session->merge_traffic(*each);
  });
  report(session->process_, session->counters_, session->bytes_by_world_rank_, run_nanoseconds);
  session->mpi().comm_free(&session->process_.own_world);
  return 0;
}

int Session::on_free(Handle comm, int, void* communicator, void*) {
  if (running == nullptr) return 0;
  {
    const Lock lock(*running);
    *running->communicators_.find(comm & running->mpi().handle_mask) = nullptr;
    ++running->frees_;
  }
  if (is_in_mpi && !running->is_dying(comm)) deleted_in_this_call = comm & running->mpi().handle_mask;
  destroy(static_cast<Communicator*>(communicator));
  return 0;
}

bool Session::is_dying(Handle comm) const {
  for (const Freeing* each = freeing; each != nullptr; each = each->outer) {
    if (mpi().is(comm, each->comm)) return true;
  }
  return mpi().is(comm, deleted_in_this_call);
}

// It is looked up even if it was never used, so that our attribute shows when MPICH deletes it.
void Session::retire(Handle comm) {
  Communicator* const known = mpi().is(comm, mpi().world) ? nullptr : communicator(comm);
  if (known == nullptr || std::exchange(known->is_freed, true)) return;
  merge_traffic(*known);
  known->chooser.close();
}

Communicator* Session::find_communicator(Handle comm) {
  {
    const Lock lock(*this);
    Communicator* const* const known = communicators_.find(comm);
    if (known != nullptr && *known != nullptr) return (last_used = {comm, *known, frees_}).communicator;
  }
  return mpi().is_unset(comm, mpi().no_comm) || is_dying(comm) ? nullptr : add_communicator(comm);
}

Communicator* Session::add_communicator(Handle comm) {
  int rank = 0;
  int size = 0;
  mpi().comm_rank(comm, &rank);
  mpi().comm_size(comm, &size);
  void* const storage = std::malloc(sizeof(Communicator));
  if (storage == nullptr) return nullptr;
  auto* const fresh = new (storage) Communicator(process_, comm, rank, size);
  Communicator* kept = nullptr;
  {
    const Lock lock(*this);
    // Another thread may have been quicker.
    if (Communicator** const slot = communicators_.find_or_add(comm))
      kept = *slot = *slot != nullptr ? *slot : fresh;
  }
  if (kept == fresh) {
    mpi().comm_set_attr(comm, attribute_key_, fresh);
  } else {
    destroy(fresh);
  }
  return kept;
}

void Session::record_time(std::int64_t nanoseconds, ProfileCounters::CallTotals* totals) {
  const Lock lock(*this);
  counters_.mpi_nanoseconds += nanoseconds;
  if (totals != nullptr) totals->nanoseconds += nanoseconds;
}

void Session::record_send(Handle comm, int peer, std::int64_t bytes) {
  bytes *= sampler_.weight_of(bytes);
  // MPI_PROC_NULL is negative.
  Communicator* const known = peer >= 0 && bytes > 0 ? communicator(comm) : nullptr;
  if (known == nullptr || peer >= known->peers || (peer == known->rank && !known->is_inter)) return;
  const Lock lock(*this);
  add_to(known->bytes_by_peer, peer, bytes);
  counters_.sent_bytes += bytes;
}

ProfileCounters::CallTotals* Session::record_collective(const CollectiveCall& call, CallOddities oddities,
                                                        Communicator& known) {
  const std::int64_t bytes = call.bytes;
  const bool on_all_ranks = known.size == process_.world_size;
  const Lock lock(*this);
  ProfileCounters::Sizes& sizes =
      (on_all_ranks ? counters_.on_all_ranks
                    : counters_.on_some_ranks)[static_cast<std::size_t>(call.collective)];
  ProfileCounters::CallTotals& totals =
      sizes[std::min<std::size_t>(std::bit_width<std::uint64_t>(bytes), sizes.size() - 1)];
  ++totals.calls;
  totals.bytes += bytes;
  counters_.derived_datatypes += oddities.has_derived_type ? 1 : 0;
  counters_.noncommutative_operations += oddities.does_not_commute ? 1 : 0;
  // The messages inside a collective are not visible. It is counted as a ring through its ranks, so that a
  // rank order keeps them close together.
  if (!on_all_ranks && bytes > 0) {
    add_to(known.bytes_by_peer, (known.rank + 1) % known.size, bytes);
    counters_.sent_bytes += bytes;
  }
  return &totals;
}

void Session::record_noncommutative_operation() {
  const Lock lock(*this);
  ++counters_.noncommutative_operations;
}

int Session::world_rank_of(Handle comm, int peer) {
  Communicator* const known = peer >= 0 ? communicator(comm) : nullptr;
  if (known == nullptr || peer >= known->peers) return -1;
  {
    const Lock lock(*this);
    if (const int* const cached = known->world_ranks.find(peer)) return *cached;
  }
  const int world_rank = world_rank_of(*known, peer);
  const Lock lock(*this);
  if (int* const slot = known->world_ranks.find_or_add(peer)) *slot = world_rank;
  return world_rank;
}

void Session::record_send_request(Handle request, Peer peer) {
  const Lock lock(*this);
  if (Peer* const slot = peer.rank >= 0 ? send_requests_.find_or_add(request) : nullptr) *slot = peer;
}

void Session::record_start(Handle request) {
  // Its size is known only under the lock.
  const std::int64_t weight = sampler_.weight_of(0);
  if (weight == 0) return;
  const Lock lock(*this);
  const Peer* const peer = send_requests_.find(request);
  if (peer == nullptr || peer->bytes == 0) return;
  add_to(bytes_by_world_rank_, peer->rank, weight * peer->bytes);
  counters_.sent_bytes += weight * peer->bytes;
}

void Session::forget_request(Handle request) {
  const Lock lock(*this);
  if (Peer* const peer = send_requests_.find(request)) *peer = {};
}

int Session::world_rank_of(const Communicator& communicator, int peer) const {
  int world_rank = -1;
  Handle peers = 0;
  (communicator.is_inter ? mpi().comm_remote_group : mpi().comm_group)(communicator.handle, &peers);
  mpi().group_translate_ranks(peers, 1, &peer, process_.world_group, &world_rank);
  mpi().group_free(&peers);
  return world_rank;
}

// Translating a rank may search the whole group, so only the busiest peers are translated. The others count
// only in the total of bytes.
void Session::merge_traffic(const Communicator& communicator) {
  std::array<Peer, 2 * max_peers> storage{};
  for (const Peer& peer : find_busiest(communicator.bytes_by_peer, storage)) {
    const int world_rank = world_rank_of(communicator, static_cast<int>(peer.rank));
    const Lock lock(*this);
    if (world_rank >= 0) add_to(bytes_by_world_rank_, world_rank, peer.bytes);
  }
}

}  // namespace sadvise::preload
