# shellcheck shell=sh
# Finds a CUDA toolkit that works on this machine. Source it, set `cxx` to R's C++ compiler, and
# call choose_cuda. If there is none to use, `cuda_problem` says why, and the call fails if the
# install should. Otherwise these hold what it chose:
#
#   nvcc  cuda_version  cuda_supported  cuda_architectures  cuda_architecture_source
#   cuda_host_compiler  cuda_override  nvcc_flags  cuda_includes  cuda_libraries  cuda_library_dir
#
# The compilers' output goes to config.log. Other packages' configure scripts source this file, so
# its place and these names stay.
# shellcheck disable=SC2034,SC2154

# Prints the places where nvcc may be, the likeliest first.
nvcc_candidates() {
  [ -z "${CUDA_HOME:-}" ] || echo "$CUDA_HOME/bin/nvcc"
  command -v nvcc
  # Whoever names a toolkit does not want one that happens to lie about.
  [ -z "${CUDA_HOME:-}" ] || return 0
  for prefix in "${CUDA_PATH:-}" "${CONDA_PREFIX:-}" /usr/local/cuda /opt/cuda; do
    [ -z "$prefix" ] || echo "$prefix/bin/nvcc"
  done
  printf '%s\n' /usr/local/cuda-*/bin/nvcc | sort -t- -k2 -nr
  # pip's toolkit lies among Python's packages.
  for prefix in "${VIRTUAL_ENV:-}" "${CONDA_PREFIX:-}" "${HOME:-}/.local" /usr/local; do
    printf '%s\n' "$prefix"/lib/python3*/*-packages/nvidia/cu13/bin/nvcc
  done
}

find_nvcc() {
  nvcc=$(nvcc_candidates | while read -r path; do [ -x "$path" ] && echo "$path"; done | head -n 1)
  if [ -n "${CUDA_HOME:-}" ] && [ "$nvcc" != "$CUDA_HOME/bin/nvcc" ]; then
    echo "CUDA_HOME is $CUDA_HOME, which has no bin/nvcc."
  fi
  [ -n "$nvcc" ] && return 0
  cuda_problem="nvcc was not found"
  return 1
}

check_cuda_version() {
  cuda_version=$("$nvcc" --version 2>>config.log | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p')
  [ -n "$cuda_version" ] && [ "${cuda_version%.*}" -ge 12 ] && return 0
  cuda_problem="nvcc is of CUDA ${cuda_version:-unknown}, and 12 or later is needed"
  return 1
}

# Prints the newest of the supported architectures that is no newer than $1.
nearest_architecture() {
  echo "$cuda_supported" | awk -v wanted="$1" '$1 <= wanted { best = $1 } END { print best }'
}

choose_architectures() {
  cuda_supported=$("$nvcc" --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$/\1/p' | sort -n)
  if [ -n "${CUDA_ARCH:-}" ]; then
    cuda_architecture_source="from CUDA_ARCH"
    chosen=$(echo "$CUDA_ARCH" | sed 's/sm_//g; s/\.//g' | tr -s ',; ' '\n')
    if echo "$chosen" | grep -qvxF "$cuda_supported"; then
      cuda_problem="CUDA_ARCH is '$CUDA_ARCH', but this nvcc builds $(echo "$cuda_supported" | xargs)"
      return 1
    fi
  else
    cuda_architecture_source="the GPUs present"
    chosen=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>>config.log |
      sed -n 's/^\([0-9][0-9]*\)\.\([0-9]\)$/\1\2/p' |
      while read -r present; do nearest_architecture "$present"; done)
  fi
  if [ -z "$chosen" ]; then
    # Code for X.0 runs on every X.Y.
    cuda_architecture_source="a portable set, as this nvcc supports no GPU here"
    chosen=$(echo "$cuda_supported" | awk '!seen[int($1 / 10)]++')
  fi
  cuda_architectures=$(echo "$chosen" | sort -nu | xargs)
  gencode=
  for architecture in $cuda_architectures; do
    gencode="$gencode -gencode=arch=compute_$architecture,code=sm_$architecture"
  done
  # The driver compiles the PTX for GPUs newer than all of these.
  gencode="$gencode -gencode=arch=compute_$architecture,code=compute_$architecture"
}

# nvcc knows its own layout, whoever packaged it.
find_cuda_folders() {
  settings=$("$nvcc" "$@" --dryrun -c "$probe/probe.cu" 2>&1)
  cuda_includes=$(echo "$settings" | sed -n 's/^#\$ INCLUDES= *//p' | tail -n 1)
  root=$(dirname "$nvcc")/..
  cuda_library_dir=$({
    echo "$settings" | sed -n 's/^#\$ LIBRARIES=//p' | tr '"' '\n' | sed -n 's/^ *-L//p'
    printf '%s\n' "$root/lib64" "$root/lib" "$root"/targets/*/lib "$root"/lib/*-linux-gnu
  } | while read -r folder; do
    [ -f "$folder/libcudart_static.a" ] && (cd "$folder" && pwd -P)
  done | head -n 1)
  # Linked statically, so that the package loads with no LD_LIBRARY_PATH and no driver.
  cuda_libraries="\"$cuda_library_dir/libcudadevrt.a\" \"$cuda_library_dir/libcudart_static.a\""
  cuda_libraries="$cuda_libraries -ldl -lrt -lpthread"
}

# Goes through every step of the real build, with the flags given.
# shellcheck disable=SC2086
probe_builds() {
  find_cuda_folders "$@"
  echo "== $nvcc $*" >>config.log
  one_target="-arch=sm_${cuda_architectures%% *} -Xcompiler -fPIC"
  {
    "$nvcc" "$@" $one_target -std=c++17 -dc "$probe/probe.cu" -o "$probe/probe.o" &&
      "$nvcc" "$@" $one_target -L"$cuda_library_dir" -dlink "$probe/probe.o" -o "$probe/link.o" &&
      eval "$cxx -shared -Wl,-z,defs \"\$probe/probe.o\" \"\$probe/link.o\" $cuda_libraries" \
        '-o "$probe/probe.so"'
  } >>config.log 2>&1
}

# Each nvcc refuses compilers newer than itself, so try older ones before overriding it.
choose_host_compiler() {
  candidates=${CUDA_HOST_COMPILER:-}
  if [ -z "$candidates" ]; then
    candidates=$({
      for word in $cxx; do
        case $word in -* | *ccache) ;; *) command -v "$word" ;; esac
      done
      for name in g++ g++-15 g++-14 g++-13 g++-12 g++-11 g++-10 g++-9; do command -v "$name"; done
      printf '%s\n' "$(dirname "$nvcc")"/*-conda-linux-gnu-g++
    } | awk '!seen[$0]++')
  fi
  for cuda_override in "" -allow-unsupported-compiler; do
    while read -r cuda_host_compiler; do
      command -v "$cuda_host_compiler" >/dev/null || continue
      if probe_builds -ccbin "$cuda_host_compiler" ${cuda_override:+"$cuda_override"} </dev/null; then
        nvcc_flags="-ccbin \"$cuda_host_compiler\" $cuda_override$gencode -L\"$cuda_library_dir\""
        return 0
      fi
    done <<EOF
$candidates
EOF
  done
  cuda_problem="nvcc $cuda_version could not build a test program"
  cuda_problem="$cuda_problem${CUDA_HOST_COMPILER:+ with $CUDA_HOST_COMPILER}"
  cuda_problem="$cuda_problem; set CUDA_HOST_COMPILER to a g++ that it supports"
  grep -i -m 3 error config.log
  return 1
}

find_cuda() {
  : >config.log
  find_nvcc && check_cuda_version && choose_architectures || return 1
  probe=$(mktemp -d) || return 1
  cat >"$probe/probe.cu" <<'EOF'
#include <algorithm>
#include <memory>
#include <optional>
#include <vector>
__global__ void probe(double* x) { *x = pow(*x, x[1]); }
void run(std::vector<double>& x) { probe<<<1, 1>>>(x.data()); }
EOF
  choose_host_compiler
  found=$?
  rm -rf "$probe"
  return "$found"
}

choose_cuda() {
  cuda_problem=
  case ${GPUVEC_CUDA:=auto} in
    no) cuda_problem="GPUVEC_CUDA was 'no' at install" ;;
    yes | auto)
      find_cuda && return 0
      : "${cuda_problem:=the toolkit could not be tested}"
      # Whoever sets one of these wants the GPU, and would not notice a build without it.
      [ "$GPUVEC_CUDA" = auto ] &&
        { [ ! -x "$nvcc" ] || [ -z "${CUDA_ARCH:-}${CUDA_HOST_COMPILER:-}" ]; }
      ;;
    *)
      cuda_problem="GPUVEC_CUDA must be 'yes', 'no' or 'auto', not '$GPUVEC_CUDA'"
      return 1
      ;;
  esac
}
