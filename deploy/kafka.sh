#!/usr/bin/env bash
# Runs one Kafka broker on loopback, for development and tests.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=deploy/lib.sh
source "$here/lib.sh"

usage() {
  cat >&2 <<'END'
usage: kafka.sh start|stop|kill [--dir FOLDER] [--port PORT]

  start   fetch Kafka, start it, wait for it and print its address
  stop    stop it and keep its data
  kill    kill -9 it

  --dir   data, log and process id (LBS_KAFKA_DIR; default ~/.local/state/lbs/kafka)
  --port  the first of two ports (LBS_KAFKA_PORT; default 29092, or what the folder last used)

It needs Java 17 and Maven.
END
  exit 2
}

dir=${LBS_KAFKA_DIR:-${XDG_STATE_HOME:-$HOME/.local/state}/lbs/kafka}
port=${LBS_KAFKA_PORT:-}
(($#)) || usage
action=$1
shift
server_options "$@"

configure() {
  port=${port:-$(cat "$dir/port" 2>/dev/null || echo 29092)}
  [[ $port =~ ^[1-9][0-9]{3,4}$ && $port -lt 65535 ]] || die "--port must be from 1000 to 65534, not $port"
  if listening "$port" || listening $((port + 1)); then die "port $port or the next is in use: choose another --port"; fi
  echo "$port" >"$dir/port"
  cat >"$dir/kafka.properties" <<END
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$((port + 1))
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$((port + 1))
log.dirs=$dir/data
num.partitions=3
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
log.cleaner.backoff.ms=500
log.cleaner.dedupe.buffer.size=16777216
END
}

start() {
  command -v java >/dev/null || die "Java 17 is needed"
  mkdir -p "$dir"
  dir=$(cd "$dir" && pwd)
  if ! running "$dir" kafka; then
    configure
    jars=$(fetch_jars kafka "$here/kafka/pom.xml")
    local java=(java -Xmx512m "${java_flags[@]}" -cp "$jars/*")
    echo "starting Kafka in $dir" >&2
    if [[ ! -f $dir/data/meta.properties ]]; then
      "${java[@]}" kafka.tools.StorageTool format -t lbs-local-cluster-000A -c "$dir/kafka.properties" >"$dir/format.log" 2>&1 ||
        die "cannot format $dir/data; see $dir/format.log"
    fi
    start_process "$dir" kafka "${java[@]}" kafka.Kafka "$dir/kafka.properties"
  fi
  wait_for_log "$dir" kafka "Kafka Server started"
  echo "127.0.0.1:$(cat "$dir/port")"
}

case $action in
  start) start ;;
  stop) stop_process "$dir" kafka ;;
  kill) stop_process "$dir" kafka KILL ;;
  *) usage ;;
esac
