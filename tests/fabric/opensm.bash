# shellcheck shell=bash
# Real OpenSM on a fabric that ibsim simulates. The caller sets BUILD, and works in a scratch folder.

# beside_opensm ROOT DESCRIPTION...: prints `routes --json` for OpenSM's updn tables, and then for our up*/down*.
# ROOT is a switch's name.
beside_opensm() (
  local root=$1 simulator top
  shift
  rm -f opensm.db guid2lid
  "$BUILD/sadvise" generate "$@" >fabric.net
  # dump_fts leaves out the highest LID if that is a multiple of 64, and its routes would then not be OpenSM's.
  top=$(grep -o 'lid [0-9]*' fabric.net | cut -c 5- | sort -n | tail -n 1)
  ((top % 64 != 0)) || sed -i "s/lid $top /lid $((top + 1)) /" fabric.net
  sed -n "s/^Switch.*\"S-\([0-9a-f]*\)\".*\"$root\".*/0x\1/p" fabric.net >root.guid

  # The simulator's sockets are named, and not files, so runs at the same time need names of their own.
  export IBSIM_SOCKNAME=sadvise$BASHPID OSM_TMP_DIR=$PWD OSM_CACHE_DIR=$PWD PATH=$PATH:/usr/sbin
  timeout -s KILL 120 ibsim --start --no-console fabric.net >ibsim.log 2>&1 3>&- &
  simulator=$!
  trap 'kill "$simulator"' EXIT
  until grep -q "$IBSIM_SOCKNAME" /proc/net/unix; do
    kill -0 "$simulator" || return
    sleep 0.05
  done

  simulated() { timeout -s KILL 60 ibsim-run "$@" 2>>tools.log; }
  simulated opensm --once --routing_engine updn --root_guid_file root.guid --log_file opensm.log >>tools.log &&
    grep -q 'updn tables configured' opensm.log &&
    simulated ibnetdiscover | "$BUILD/sadvise" --db opensm.db import topology - >>tools.log &&
    simulated dump_fts | "$BUILD/sadvise" --db opensm.db import routes - >>tools.log &&
    "$BUILD/sadvise" --db opensm.db routes --routing imported --json &&
    "$BUILD/sadvise" --db opensm.db routes --routing updown --root "$root" --json
)
