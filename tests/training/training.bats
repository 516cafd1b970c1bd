#!/usr/bin/env bats
# PyTorch in the lab, on nodes with dummy GPUs whose names alternate between two switches. See tests/training/training.
# shellcheck disable=SC2016  # the jobs' own shells expand their variables

bats_require_minimum_version 1.5.0
load ../lab/suite

setup_file() {
  start_with_selector
  tell_rates
  # Under Python 3.11, torchrun 1.13 fails to read its own default for these two. 2 is the standard error.
  export PET_REDIRECTS=2 PET_TEE=2
  cp "$BATS_TEST_DIRNAME/train.py" "$LAB/work"
}
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }
teardown() {
  clear_cluster
  shape_node n03 "$LAB_NODE_MBIT"
  tell_rates
}

# train NAME WORDS NODES LAUNCH_LINE: the usual batch script. Its result goes to the file NAME.
train() {
  cat >job.sh <<END
#!/bin/bash
#SBATCH --nodes=$3 --ntasks-per-node=1 --gres=gpu:2 --cpus-per-task=2
export MASTER_ADDR=\$(scontrol show hostnames "\$SLURM_JOB_NODELIST" | head -n 1) MASTER_PORT=\$((29500 + SLURM_JOB_ID))
$4
END
  sbatch --quiet --output=out ${2:+"--advise=$2"} job.sh
  wait_until 100 queue_is_empty
  grep '^{' out >"$1" || { cat out && return 1; }
  jq --raw-output --arg name "$1" '"# \($name): \(.step_ms) ms a step on \(.hosts | join(" "))"' "$1" >&3
  holds '.gpus | all(. == "0,1")' <"$1"
}

# gains PLAIN ADVISED: the second is much faster, and has learned the same weights to the last bit.
gains() { jq --slurp . "$1" "$2" | holds '.[0].step_ms > 1.5 * .[1].step_ms and .[0].weights == .[1].weights'; }

# How often the ring changes switch. Odd names are on one, and even names on the other.
crossings() { jq '[.hosts[][1:] | tonumber % 2] | [., .[1:] + .[:1]] | transpose | map(select(.[0] != .[1])) | length' "$1"; }

@test "with no word and no change to its script, a job is kept off a slow node" {
  shape_node n03 48
  tell_rates n03=6
  train plain off 3 'srun /usr/bin/python3 train.py'
  train advised '' 3 'srun /usr/bin/python3 train.py'
  holds '.hosts | index("n03")' <plain
  holds '.hosts | index("n03") | not' <advised
  gains plain advised
  expect_record "$(newest_job)" '.steered and .reason_code == "avoids_suspect"'
}

@test "ranks from SLURM_PROCID gain from pattern=ring" {
  train plain off 6 'srun /usr/bin/python3 train.py'
  train ring pattern=ring 6 'srun /usr/bin/python3 train.py'
  [[ $(crossings plain) == 6 && $(crossings ring) == 2 ]]
  gains plain ring
}

@test "torchrun with --node_rank from SLURM_NODEID gains too" {
  launch='srun bash -c '\''torchrun --nnodes=$SLURM_NNODES --node_rank=$SLURM_NODEID --master_addr=$MASTER_ADDR \
    --master_port=$MASTER_PORT train.py'\'
  train plain off 6 "$launch"
  train ring pattern=ring 6 "$launch"
  [[ $(crossings plain) == 6 && $(crossings ring) == 2 ]]
  gains plain ring
}

@test "torchrun's own rendezvous numbers the nodes by name, and trains as before" {
  train rendezvous pattern=ring 6 \
    'srun torchrun --nnodes=$SLURM_NNODES --rdzv_backend=c10d --rdzv_endpoint=$MASTER_ADDR:$MASTER_PORT train.py'
  expect_record "$(newest_job)" '.steps[] | select(.id == "0") | .order.reason.code == "reordered"'
  holds '.hosts == ["n01", "n02", "n03", "n04", "n05", "n06"]' <rendezvous
}

# An image that is a folder, with the host's /usr bound into it. It runs in a user namespace, as for a plain user.
make_image() {
  mkdir -p image/{usr,etc/alternatives,tmp,var/tmp,proc,sys,dev,root,work}
  for folder in bin sbin lib lib64; do ln -sfn "usr/$folder" "image/$folder"; done
  cp /etc/{passwd,group,hosts,nsswitch.conf,ld.so.cache} image/etc
  inside="$BUILD/apptainer/bin/apptainer --silent exec --userns --bind /usr,/etc/alternatives,$PWD:/work --no-mount cwd --cwd /work $PWD/image"
}

@test "inside Apptainer, training gains from pattern=ring" {
  make_image
  train plain off 6 "srun $inside /usr/bin/python3 train.py"
  train ring pattern=ring 6 "srun $inside /usr/bin/python3 train.py"
  holds .in_container <ring
  gains plain ring
}

@test "inside Apptainer, an MPI program has the same results and output by default and with the word mpi" {
  make_image
  cp "$LAB/bin/hazards" .
  read -ra apptainer <<<"${inside/--bind /--bind $LAB/spool,$LAB/tmp,$LAB/hints,}"
  expected=$(srun -N4 --advise=off "${apptainer[@]}" ./hazards 2>&1)
  for words in exact mpi; do
    run -0 srun -N4 --advise=$words "${apptainer[@]}" ./hazards
    [[ $output == "$expected" ]]
  done
}
