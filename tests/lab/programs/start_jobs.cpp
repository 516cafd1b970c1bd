// usage: start_jobs SECONDS NODES
//
// For that long, starts jobs with a CPU on that many nodes, one after another. Prints the jobs started a
// second. None ends, since the nodes' cleanup would limit the rate and hide the time that a start takes.

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  slurm_init(nullptr);
  const std::chrono::seconds duration(std::stoi(argv[1]));
  std::string folder = "/";
  double started = 0;
  for (const auto end = std::chrono::steady_clock::now() + duration;
       std::chrono::steady_clock::now() < end;) {
    job_desc_msg_t request;
    slurm_init_job_desc_msg(&request);
    request.min_nodes = request.max_nodes = std::stoi(argv[2]);
    request.immediate = 1;
    request.user_id = getuid();
    request.group_id = getgid();
    request.work_dir = folder.data();
    resource_allocation_response_msg_t* job = nullptr;
    if (slurm_allocate_resources(&request, &job) != SLURM_SUCCESS) {
      slurm_perror("cannot start a job");
      return 1;
    }
    slurm_free_resource_allocation_response_msg(job);
    ++started;
  }
  std::cout << started / static_cast<double>(duration.count()) << '\n';
}
