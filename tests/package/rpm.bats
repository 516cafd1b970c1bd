#!/usr/bin/env bats
# The RPMs' contents, dependencies and scripts. See `./run package --help`, which sets BUILD.

bats_require_minimum_version 1.5.0

setup_file() { "$BATS_TEST_DIRNAME/../../etc/packaging/build" --build "$BUILD" --output "$BATS_FILE_TMPDIR" deb rpm; }
setup() {
  cd "$BATS_FILE_TMPDIR" || return
  release=$(sed -n 's/^slurm_release=//p' "$BUILD/slurm.env")
}

# query PACKAGE OPTION...
query() { rpm --dbpath "$BATS_FILE_TMPDIR/database" --query "${@:2}" --package "$1"-[0-9]*."$(uname -m)".rpm; }

# The files in lines of "MODE PATH". Whether the manual is compressed, and build ids linked, is the system's choice.
files() { awk '!/^d/ && !/\.build-id/ { sub(/\.gz$/, ""); print $2 }' | sort; }

@test "each RPM holds the files of its Debian package" {
  for pair in sadvise{,-daemon,-plugin,-probe,-inert} sadvise-libs:libsadvise1 sadvise-devel:libsadvise-dev; do
    diff <(query "${pair%:*}" --queryformat '[%{FILEMODES:perms} %{FILENAMES}\n]' | files) \
      <(dpkg-deb --contents "${pair#*:}"_*.deb | awk '{ print $1, substr($6, 2) }' | files)
  done
  [[ $(query sadvise-plugin --list | grep -cx -e /usr/libexec/sadvise -e /usr/lib/slurm/sadvise.so) == 2 ]]
}

@test "plugin and daemon need this release of Slurm, and the inert plugin and the library none" {
  for package in sadvise-{plugin,daemon}; do
    [[ $(query "$package" --requires | grep '^slurm' | LC_ALL=C sort | xargs) == "slurm < $release.999 slurm >= $release" ]]
  done
  query sadvise-daemon --requires | grep '^libslurm\.so'
  query sadvise-probe --requires | grep '^libmpi\.so'
  query sadvise-libs --provides | grep '^libsadvise\.so\.1'
  for package in sadvise-{inert,libs}; do [[ $(query "$package" --requires) != *slurm* ]]; done
}

@test "the selector comes with the daemon, and neither offers nor requires a library of its name" {
  query sadvise-daemon --list | grep -x /usr/lib/sadvise/select/select_cons_tres.so
  [[ $(query sadvise-daemon --provides --requires) != *select* ]]
}

@test "only the daemon has scripts of its own; they release the weights on removal, and not on an upgrade" {
  for package in sadvise{,-plugin,-probe,-inert,-devel}; do [[ -z $(query "$package" --scripts) ]]; done
  [[ ! $(query sadvise-daemon --scripts) =~ systemctl\ (enable|start|restart|preset) ]]
  # Its system is a stand-in, which only prints what it is asked to do.
  before_removal="systemctl() { :; }; sadvise() { echo \"\$@\"; }; $(query sadvise-daemon --queryformat '%{PREUN}')"
  [[ $(sh -c "$before_removal" preun 0) == release && -z $(sh -c "$before_removal" preun 1) ]]
}
