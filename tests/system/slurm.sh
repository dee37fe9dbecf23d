#!/bin/sh
# Runs a command beside real Slurm daemons, which live in a network of their own and end with it. Needs root.
set -eu

[ -n "${SLURM_TEST_FOLDER:-}" ] || SLURM_TEST_FOLDER=$(mktemp -d) exec unshare --net --uts sh "$0" "$@"
folder=$SLURM_TEST_FOLDER
hostname localhost
ip link set lo up
# Names resolve to IPv4 only where an interface has such an address other than 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
export SLURM_CONF="$folder/slurm.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$folder
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=3 State=UNKNOWN
PartitionName=all Nodes=localhost Default=YES State=UP
CONF
/usr/sbin/slurmctld -D >"$folder/slurmctld.log" 2>&1 &
controller=$!
/usr/sbin/slurmd -D >"$folder/slurmd.log" 2>&1 &
trap 'kill $controller $!; wait; rm -r "$folder"' EXIT
for _ in $(seq 60); do
    [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ] && { "$@"; exit; }
    sleep 0.5
done
tail "$folder"/*.log >&2
exit 1
