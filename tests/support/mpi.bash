# shellcheck shell=bash
# The MPI libraries that the suites run on. openmpi and mpich are Debian's, and the others conda-forge's.

mpi_cache=${SADVISE_MPI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sadvise/mpi}

# shellcheck disable=SC2034  # for the scripts that source this
declare -gA mpi_release=([openmpi]=openmpi-4.1 [ompi5]=openmpi-5.0 [mpich]=mpich-4.0 [mpich43]=mpich-4.3
  [mpich5]=mpich-5.0 [mvapich]=mvapich-4 [impi]=intelmpi-2021)
declare -gA mpi_package=([ompi5]=openmpi=5.0 [mpich43]=mpich=4.3 [mpich5]=mpich=5.0 [mvapich]=mvapich=4
  [impi]=impi_rt=2021)
# shellcheck disable=SC2034
all_mpis=(openmpi ompi5 mpich mpich43 mpich5 mvapich impi)

is_open_mpi() { [[ $1 == openmpi || $1 == ompi5 ]]; }
has_mpi() { [[ ! -v mpi_package[$1] || -e $mpi_cache/$1/lib/libmpi.so ]]; }

# fetch_mpi NAME: Intel's comes without headers, and uses MPICH's.
fetch_mpi() {
  [[ $1 != impi ]] || fetch_mpi mpich43 || return
  ! has_mpi "$1" || return 0
  if ! command -v micromamba >/dev/null; then
    echo "Cannot fetch ${mpi_release[$1]}: it comes from conda-forge, and micromamba is not on the PATH." >&2
    return 1
  fi
  echo "Fetching ${mpi_release[$1]} into $mpi_cache/$1" >&2
  micromamba create --quiet --yes --prefix "$mpi_cache/$1" --channel conda-forge "${mpi_package[$1]}" >&2
}

# mpi_cc NAME ARGUMENT... and mpi_fortran NAME ARGUMENT...: with the system's compilers.
mpi_cc() { mpi_compile "$1" mpicc cc "${@:2}"; }
mpi_fortran() { mpi_compile "$1" mpifort gfortran "${@:2}"; }
mpi_compile() {
  local prefix=$mpi_cache/$1 linked=(-lmpi)
  if [[ ! -v mpi_package[$1] ]]; then
    "$2.$1" "${@:4}"
    return
  fi
  [[ $2 == mpicc ]] || if is_open_mpi "$1"; then linked+=(-lmpi_mpifh); else linked+=(-lmpifort); fi
  "$3" "$(mpi_includes "$1")" "${@:4}" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -Wl,--allow-shlib-undefined "${linked[@]}"
}

# mpi_includes NAME: the compiler's options that find its headers.
mpi_includes() {
  if [[ -v mpi_package[$1] ]]; then echo "-I$mpi_cache/${1/impi/mpich43}/include"; else "mpicc.$1" -show | grep -oE -- '-I\S+' | xargs; fi
}

# mpi_launcher NAME
mpi_launcher() { if [[ -v mpi_package[$1] ]]; then echo "$mpi_cache/$1/bin/mpiexec"; else echo "mpirun.$1"; fi; }

# use_mpi NAME host|lab: exports its settings, for ranks on this host or on the lab's nodes. In the lab, all
# messages between nodes cross the shaped links.
use_mpi() {
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  case $1-$2 in
    openmpi-host) export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none ;;
    ompi5-host) export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm OMPI_MCA_smsc=^cma ;;
    openmpi-lab) export SLURM_MPI_TYPE=pmix ;;
    ompi5-lab) export SLURM_MPI_TYPE=pmix PMIX_MCA_psec=native OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,sm,self ;;
    *-host) export UCX_TLS=self,sm FI_PROVIDER=tcp ;;
    *) export SLURM_MPI_TYPE=pmi2 UCX_TLS=tcp,self UCX_NET_DEVICES=eth0 FI_PROVIDER=tcp FI_TCP_IFACE=eth0 ;;
  esac
  [[ $1 == impi ]] || return 0
  export I_MPI_ROOT=$mpi_cache/impi FI_PROVIDER_PATH=$mpi_cache/impi/lib I_MPI_PIN=0 I_MPI_THREAD_YIELD=2 I_MPI_SPIN_COUNT=1
  [[ $2 != host ]] || export I_MPI_FABRICS=shm
}

# mpi_run NAME ARGUMENT...: on this host, with more ranks than it has processors.
mpi_run() (
  local options=()
  use_mpi "$1" host
  ! is_open_mpi "$1" || options=(--oversubscribe --bind-to none)
  exec timeout -s KILL "${mpi_seconds:-100}" "$(mpi_launcher "$1")" "${options[@]}" "${@:2}" </dev/null
)
