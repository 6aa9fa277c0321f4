#!/bin/sh
# Print "running", "success" or "failed" for the job whose id is $1.
scheduler=slurm # or pbs, sge, lsf
latency=60      # seconds that a node's file may take to show here, as latency-wait in config.yaml

# Among several clusters, SLURM's id is "number;cluster".
job=${1%%;*}
cluster=${1#"$job"}
cluster=${cluster#;}
mark=.snakemake/cluster/${job%%[!0-9]*}
newline='
'

case $scheduler in
  slurm) # The state comes last, after any warning and any line "CLUSTER: name".
    reply=$(squeue ${cluster:+"--clusters=$cluster"} --noheader --states=all --format=%T \
      --jobs="$job" 2>&1) && reply=${reply##*"$newline"} ;;
  pbs) reply=$(qstat "$job" 2>&1) ;;
  sge) reply=$(qstat -j "$job" 2>&1) ;;
  lsf) reply=$(bjobs -noheader -o stat "$job" 2>&1) ;;
  *) (exit 127) ;;
esac

case $scheduler:$?:$reply in
  "$scheduler":127:*)
    echo "Cannot ask $scheduler about jobs. Is scheduler= right in $0? $reply" >&2
    exit 1 ;;
  slurm:0:COMPLETED | lsf:0:DONE) state=success ;;
  slurm:0:BOOT_FAIL | slurm:0:CANCELLED | slurm:0:DEADLINE | slurm:0:FAILED | slurm:0:NODE_FAIL | \
    slurm:0:OUT_OF_MEMORY | slurm:0:PREEMPTED | slurm:0:TIMEOUT | lsf:0:EXIT) state=failed ;;
  sge:0:*"${newline}error reason"*) # It would stay in the queue for ever.
    qdel "$job" >/dev/null
    state=failed ;;
  slurm:0: | "slurm:0:CLUSTER: $cluster" | slurm:*"Invalid job id"* | \
    pbs:*"Unknown Job Id"* | pbs:*"Job has finished"* | \
    sge:[!0]*"Following jobs do not exist"* | lsf:*"> is not found"*) state=forgotten ;;
  *) state=running ;; # also when the scheduler did not answer: ask again later
esac

# A cancelled job leaves no mark, but a finished job's may be late. Snakemake would wait for each
# job's files in turn; answering "running" lets all these waits overlap.
if [ $state = forgotten ]; then
  if [ -e "$mark.success" ]; then
    state=success
  elif [ -e "$mark.failed" ]; then
    state=failed
  else
    [ -s "$mark.missed" ] || { mkdir -p "${mark%/*}" && date +%s >"$mark.missed"; }
    read -r missed <"$mark.missed"
    if [ $(($(date +%s) - missed)) -lt $latency ]; then
      echo running
      exit
    fi
    state=failed
  fi
fi

rm -f "$mark.missed"
[ $state = running ] || rm -f "$mark.success" "$mark.failed"
echo $state
