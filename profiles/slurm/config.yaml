# Set the partition and the account here, or on the command line:
#   --default-resources slurm_partition=short slurm_account=my-lab
# Each rule asks for its own threads, memory and run time, and for more on each retry.
executor: slurm
jobs: 128
local-cores: 2
retries: 2
latency-wait: 60
# default-resources:
#   slurm_partition: short
#   slurm_account: my-lab
