#!/bin/sh
# properties = {properties}
# Snakemake's template of a job, in which the shell's own braces are doubled.
# The job leaves a mark of how it ended, for status.sh to read once the scheduler has forgotten it.
cd "${{PBS_O_WORKDIR:-.}}" && mkdir -p .snakemake/cluster || exit
job=${{SLURM_JOB_ID:-${{PBS_JOBID:-${{LSB_JOBID:-$JOB_ID}}}}}}
mark=.snakemake/cluster/${{job%%[!0-9]*}}

if ({exec_job}); then
  touch "$mark.success"
else
  touch "$mark.failed"
  exit 1
fi
