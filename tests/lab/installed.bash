# shellcheck shell=bash
# For the suites that install sadvise into a bare lab as an admin would. They set `prefix` and `config`.
# shellcheck disable=SC2154

# shellcheck source=tests/lab/suite.bash
source "$(dirname "${BASH_SOURCE[0]}")/suite.bash"

# The parts must find the configuration by themselves.
unset SADVISE_CONF
plugins=/etc/slurm/plugstack.conf.d

prepare_site() {
  mkdir "$plugins"
  echo "include $plugins/*.conf" >/etc/slurm/plugstack.conf
  scontrol update NodeName='n[01-12]' Weight=10
  shape_node n02 50
}

nothing_is_enabled() {
  [[ -z $(find /etc/slurm/ /etc/systemd /usr/lib/systemd -lname '*sadvise*') && -z $(ls "$plugins") ]] &&
    ! pgrep sadvise && ! srun --advise=off true
}

# With the unit's command and its limits on privileges. The lab has no systemd.
start_as_the_unit_does() {
  local unit=$prefix/lib/systemd/system/sadvised.service command capabilities
  read -ra command < <(sed -n 's/^ExecStart=!//p' "$unit")
  capabilities=$(sed -n '/^CapabilityBoundingSet=/ { s/.*=/ /; s/ CAP_/,+/gp }' "$unit")
  setsid setpriv --no-new-privs --bounding-set "-all${capabilities,,}" "${command[@]}" \
    >>"$LAB/log/sadvised.log" 2>&1 3>&- &
  echo $! >"$LAB/sadvised.pid"
  disown
  wait_until 20 daemon_ready
}

enable_sadvise() {
  sed -E "s|^server:.*|server: head:6830|; s|^#hints_directory:.*|hints_directory: $LAB/hints|; s|^mode:.*|mode: apply|
    s|^control_percent:.*|control_percent: 0|; s|^deadline_ms:.*|deadline_ms: 3000|
    s|^select_deadline_ms:.*|select_deadline_ms: 100|
    s|^network:.*|network: {uplink_mb_s: $((LAB_UPLINK_MBIT / 8))}|" "$prefix/share/sadvise/sadvise.yaml" >"$config"
  start_as_the_unit_does
  tell_rates n02=6
  ln -s "$prefix/share/sadvise/plugstack.conf" "$plugins/sadvise.conf"
  ln -s "$prefix/share/sadvise/plugstack-inert.conf" "$plugins/sadvise-inert.conf"
}

# The weights of prepare_site are not in slurm.conf, and so are set again.
restart_controller() {
  local pid
  pid=$(<"$LAB/state/slurmctld.pid")
  kill "$pid"
  wait_until 20 is_gone "$pid"
  slurmctld 3>&-
  wait_until 60 all_nodes_idle
  scontrol update NodeName='n[01-12]' Weight=10
}

# As the manual says, by a link in a folder that every host has.
enable_selector() {
  ln -s "$prefix/lib/sadvise/select/select_cons_tres.so" /usr/local/lib
  echo "PluginDir=/usr/local/lib:$(<"$BUILD/slurm_plugins")" >>/etc/slurm/slurm.conf
  restart_controller
  wait_until 20 selector_has .connected
}

# An MPI job of a plain user is steered away from the slow node, and nothing but its own output is printed.
main_job_is_steered() {
  local printed
  [[ $(as_member srun -N4 --advise=off printenv SLURMD_NODENAME) == *n02* ]]
  clear_cluster
  printed=$(as_member srun -N4 collective allreduce 1048576 2>&1)
  [[ $printed =~ ^"allreduce of 1048576 bytes on 4 ranks: "[0-9.]+" ms"$ ]]
  expect_record "$(newest_job)" '.state == "COMPLETED" and .steered and (.nodes | index("n02") == null)'
}

# jobs_run_plainly [OPTION...]: on Slurm's own choice of nodes, and with no message.
jobs_run_plainly() {
  clear_cluster
  [[ $(as_member srun -N4 "$@" printenv SLURMD_NODENAME 2>&1 | sort | xargs) == "n01 n02 n03 n04" ]]
  weights_are 10
}
