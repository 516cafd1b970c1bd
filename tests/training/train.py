"""Data-parallel training over Gloo, which knows nothing of sadvise. Rank 0 prints one line of JSON."""

import json
import os
import socket
import statistics
import time

import torch
import torch.distributed as dist

STEPS = 4


def main() -> None:
    # torchrun sets RANK and WORLD_SIZE. Without it they are Slurm's, as in Lightning and submitit.
    rank = int(os.environ.get("RANK", os.environ["SLURM_PROCID"]))
    size = int(os.environ.get("WORLD_SIZE", os.environ["SLURM_NTASKS"]))
    torch.set_num_threads(1)
    dist.init_process_group("gloo", rank=rank, world_size=size)

    torch.manual_seed(0)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1024, 512))  # 2 MiB of gradients
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    torch.manual_seed(rank)
    seconds = []
    for _ in range(STEPS):
        started = time.perf_counter()
        optimizer.zero_grad()
        model(torch.randn(8, 1024)).square().mean().backward()
        optimizer.step()
        seconds.append(time.perf_counter() - started)

    ranks: list = [None] * size
    dist.all_gather_object(ranks, (socket.gethostname(), os.environ.get("CUDA_VISIBLE_DEVICES")))
    if rank == 0:
        print(json.dumps({
            "step_ms": round(1000 * statistics.median(seconds[1:])),
            "weights": model.module.weight.double().sum().item().hex(),
            "hosts": [host for host, _ in ranks],
            "gpus": [gpus for _, gpus in ranks],
            "in_container": "APPTAINER_CONTAINER" in os.environ,
        }))
    dist.barrier()


if __name__ == "__main__":
    main()
