# shellcheck shell=bash
# Sourced by the examples' scripts, which set $checkout first. It runs stores in a scratch folder,
# and ends whatever the script has started when the script ends.

scratch=$(mktemp -d)
# PostgreSQL runs as a user of its own if we are root.
chmod 711 "$scratch"

clear_stage() {
  local job
  # Newest first, so that the examples let go of their locks while the stores still answer.
  for job in $(jobs -p | tac); do
    kill "$job" 2>/dev/null || continue
    kill -CONT "$job" 2>/dev/null || true
    wait "$job" 2>/dev/null || true
  done
  rm -rf "$scratch"
}
trap clear_stage EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

die() {
  echo "examples: $1" >&2
  exit 1
}

# await_line FILE PATTERN waits until the newest background job has written such a line.
await_line() {
  until grep -qs "$2" "$1"; do
    if ! kill -0 "$!" 2>/dev/null; then
      wait "$!" || (($? != 127)) || die "the store is not installed; run scripts/test-servers/install"
      die "a process ended too soon: $(tail -n 5 "$1")"
    fi
    sleep 0.1
  done
}

# start_store KIND PORT READY_LINE [ARG...]
start_store() {
  "${checkout:?}/scripts/test-servers/start" "$1" "$2" "$scratch/$2" "${@:4}" >"$scratch/$2.log" 2>&1 &
  await_line "$scratch/$2.log" "$3"
}

# start_seven_redis FIRST_PORT. A node that syncs every write can vote as soon as it has started.
start_seven_redis() {
  local node
  for node in $(seq "$1" $(($1 + 6))); do
    start_store redis "$node" 'Ready to accept' --appendonly yes --appendfsync always
  done
}
