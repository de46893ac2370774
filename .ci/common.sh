# shellcheck shell=bash
# shellcheck disable=SC2034
# What the scripts in this folder share. They run from the repository's root.
# shellcheck source=tools/setup.sh
. tools/setup.sh

conda_r=$root/.build/conda-r-4.6
conda_packages=$root/.build/conda-r
cuda_12=$root/.build/cuda-12
clang=$root/.build/clang-22
cores=$(nproc)
export MAKEFLAGS=-j$cores

work=$(mktemp -d)
trap 'wait; rm -rf "$work"' EXIT
# So that configure finds no toolkit that gpu_setup() has fetched for the user.
export R_USER_DATA_DIR=$work/data

# Debian's R builds the same host code six times. Debugging information would name each folder.
export CCACHE_DIR=$root/.build/ccache R_MAKEVARS_USER=$work/Makevars
printf 'CXX17 = ccache g++\nCXX17FLAGS = -O2\n' >"$R_MAKEVARS_USER"

nvcc_path() { echo "${CUDA_HOME:+$CUDA_HOME/bin/}nvcc"; }
architectures() { "$(nvcc_path)" --list-gpu-arch | tr -dc '0-9\n' | sort -n; }

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

conda_create() {
  [ ! -d "$1/conda-meta" ] || return 0
  has micromamba || die "these checks need micromamba"
  micromamba create -y -q -p "$1" -c conda-forge --override-channels "${@:2}" >/dev/null
}

# The sources, with nothing built, in a new folder.
copy_sources() {
  mkdir -p "$1"
  tar -c --exclude-vcs --exclude="./.[a-z]*/*" --exclude='*.o' --exclude='*.so' . |
    tar -x -C "$1"
  (cd "$1" && ./cleanup)
}

# Runs a command, and shows its output only if it fails. The output stays in $work/last.log.
quietly() {
  "$@" >"$work/last.log" 2>&1 || {
    cat "$work/last.log"
    die "failed: $*"
  }
}

# Runs a command on the core that the next steps leave idle. finish_beside gives its output and status.
start_beside() {
  "$@" >"$work/beside.log" 2>&1 &
  beside=$!
}

finish_beside() {
  local status=0
  wait "$beside" || status=$?
  cat "$work/beside.log"
  return "$status"
}

expect_in() {
  grep -qE -- "$2" "$1" || {
    cat "$1"
    die "expected to find: $2"
  }
}

expect_output() { expect_in "$work/last.log" "$1"; }

refuses() {
  if "$@" >"$work/last.log" 2>&1; then die "should have failed: $*"; fi
}

# Writes a program named $1, of the shell code $2, into a folder that the caller has on its PATH.
stand_in() {
  mkdir -p "$work/bin"
  printf '#!/bin/sh\n%s\n' "$2" >"$work/bin/$1"
  chmod +x "$work/bin/$1"
}

# Takes the GPUs' compute capabilities, a line each, and the driver's version.
pretend_gpus() {
  stand_in nvidia-smi "case \$1 in *driver*) echo ${2:-580.65.06} ;; *) printf '$1' ;; esac"
}

# Runs a command as on a machine with no toolkit.
without_nvcc() {
  local folder path=
  while read -r -d : folder; do
    [ -x "$folder/nvcc" ] || path=$path${path:+:}$folder
  done <<<"$PATH:"
  CUDA_HOME=$work/no-toolkit PATH=$path "$@"
}
