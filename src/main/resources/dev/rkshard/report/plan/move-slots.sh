#!/bin/sh
# @SUMMARY@
#
# It needs redis-cli (or the program named in REDIS_CLI), and the password, if any, in REDISCLI_AUTH.
# It stops at the first error. Run it again to go on: finished slots are skipped, and an open one is
# resumed. Clients are served all along, by ASK redirects.
set -eu
export LC_ALL=C

program=${REDIS_CLI:-redis-cli}
user=@USER@
open_slot=
limit=
if command -v timeout >/dev/null; then limit='timeout 60'; fi

# Sets id, host and port (as other masters reach it) and dial_host and dial_port (as we do).
master() {
  case $1 in
@MASTERS@
  esac
}

# The columns: slot, from master, to master, keys per MIGRATE.
moves() {
  cat <<'END'
@MOVES@
END
}

say() { printf '%s\n' "$*" >&2; }

stop() {
  say "Stopped: $*"
  exit 1
}

on_exit() {
  if [ -n "$open_slot" ]; then
    say "Slot $open_slot is still being moved. No key is lost, and clients are redirected."
    say "Remove the cause and run this script again."
  fi
}

name() (
  master "$1"
  printf '%s' "$host:$port"
)

connect() (
  master "$1"
  shift
  $limit "$program" -h "$dial_host" -p "$dial_port"@OPTIONS@ "$@"
)

ask() { connect "$@" </dev/null; }

# redis-cli exits with 0 on an error reply, so each reply is checked.
expect_ok() {
  reply=$(ask "$@" 2>&1) || true
  [ "$reply" = OK ] || stop "$(name "$1") answered $2 $3 $4 $5 with: ${reply:-nothing}"
}

read_nodes() {
  nodes=$(ask "$1" --raw CLUSTER NODES 2>&1) || true
  case $nodes in
    *myself*) ;;
    *) stop "$(name "$1") answered CLUSTER NODES with: ${nodes:-nothing}" ;;
  esac
}

# Sets state to what a master says of a slot: "owner" or "other", then any open move. Sets epoch to
# what it knows as the configuration epoch of the slot's source.
look() {
  read_nodes "$1"
  master "$1"
  state=$(printf '%s\n' "$nodes" | awk -v id="$id" -v slot="$slot" -v source="$from_id" '
    $1 == source { epoch = $7 }
    $1 == id && $3 ~ /myself/ && $3 ~ /master/ {
      role = "other"
      for (i = 9; i <= NF; i++) {
        if (index($i, "[" slot "-") == 1) open = $i
        if ($i ~ /^[0-9]/ && (n = split($i, range, "-")) && range[1] <= slot + 0 && slot + 0 <= range[n]) role = "owner"
      }
    }
    END { print epoch " " role open }')
  epoch=${state%% *}
  state=${state#* }
  [ -n "$state" ] || stop "$(name "$1") is no longer the master $id. Make a new plan."
}

count_keys() {
  count=0
  for db in $databases; do
    reply=$(ask "$1" -n "$db" --raw CLUSTER COUNTKEYSINSLOT "$slot" 2>&1) || true
    case $reply in
      '' | *[!0-9]*) stop "$(name "$1") answered CLUSTER COUNTKEYSINSLOT with: ${reply:-nothing}" ;;
    esac
    count=$((count + reply))
  done
}

quoted() { printf '"%s"' "$(printf '%s' "$1" | od -An -v -tx1 | tr -d ' \n' | sed 's/../\\x&/g')"; }

# redis-cli prints names in quotes with escapes, and reads the same form on its input. So no name
# passes through the shell as anything but text, and the password is in no process list.
migrate_keys() {
  master "$to"
  while :; do
    listed=$(ask "$from" -n "$1" --no-raw CLUSTER GETKEYSINSLOT "$slot" "$batch" 2>&1) || true
    case $listed in '(empty '*) return ;; esac
    keys=$(printf '%s\n' "$listed" | sed -n 's/^ *[0-9][0-9]*) "/"/p' | tr '\n' ' ')
    [ -n "$keys" ] || stop "$(name "$from") answered CLUSTER GETKEYSINSLOT with: ${listed:-nothing}"
    # REPLACE, since after a timeout both masters can have a key, and clients use the source's.
    reply=$(printf 'MIGRATE %s %s "" %s 10000 REPLACE %s KEYS %s\n' "$host" "$port" "$1" "$login" "$keys" |
      connect "$from" -n "$1" --raw 2>&1) || true
    case $reply in
      OK | NOKEY) ;;
      *) stop "$(name "$from") answered MIGRATE with: $(printf '%s' "${reply:-nothing}" | sed 's/, with args.*//' | tr -cd ' -~')" ;;
    esac
  done
}

