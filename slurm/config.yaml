# The profile behind `snakemake --profile slurm`. docs/cluster.md explains it.

# ---- Your cluster: edit this block, and nothing else.
default-resources:
  # slurm_account: my_group
  # slurm_partition: cpu        # for jobs without a GPU; `sinfo` lists the names
  mem_mb: 2000
  runtime: 30
set-resources:
  train_online: &gpu_job # any job with one GPU
    # slurm_partition: gpu
    gpu: 1 # sbatch --gpus=1; only 0 lets a training run on CPUs
    # gpu_model: a100           # sbatch --gpus=a100:1
    # gres: "'gpu:a100:1'"      # sbatch --gres=gpu:a100:1; use it in place of the two lines above
    nodes: 1
    runtime: 1440 # minutes, within the partition's limit; a training requeues itself and goes on
  train:
    <<: *gpu_job
    # gpu: 8                    # on all nodes together; a `gres` line counts those of one node
    # nodes: 2
  # Tagging, encoding and translating run on CPU nodes. To give them a GPU too:
  # tag: {<<: *gpu_job, runtime: 120}
  # encode: {<<: *gpu_job, runtime: 30}
  # translate: {<<: *gpu_job, runtime: 60}
  # back_translate: {<<: *gpu_job, runtime: 240}
  # score_xnli: {<<: *gpu_job, runtime: 120}
  # score_mining: {<<: *gpu_job, runtime: 120}
# ---- End of your block.

executor: slurm
jobs: 100
cores: 1024 # or the login node's core count would cap every job's threads
local-cores: 2
scheduler: greedy
latency-wait: 60
slurm-status-command: squeue # sacct waits for ever on a cluster without accounting
slurm-requeue: true
retries: 3
keep-going: true
show-failed-logs: true
nolock: true # runs and trainings hold their own locks, which end with their processes
