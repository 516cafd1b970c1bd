// The users of daemon_load_bench.sh's cluster. Their jobs are real to slurmctld, and run nothing.
//
// usage: daemon_load_bench fill NODES WAITING      occupies 70% of x[1-NODES], and submits held jobs
//        daemon_load_bench plain|asking SECONDS    starts and ends jobs; `asking` also does the plugin's part

#include <fmt/core.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <thread>

#include "advisor/http/client.hpp"
#include "advisor/protocol/plugin.hpp"
#include "advisor/system/accounts.hpp"
#include "models/core/error.hpp"

namespace sadvise {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// 432,000 jobs a day. The daemon searches for up to ten a second, so none is passed over.
constexpr Clock::duration job_gap = 200ms;
constexpr std::size_t jobs_running = 20;
constexpr double busy_share = 0.7;

/// From 2 to 256 nodes, each size half as common as the one before.
std::uint32_t draw_size(std::mt19937& random) {
  return 2U << std::min(std::geometric_distribution(0.5)(random), 7);
}

void check(int result, std::string_view action) {
  if (result != SLURM_SUCCESS) throw Error(fmt::format("cannot {}: {}", action, slurm_strerror(errno)));
}

job_desc_msg_t new_request() {
  static std::string folder = "/";
  job_desc_msg_t request;
  slurm_init_job_desc_msg(&request);
  request.user_id = getuid();
  request.group_id = getgid();
  request.work_dir = folder.data();
  return request;
}

struct Job {
  std::uint32_t id = 0;
  std::string nodes;
};

/// As `salloc --exclusive --immediate`, with the plugin's token if there is one.
Job allocate(std::uint32_t nodes, std::string required, const std::string& token) {
  job_desc_msg_t request = new_request();
  request.min_nodes = request.max_nodes = nodes;
  request.shared = JOB_SHARED_NONE;
  request.immediate = 1;
  if (!required.empty()) request.req_nodes = required.data();
  std::string variable = "SADVISE_TOKEN=" + token;
  char* variables = variable.data();
  request.spank_job_env = &variables;
  request.spank_job_env_size = token.empty() ? 0 : 1;
  resource_allocation_response_msg_t* response = nullptr;
  check(slurm_allocate_resources(&request, &response), "start a job");
  Job job{[](const auto& started) {
            if constexpr (requires { started.job_id; }) {
              return started.job_id;
            } else {
              return started.step_id.job_id;
            }
          }(*response),
          response->node_list};
  slurm_free_resource_allocation_response_msg(response);
  return job;
}

/// A template, since Slurm 25.11 changed what names the job.
template <class Id>
void complete(int (*complete_job)(Id, std::uint32_t), std::uint32_t job) {
  if constexpr (std::is_pointer_v<Id>) {
    std::remove_pointer_t<Id> id{.job_id = job, .step_het_comp = NO_VAL, .step_id = NO_VAL};
    check(complete_job(&id, 0), "end a job");
  } else {
    check(complete_job(job, 0), "end a job");
  }
}

void fill(std::uint32_t nodes, int waiting) {
  std::mt19937 random(1);
  for (std::uint32_t first = 1, size = 0; first <= nodes; first += size) {
    size = std::min(draw_size(random), nodes + 1 - first);
    if (std::bernoulli_distribution(busy_share)(random))
      allocate(size, fmt::format("x[{:04}-{:04}]", first, first + size - 1), "");
  }
  std::string script = "#!/bin/sh\n";
  std::string variable = "HOME=/";
  char* variables = variable.data();
  for (int count = 0; count < waiting; ++count) {
    job_desc_msg_t request = new_request();
    request.script = script.data();
    request.environment = &variables;
    request.env_size = 1;
    request.priority = 0;
    submit_response_msg_t* response = nullptr;
    check(slurm_submit_batch_job(&request, &response), "submit a job");
    slurm_free_submit_response_response_msg(response);
  }
}

class Users {
 public:
  explicit Users(bool asks) {
    if (asks) daemon_ = http::connect_to({"head", 6830, find_account("sadvise").user_id}, {5s, 1U << 20U});
  }

  void start_job(std::uint32_t nodes) {
    const protocol::Submit submit{.options = {{"nodes", std::to_string(nodes)}, {"exclusive", ""}},
                                  .host = "head",
                                  .session = static_cast<std::uint32_t>(getsid(0))};
    const std::string token = ask("sadvised: submit", submit).token;
    const Job job = timed("slurmctld: allocate", [&] { return allocate(nodes, "", token); });
    const protocol::Step step{.job = job.id,
                              .token = token,
                              .partition = "main",
                              .allocation = job.nodes,
                              .program = "solver",
                              .links_mpi = true,
                              .libraries = {"openmpi-4.1"}};
    ask("sadvised: launch", protocol::Launch{step, 0, nodes, nodes});
    running_.push_back(job.id);
    if (running_.size() > jobs_running) end_oldest_job();
  }

  void print_times() {
    for (auto& [label, times] : milliseconds_) {
      std::ranges::sort(times);
      fmt::print("    {:<28} {:>6} times, median {:.1f} ms, 99th percentile {:.1f} ms\n", label, times.size(),
                 times[times.size() / 2], times[times.size() * 99 / 100]);
    }
  }

 private:
  void end_oldest_job() {
    const double seconds = std::chrono::duration<double>(jobs_running * job_gap).count();
    ask("sadvised: finish", protocol::FinishStep{running_.front(), 0, seconds});
    complete(slurm_complete_job, running_.front());
    running_.pop_front();
  }

  template <class Work>
  std::invoke_result_t<Work> timed(const std::string& label, Work work) {
    const Clock::time_point begun_at = Clock::now();
    auto result = work();
    milliseconds_[label].push_back(
        std::chrono::duration<double, std::milli>(Clock::now() - begun_at).count());
    return result;
  }

  template <class Request>
  typename Request::Reply ask(const std::string& label, const Request& request) {
    if (!daemon_) return {};
    return timed(label, [&] { return protocol::call(daemon_, request); });
  }

  protocol::Transport daemon_;
  std::deque<std::uint32_t> running_;
  std::map<std::string, std::vector<double>> milliseconds_;
};

void run_jobs(bool asks, std::chrono::seconds length) {
  Users users(asks);
  std::mt19937 random(2);
  const Clock::time_point begun_at = Clock::now();
  for (Clock::time_point due_at = begun_at; due_at < begun_at + length; due_at += job_gap) {
    std::this_thread::sleep_until(due_at);
    users.start_job(draw_size(random));
  }
  users.print_times();
}

}  // namespace
}  // namespace sadvise

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  slurm_init(nullptr);
  if (arguments.size() == 3 && arguments[0] == "fill") {
    sadvise::fill(std::stoi(arguments[1]), std::stoi(arguments[2]));
  } else if (arguments.size() == 2) {
    sadvise::run_jobs(arguments[0] == "asking", std::chrono::seconds(std::stoi(arguments[1])));
  } else {
    return 2;
  }
}
