#!/bin/sh
# Print "running", "success" or "failed" for the job whose id is $1.
# A job that the scheduler has forgotten counts as a success: Snakemake then looks for its output,
# which exists only if the job finished, and retries if it is missing.
job=${1%%;*}

state=$(squeue --noheader --states=all --format=%T --jobs="$job" 2>&1)
case $state in
  COMPLETED | "" | *"Invalid job id"*) echo success ;;
  BOOT_FAIL | CANCELLED | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT)
    echo failed ;;
  *) echo running ;; # also when the controller did not answer: ask again later
esac

# For another scheduler, put its line in place of the block above.
# PBS Pro: qstat "$job" >/dev/null 2>&1 && echo running || echo success
# SGE:     qstat -j "$job" >/dev/null 2>&1 && echo running || echo success
# LSF:     case $(bjobs -noheader -o stat "$job") in DONE | "") echo success ;; EXIT) echo failed ;; *) echo running ;; esac
