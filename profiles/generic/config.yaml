# Any scheduler, through three commands. These are SLURM's; add --partition and --account to the
# first. For another scheduler, swap in its lines from below, and name it at the top of status.sh.
# mem_mb is a whole job's megabytes, and runtime its minutes.
executor: cluster-generic
jobs: 128
local-cores: 2
retries: 2
latency-wait: 60
jobscript: job.sh
# Without a status command, a cancelled or timed-out job would hang the run.
cluster-generic-status-cmd: status.sh
# Snakemake takes the first line for the job's id, but a site may print notices around it. So each
# submit command picks the id out of the reply, and fails if there is none.
cluster-generic-submit-cmd: >-
  mkdir -p .snakemake/cluster && submit() {{ reply=$(
  sbatch --parsable --job-name={rule} --output=.snakemake/cluster/%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
  "$1");
  echo "$reply" | grep -Ex '[0-9]+(;[^ ]+)?' | tail -n 1 | grep . || ! echo "$reply";
  }} && submit
cluster-generic-cancel-cmd: cancel.sh

# PBS Pro
# cluster-generic-submit-cmd: >-
#   mkdir -p .snakemake/cluster && submit() {{ reply=$(
#   qsub -V -N {rule} -j oe -o .snakemake/cluster/
#   -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$(({resources.runtime} * 60))
#   "$1");
#   echo "$reply" | grep -Ex '[0-9]+(\.[^ ]+)?' | tail -n 1 | grep . || ! echo "$reply";
#   }} && submit
# cluster-generic-cancel-cmd: qdel

# SGE, where memory is per slot. h_vmem would limit virtual memory, of which a job needs far more.
# cluster-generic-submit-cmd: >-
#   mkdir -p .snakemake/cluster && submit() {{ reply=$(
#   qsub -terse -V -cwd -S /bin/sh -N {rule} -j y -o .snakemake/cluster/ -pe smp {threads}
#   -l mem_free=$((({resources.mem_mb} + {threads} - 1) / {threads}))M
#   -l h_rt=$(({resources.runtime} * 60))
#   "$1");
#   echo "$reply" | grep -Ex '[0-9]+' | tail -n 1 | grep . || ! echo "$reply";
#   }} && submit
# cluster-generic-cancel-cmd: qdel

# LSF, where -M limits memory and rusage reserves it.
# cluster-generic-submit-cmd: >-
#   mkdir -p .snakemake/cluster && submit() {{
#   bsub -J {rule} -o .snakemake/cluster/%J.log -n {threads} -W {resources.runtime}
#   -M {resources.mem_mb}MB -R "span[hosts=1] rusage[mem={resources.mem_mb}MB]" <"$1" |
#   sed -n 's/^Job <\([0-9]*\)> is submitted.*/\1/p' | grep .; }} && submit
# cluster-generic-cancel-cmd: bkill