# A target that does not know the source's latest epoch could claim the slot with a lower one, and
# lose it again.
look_at_both() {
  tries=0
  while :; do
    look "$from"
    from_state=$state from_epoch=$epoch
    look "$to"
    to_state=$state
    if [ "$epoch" = "$from_epoch" ]; then return; fi
    tries=$((tries + 1))
    [ "$tries" -le 30 ] || stop "$(name "$from") and $(name "$to") do not agree on the cluster's state."
    sleep 1
  done
}

move() {
  master "$from" && from_id=$id
  master "$to" && to_id=$id
  look_at_both
  leaving="[$slot->-$to_id]" arriving="[$slot-<-$from_id]"
  case "$from_state $to_state" in
    "other owner") return ;;
    "owner other" | "owner other$arriving" | "owner$leaving other$arriving" | "owner$leaving other")
      if [ "$from_state" = owner ]; then
        count_keys "$to"
        [ "$count" = 0 ] || stop "$(name "$to") already has $count stray keys in slot $slot, which a move would bring back to life."
      fi
      expect_ok "$to" CLUSTER SETSLOT "$slot" IMPORTING "$from_id"
      open_slot=$slot
      expect_ok "$from" CLUSTER SETSLOT "$slot" MIGRATING "$to_id"
      for db in $databases; do migrate_keys "$db"; done
      expect_ok "$to" CLUSTER SETSLOT "$slot" NODE "$to_id"
      ;;
    "owner$leaving owner" | "other$leaving owner") open_slot=$slot ;;
    *) stop "Slot $slot is not where the plan has it, or something else is moving it. Make a new plan." ;;
  esac
  expect_ok "$from" CLUSTER SETSLOT "$slot" NODE "$to_id"
  open_slot=
  say "[$number/@COUNT@] slot $slot: $(name "$from") -> $(name "$to")"
}

check_masters() {
  databases=0
  for each in @INDEXES@; do
    slot=0 from_id=
    look "$each"
    case $(ask "$each" --raw CLUSTER INFO) in
      *cluster_state:ok*) ;;
      *) stop "$(name "$each") does not report cluster_state:ok." ;;
    esac
    reply=$(ask "$each" --raw INFO keyspace 2>&1) || true
    case $reply in
      '# Keyspace'*) ;;
      *) stop "$(name "$each") answered INFO with: ${reply:-nothing}" ;;
    esac
    databases=$({ printf '%s\n' "$databases" && printf '%s\n' "$reply" | sed -n 's/^db\([0-9]*\):.*/\1/p'; } | sort -nu)
  done
}

await_agreement() {
  tries=0
  while :; do
    views=
    for each in @INDEXES@; do
      read_nodes "$each"
      views="$views$(printf '%s\n' "$nodes" | awk 'NF > 8 { $2 = $3 = $4 = $5 = $6 = $7 = $8 = ""; print }' | sort | cksum)
"
    done
    if [ "$(printf '%s' "$views" | sort -u | wc -l)" -eq 1 ]; then return; fi
    tries=$((tries + 1))
    [ "$tries" -le 60 ] || stop "Every slot has moved, but the masters do not agree on it yet. See redis-cli --cluster check."
    sleep 1
  done
}

main() {
  [ $# -eq 0 ] || stop "This script takes no arguments. Running it moves slots."
  command -v "$program" >/dev/null || stop "There is no $program. Name a client in REDIS_CLI."
  trap on_exit EXIT
  trap 'exit 130' INT TERM HUP
  login=
  if [ -n "$user" ]; then
    export REDISCLI_AUTH="${REDISCLI_AUTH:?give the password of the user in this variable}"
    login="AUTH2 $(quoted "$user") $(quoted "$REDISCLI_AUTH")"
  elif [ -n "${REDISCLI_AUTH:-}" ]; then
    login="AUTH $(quoted "$REDISCLI_AUTH")"
  else
    unset REDISCLI_AUTH
  fi
  check_masters
  number=0
  while read -r slot from to batch; do
    number=$((number + 1))
    if [ -n "$slot" ]; then move; fi
  done <<END
$(moves)
END
  await_agreement
  say "Done: every planned slot is on its new master."
}

main "$@"
