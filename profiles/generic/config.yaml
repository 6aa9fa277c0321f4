# Any scheduler, through three commands. These are SLURM's; add --partition and --account to the
# first. For another scheduler, swap in its lines from below, and its part of status.sh.
# mem_mb is a whole job's megabytes, and runtime its minutes.
executor: cluster-generic
jobs: 128
local-cores: 2
retries: 2
latency-wait: 60
cluster-generic-submit-cmd: >-
  mkdir -p .snakemake/cluster &&
  sbatch --parsable --job-name={rule} --output=.snakemake/cluster/%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
# Without a status command, a cancelled or timed-out job would hang the run.
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel

# PBS Pro
# cluster-generic-submit-cmd: >-
#   qsub -V -N {rule} -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
#   -l walltime=$(({resources.runtime} * 60))
# cluster-generic-cancel-cmd: qdel

# SGE, where memory is per slot
# cluster-generic-submit-cmd: >-
#   qsub -terse -V -cwd -N {rule} -pe smp {threads}
#   -l h_vmem=$(({resources.mem_mb} / {threads}))M -l h_rt=$(({resources.runtime} * 60))
# cluster-generic-cancel-cmd: qdel

# LSF
# cluster-generic-submit-cmd: >-
#   submit() {{ bsub -J {rule} -n {threads} -R "span[hosts=1]" -M {resources.mem_mb}MB
#   -W {resources.runtime} "$1" | tr -dc 0-9; }}; submit
# cluster-generic-cancel-cmd: bkill
