# shellcheck shell=bash
# A Slurm of one node with one GPU, on loopback, that lasts until the case ends.
#
# SPDX-License-Identifier: LGPL-2.1-or-later

need_slurm() {
    PATH=$PATH:/usr/sbin
    need slurmctld
}

start_slurm() {
    local state=$PWD/slurm user port=$((20000 + $$ % 5000 * 2))
    need_slurm
    user=$(id -un)
    mkdir "$state"
    export SLURM_CONF=$state/slurm.conf
    printf '%s\n' ClusterName=test "SlurmctldHost=$(hostname -s)(127.0.0.1)" \
        CommunicationParameters=NoInAddrAny,NoCtldInAddrAny "SlurmctldPort=$port" \
        "SlurmdPort=$((port + 1))" AuthType=auth/none CredType=cred/none "SlurmUser=$user" \
        "SlurmdUser=$user" "StateSaveLocation=\"$state\"" "SlurmdSpoolDir=\"$state\"" \
        "SlurmctldPidFile=\"$state/ctld.pid\"" "SlurmdPidFile=\"$state/d.pid\"" \
        ProctrackType=proctrack/linuxproc TaskPlugin=task/none MpiDefault=none \
        SchedulerParameters=batch_sched_delay=0,sched_interval=1 ReturnToService=2 \
        SelectType=select/cons_tres GresTypes=gpu \
        "NodeName=$(hostname -s) NodeAddr=127.0.0.1 Gres=gpu:1" \
        'PartitionName=all Nodes=ALL Default=YES' >"$SLURM_CONF"
    echo Name=gpu File=/dev/null >"$state/gres.conf" # Slurm only counts it
    slurmctld -D >"$state/ctld.log" 2>&1 &
    slurmd -D >"$state/d.log" 2>&1 &
    trap 'kill $(jobs -p); wait' EXIT
    timeout 60 sh -c 'until sinfo -h -o %T 2>/dev/null | grep -qx idle; do sleep 0.5; done' ||
        fail "Slurm did not start: $(tail -n 5 "$state"/*.log)"
}
