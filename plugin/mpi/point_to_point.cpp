// The functions that start MPI or free a communicator, and those that are timed for the profile or tell of
// its traffic.

#include "plugin/mpi/interpose.hpp"

namespace sadvise::preload {
namespace {

int started(int code) {
  if (code != 0) return code;
  ListedDefinitions::look_up_all();
  Session::start();
  return code;
}

void record_send(Session& session, std::int64_t count, Handle type, int peer, Handle comm) {
  if (peer >= 0) session.record_send(comm, peer, cached_bytes_of(session.mpi(), count, type));
}

/// The request may outlive its communicator and its datatype.
template <class Forward>
int send_init(Forward forward, std::int64_t count, Handle type, int peer, Handle comm, const void* request) {
  Session* const session = Session::current();
  if (session == nullptr) return forward();
  const Peer receiver{session->world_rank_of(comm, peer), session->mpi().bytes_of(count, type)};
  const int code = forward();
  if (code == 0) session->record_send_request(session->mpi().handle_at(request, 0), receiver);
  return code;
}

template <class Forward>
int free_communicator(Forward forward, const void* comm) {
  Session* const session = Session::current();
  if (session == nullptr || comm == nullptr) return forward();
  const Freeing own{session->mpi().handle_at(comm, 0), freeing};
  session->retire(own.comm);
  freeing = &own;
  const int code = forward();
  freeing = own.outer;
  return code;
}

void record_starts(Session& session, int count, const void* requests) {
  for (int index = 0; requests != nullptr && index < count; ++index)
    session.record_start(session.mpi().handle_at(requests, index));
}

}  // namespace

// clang-format off
SADVISE_INTERPOSE(Init, (int* argc, char*** argv), (argc, argv), return started(forward());)
SADVISE_INTERPOSE(Init_thread, (int* argc, char*** argv, int required, int* provided),
                  (argc, argv, required, provided), return started(forward());)

SADVISE_INTERPOSE(Comm_free, (void* comm), (comm), return free_communicator(forward, comm);)
SADVISE_INTERPOSE(Comm_disconnect, (void* comm), (comm), return free_communicator(forward, comm);)

#define SADVISE_SEND(NAME) \
  SADVISE_WATCH_COUNTED(NAME, (const void* buffer, Count count, Handle type, int peer, int tag, Handle comm), \
                        (buffer, count, type, peer, tag, comm), record_send(session, count, type, peer, comm);)
SADVISE_SEND(Send)
SADVISE_SEND(Bsend)
SADVISE_SEND(Rsend)
SADVISE_SEND(Ssend)

#define SADVISE_REQUEST(NAME, ...) \
  SADVISE_INTERPOSE_COUNTED(NAME, \
                            (void* buffer, Count count, Handle type, int peer, int tag, Handle comm, void* result), \
                            (buffer, count, type, peer, tag, comm, result), __VA_ARGS__)
#define SADVISE_ISEND(NAME) SADVISE_REQUEST(NAME, SADVISE_WATCHING(record_send(session, count, type, peer, comm);))
SADVISE_ISEND(Isend)
SADVISE_ISEND(Ibsend)
SADVISE_ISEND(Irsend)
SADVISE_ISEND(Issend)
SADVISE_REQUEST(Recv, SADVISE_WATCHING())

#define SADVISE_SEND_INIT(NAME) SADVISE_REQUEST(NAME, return send_init(forward, count, type, peer, comm, result);)
SADVISE_SEND_INIT(Send_init)
SADVISE_SEND_INIT(Bsend_init)
SADVISE_SEND_INIT(Rsend_init)
SADVISE_SEND_INIT(Ssend_init)
SADVISE_WATCH(Start, (void* request), (request), record_starts(session, 1, request);)
SADVISE_WATCH(Startall, (int count, void* requests), (count, requests), record_starts(session, count, requests);)
SADVISE_INTERPOSE(Request_free, (void* request), (request),
                  if (Session* const session = Session::current(); session != nullptr && request != nullptr)
                    session->forget_request(session->mpi().handle_at(request, 0));
                  return forward();)

SADVISE_WATCH_COUNTED(Sendrecv,
                      (const void* out, Count count, Handle type, int peer, int tag, void* in, Count in_count,
                       Handle in_type, int source, int in_tag, Handle comm, void* status),
                      (out, count, type, peer, tag, in, in_count, in_type, source, in_tag, comm, status),
                      record_send(session, count, type, peer, comm);)
SADVISE_WATCH_COUNTED(Sendrecv_replace,
                      (void* buffer, Count count, Handle type, int peer, int tag, int source, int in_tag,
                       Handle comm, void* status),
                      (buffer, count, type, peer, tag, source, in_tag, comm, status),
                      record_send(session, count, type, peer, comm);)

SADVISE_WATCH(Wait, (void* request, void* status), (request, status), )
SADVISE_WATCH(Waitall, (int count, void* requests, void* statuses), (count, requests, statuses), )
SADVISE_WATCH(Waitany, (int count, void* requests, int* index, void* status), (count, requests, index, status), )
SADVISE_WATCH(Waitsome, (int count, void* requests, int* done, int* indexes, void* statuses),
              (count, requests, done, indexes, statuses), )
SADVISE_WATCH(Test, (void* request, int* flag, void* status), (request, flag, status), )
SADVISE_WATCH(Testall, (int count, void* requests, int* flag, void* statuses), (count, requests, flag, statuses), )
SADVISE_WATCH(Testany, (int count, void* requests, int* index, int* flag, void* status),
              (count, requests, index, flag, status), )
SADVISE_WATCH(Testsome, (int count, void* requests, int* done, int* indexes, void* statuses),
              (count, requests, done, indexes, statuses), )
SADVISE_WATCH(Probe, (int source, int tag, Handle comm, void* status), (source, tag, comm, status), )
SADVISE_WATCH(Iprobe, (int source, int tag, Handle comm, int* flag, void* status),
              (source, tag, comm, flag, status), )
SADVISE_WATCH(Mprobe, (int source, int tag, Handle comm, void* message, void* status),
              (source, tag, comm, message, status), )
SADVISE_WATCH(Mrecv, (void* buffer, int count, Handle type, void* message, void* status),
              (buffer, count, type, message, status), )

SADVISE_WATCH(Win_fence, (int assertion, Handle window), (assertion, window), )
SADVISE_WATCH(Win_complete, (Handle window), (window), )
SADVISE_WATCH(Win_wait, (Handle window), (window), )
SADVISE_WATCH(Win_unlock, (int rank, Handle window), (rank, window), )
SADVISE_WATCH(Win_unlock_all, (Handle window), (window), )
SADVISE_WATCH(Win_flush, (int rank, Handle window), (rank, window), )
SADVISE_WATCH(Win_flush_all, (Handle window), (window), )
// clang-format on

}  // namespace sadvise::preload
