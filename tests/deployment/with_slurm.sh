#!/usr/bin/env bash
# with_slurm.sh COMMAND...: run a command beside a real one-node Slurm. Needs root and Debian's
# slurmctld, slurmd, slurm-client, munge and iproute2.
#
# Everything lives in namespaces of its own: the only network is loopback, Slurm's files are in
# memory, and when the command ends the kernel ends the daemons.
set -euo pipefail

if [[ $$ != 1 ]]; then
    exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, Slurm's address look-up finds nothing
for folder in /run /etc/slurm /var/spool; do
    mount -t tmpfs -o mode=755 none "$folder"
done

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=genesieve
SlurmctldHost=localhost
SlurmUser=root
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
JobCompType=jobcomp/filetxt
JobCompLoc=${SLURM_JOB_RECORD:-/run/jobs.txt}
NodeName=localhost CPUs=$(nproc) RealMemory=8000
PartitionName=batch Nodes=localhost Default=YES
CONF

mkdir /run/munge /var/spool/slurmd
mungekey --keyfile=/run/munge/key
munged --key-file=/run/munge/key --seed-file=/run/munge/seed --log-file=/run/munge/log
slurmctld
slurmd
timeout 60 bash -c 'until [[ $(sinfo -h -o %t) == idle ]]; do sleep 0.2; done'

"$@"
exit # stay process 1 until here
