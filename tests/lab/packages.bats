#!/usr/bin/env bats
# The Debian packages from installation to purge, one stage a test.
# lab: --bare
# shellcheck disable=SC2034  # installed.bash reads prefix and config

bats_require_minimum_version 1.5.0
load installed

prefix=/usr config=/etc/sadvise.yaml

setup_file() {
  "$BATS_TEST_DIRNAME/../../etc/packaging/build" --build "$BUILD" --output "$LAB/packages" deb
  rm -f /var/lib/man-db/auto-update # its index would take longer than all the rest
  prepare_site
}
teardown_file() { stop_daemon; }
setup() { cd "$LAB/work" || return; }

@test "the packages install, and enable nothing" {
  dpkg --install "$LAB"/packages/*.deb
  nothing_is_enabled
  [[ ! -e /var/lib/sadvise && ! -e $config ]]
}

@test "plugin and daemon go with this release of Slurm only, and the inert plugin with any" {
  dpkg-query --search "$(command -v srun)" || skip "this Slurm is in no package"
  mkdir -p later/DEBIAN
  printf '%s\n' "Package: slurm-smd" "Version: 99.05.1-1" "Architecture: all" "Maintainer: lab" "Description: empty" \
    >later/DEBIAN/control
  dpkg-deb --build later
  run -1 dpkg --install later.deb
  [[ $output =~ sadvise-plugin\ [^\ ]+\ breaks && $output =~ sadvise-daemon\ [^\ ]+\ breaks ]]
  dpkg --purge slurm-smd
  [[ $(dpkg-query --show --showformat "\${Depends} \${Breaks}" sadvise-inert) =~ ^"libc6 ("[^,]*") "$ ]]
}

@test "once enabled, it steers the main job" {
  enable_sadvise
  main_job_is_steered
}

@test "while the real plugin is not loaded, as after an upgrade of Slurm, the inert one takes --advise" {
  [[ $(srun --help) != *"advisor is not in use"* ]]
  real=/usr/lib/slurm/sadvise.so
  mv "$real" "$real.kept"
  cc -shared -Wl,-z,nodelete -o "$real" -x c - <<<'char plugin_name[] = "sadvise", plugin_type[] = "spank";
    unsigned plugin_version = 21 << 16 | 8 << 8;'
  run srun -N2 --advise=fast true
  mv "$real.kept" "$real"
  [[ $status == 0 ]]
}

@test "removal puts back the weights that a crash has left, and keeps the data" {
  stop_daemon
  sed -i 's/^suspect_tier:.*/suspect_tier: true/' "$config"
  start_as_the_unit_does
  wait_until 10 weights_are "10 11"
  sbatch --parsable --hold -N2 --advise=fast --output=held.out --wrap 'srun --advise=verbose echo ran' >held.id
  kill -STOP "$(daemon_pid)"
  guard=$(pgrep --parent "$(daemon_pid)")
  kill -KILL "$guard" "$(pgrep --parent "$guard")" "$(daemon_pid)"
  stop_daemon
  weights_are "10 11"

  dpkg --remove sadvise sadvise-{daemon,plugin,probe} libsadvise{1,-dev}
  weights_are 10
  [[ -s /var/lib/sadvise/sadvise.db && ! -e /usr/bin/sadvise ]]
}

@test "then --advise still parses, also for a job that was waiting" {
  scontrol release "$(<held.id)"
  wait_until 30 queue_is_empty
  [[ $(xargs <held.out) == "ran ran" ]]
  jobs_run_plainly --advise=fast,verbose
  [[ $(salloc --quiet -N2 --advise=off echo ran 2>&1) == ran ]]
}

@test "once installed again and linked into PluginDir, the selector steers the main job" {
  dpkg --install "$LAB"/packages/sadvise{,-daemon,-plugin}_*.deb
  grep -x RuntimeDirectory=sadvise /usr/lib/systemd/system/sadvised.service
  start_as_the_unit_does
  enable_selector
  main_job_is_steered
  selector_has '.moved == 1'
  weights_are 10
}

@test "after removal, Slurm runs with the selector still loaded, and restarts with the link left behind" {
  stop_daemon
  dpkg --remove sadvise sadvise-{daemon,plugin}
  [[ -L /usr/local/lib/select_cons_tres.so && ! -e /usr/local/lib/select_cons_tres.so ]]
  jobs_run_plainly
  restart_controller
  jobs_run_plainly
}

@test "a purge leaves nothing but the admin's own files, and jobs run" {
  dpkg --purge sadvise-{daemon,inert}
  [[ -z $(find "$LAB"/overlay/upper/{usr,var/lib} -name '*sadvise*') ]]
  jobs_run_plainly
}
