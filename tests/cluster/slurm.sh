#!/usr/bin/env bash
# Install a one-node SLURM, run the cluster tests on it, and stop it. Needs Debian and root.
# The daemons live in namespaces of their own: the jobs are offline, as on
# many clusters, and everything ends when this script does.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [ "${1:-}" != --inside ]; then
  if ! dpkg -s slurm-wlm munge iproute2 >/dev/null 2>&1; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq slurm-wlm munge iproute2 >/dev/null
  fi
  make --silent .venv/installed
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  unshare --net --pid --fork --kill-child --mount-proc bash tests/cluster/slurm.sh --inside "$state" "$@"
  exit
fi

state=$2
shift 2
host=$(hostname -s)
chmod 755 "$state"
ip link set lo up
# Name lookups fail on a machine whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

# Seen only in here. Snakemake would not pass SLURM_CONF on to its jobs.
mount --bind "$state" /etc/slurm
echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
cat >"$state/slurm.conf" <<CONF
ClusterName=one-node
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=short Nodes=ALL State=UP
CONF

mungekey --create --keyfile "$state/munge.key"
munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munged.pid" --log-file "$state/munged.log" --seed-file "$state/munged.seed"
slurmctld
slurmd
timeout 60 srun true || { tail "$state"/*.log; exit 1; }

.venv/bin/pytest tests/cluster "$@"
