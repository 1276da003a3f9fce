#!/usr/bin/env bash
# with_spark.sh PYTHON HIDDEN COMMAND...: run a command beside a standalone Spark master
# (spark://127.0.0.1:7077) and two workers, which cannot see the folder HIDDEN. Needs root, Java
# and iproute2. The workers' files go to ./spark.
#
# The only network is loopback, and when the command ends the kernel ends the daemons.
set -euo pipefail

if [[ $$ != 1 ]]; then
    exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

python=$1 hidden=$2
shift 2
hostname localhost
ip link set lo up
mkdir -p spark

SPARK_HOME=$("$python" -c 'import pyspark; print(pyspark.__path__[0])')
export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1
launch=("$SPARK_HOME/bin/spark-class")

"${launch[@]}" org.apache.spark.deploy.master.Master --host 127.0.0.1 >spark/master.log 2>&1 &
for worker in first second; do
    unshare --mount sh -c 'mount -t tmpfs none "$0" && exec "$@"' "$hidden" \
        "${launch[@]}" org.apache.spark.deploy.worker.Worker spark://127.0.0.1:7077 \
        --cores 1 --memory 4g --work-dir "$PWD/spark/$worker" >"spark/$worker.log" 2>&1 &
    echo $! >"spark/$worker.pid"
done
timeout 180 bash -c 'until [[ $(grep -c "Registering worker" spark/master.log) == 2 ]]; do sleep 0.5; done'

"$@"
exit # stay process 1 until here
