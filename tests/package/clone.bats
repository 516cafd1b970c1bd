#!/usr/bin/env bats
# A clone of the last commit, built and installed with cmake into a bare lab. See `./run package --help`.
# shellcheck disable=SC2034  # installed.bash reads prefix and config

bats_require_minimum_version 1.5.0
load ../lab/installed

prefix=/usr/local config=/usr/local/etc/sadvise.yaml

# Here, since a build that finds nothing in the compiler cache takes longer than a test may.
setup_file() {
  local clone=$LAB/tmp/clone
  git clone --quiet "file://$(realpath "$BATS_TEST_DIRNAME/../..")" "$clone"
  (cd "$clone" && ./run build product && cmake --install build --prefix "$prefix")
  cp "$clone/build/install_manifest.txt" "$LAB"
  rm -r "$clone"
  prepare_site
}
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }

@test "installing enables nothing" { nothing_is_enabled; }

@test "systemd accepts the units, and rates the daemon's exposure as low" {
  run -0 systemd-analyze verify --man=no "$prefix"/lib/systemd/system/sadvise*
  [[ $output != *sadvise* ]]
  systemd-analyze security --offline=yes --threshold=30 "$prefix/lib/systemd/system/sadvised.service"
}

@test "systemd-sysusers makes the account from the sample" {
  mkdir -p root/etc
  systemd-sysusers --root "$PWD/root" - <"$prefix/share/sadvise/sysusers.conf"
  grep '^sadvise:x:60830:60830:' root/etc/passwd
}

@test "once enabled, it steers the main job" {
  enable_sadvise
  main_job_is_steered
}

@test "the units' backup and reload work for the daemon's account" {
  as_sadvise() { setpriv --reuid sadvise --regid sadvise --clear-groups sh -e; }
  sed -n 's/^ExecStart=//; T; s/\$\$/$/; s/%%/%/; p' "$prefix/lib/systemd/system/sadvise-backup.service" | as_sadvise
  sadvise --db /var/lib/sadvise/backup-*.db status --json | holds '.jobs > 0'
  sed -i 's/^mode:.*/mode: shadow/' "$config"
  sed -n 's/^ExecReload=//p' "$prefix/lib/systemd/system/sadvised.service" | as_sadvise
  in_shadow() { sadvise status --json | holds '.mode == "shadow"'; }
  wait_until 10 in_shadow
}

@test "the installed probe finds the slow node" {
  sadvise probe --nodelist 'n[01-04]' || sadvise probe --nodelist 'n[01-04]'
  sadvise nodes --json | holds '[.nodes[] | select(.verdict == "suspect") | [.name, .source]] == [["n02", "probed"]]'
}

@test "after removal, jobs run and --advise still parses" {
  stop_daemon
  grep -v inert "$LAB/install_manifest.txt" | xargs rm
  [[ $(find "$prefix" ! -type d -path '*sadvise*' ! -path '*inert*') == "$config" ]]
  jobs_run_plainly --advise=fast
}
