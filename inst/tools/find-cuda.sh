# shellcheck shell=sh
# Finds a CUDA toolkit that works on this machine. Source it, set `cxx` to R's C++ compiler, and
# call choose_cuda. If there is none to use, `cuda_problem` says why, and the call fails if the
# install should. Otherwise these hold what it chose:
#
#   nvcc  cuda_version  cuda_supported  cuda_architectures  cuda_architecture_source
#   cuda_host_compiler  cuda_override  nvcc_flags  cuda_includes  cuda_libraries  cuda_library_dir
#   nvcc_host_flags     nvcc_flags without the architectures
#   cuda_mismatch       why the result will not run on this machine's GPU, if it will not
#
# The compilers' output goes to config.log. Other packages' configure scripts source this file, so
# its place and these names stay.
# shellcheck disable=SC2034,SC2154

# tools::R_user_dir("gpuvec"). fetch-cuda.sh leaves toolkits there, each named in a file `home`.
fetched_toolkits=${R_USER_DATA_DIR:-${XDG_DATA_HOME:-${HOME:-}/.local/share}}/R/gpuvec

# Their architectures, such as 86, the oldest first.
gpus_present() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    sed -n 's/^\([0-9][0-9]*\)\.\([0-9]\)$/\1\2/p' | sort -nu
}

# Such as 580. Empty if there is no driver.
driver_release() {
  nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null |
    sed -n 's/^\([0-9]\{3,\}\)\..*/\1/p' | head -n 1
}

# A driver runs every minor version of a major one that it knows.
least_driver_for() {
  if [ "${1%.*}" -le 12 ]; then echo 525; else echo 580; fi
}

# Prints the places where nvcc may be, the likeliest first.
nvcc_candidates() {
  [ -z "${CUDA_HOME:-}" ] || echo "$CUDA_HOME/bin/nvcc"
  command -v nvcc
  for record in "$fetched_toolkits"/cuda-*/home; do
    [ ! -f "$record" ] || echo "$(cat "$record")/bin/nvcc"
  done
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

# Each that exists, once.
nvccs_present() {
  nvcc_candidates | while read -r path; do
    [ ! -x "$path" ] || printf '%s\t%s\n' "$(cd "${path%/*}" && pwd -P)" "$path"
  done | awk -F '\t' '!seen[$1]++ { print $2 }'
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

# Code for X.0 runs on every X.Y. Generation 11 is found only in Arm boards.
portable_architectures() {
  echo "$cuda_supported" | awk -v machine="$(uname -m)" '
    !seen[int($1 / 10)]++ && (int($1 / 10) != 11 || machine != "x86_64")'
}

choose_architectures() {
  cuda_supported=$("$nvcc" --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$/\1/p' | sort -n)
  if [ -n "${CUDA_ARCH:-}" ]; then
    cuda_architecture_source="from CUDA_ARCH"
    chosen=$(echo "$CUDA_ARCH" | sed 's/sm_//g; s/\.//g' | tr -s ',; ' '\n')
    if echo "$chosen" | grep -qvxF "$cuda_supported"; then
      cuda_problem="CUDA_ARCH is '$CUDA_ARCH', but this nvcc builds $(echo "$cuda_supported" | xargs)"
      if echo "$chosen" | grep -qx '[56][0-9]\|7[02]' && [ "${cuda_version%.*}" -gt 12 ]; then
        cuda_problem="$cuda_problem; older cards need CUDA 12"
      fi
      return 1
    fi
  else
    cuda_architecture_source="the GPUs present"
    chosen=$(for present in $cuda_gpus; do nearest_architecture "$present"; done | xargs -n 1)
  fi
  if [ -z "$chosen" ]; then
    cuda_architecture_source="a portable set, as this nvcc supports no GPU here"
    chosen=$(portable_architectures)
  fi
  cuda_architectures=$(echo "$chosen" | sort -nu | xargs)
  gencode=
  for architecture in $cuda_architectures; do
    gencode="$gencode -gencode=arch=compute_$architecture,code=sm_$architecture"
  done
  # The driver compiles the PTX for GPUs newer than all of these.
  gencode="$gencode -gencode=arch=compute_$architecture,code=compute_$architecture"
}

# CUDA_ARCH says that the build is for another machine.
find_mismatch() {
  cuda_mismatch=
  [ -n "$cuda_gpus" ] && [ -z "${CUDA_ARCH:-}" ] || return 0
  newest=$(echo "$cuda_gpus" | tail -n 1)
  least=$(least_driver_for "$cuda_version")
  if [ -z "$(nearest_architecture "$newest")" ]; then
    cuda_mismatch="CUDA $cuda_version does not support its architecture, $newest"
  elif [ "${cuda_driver:-$least}" -lt "$least" ]; then
    cuda_mismatch="CUDA $cuda_version needs driver $least or later, and this one is $cuda_driver"
  fi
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

write_probes() {
  cat >"$probe/probe.cu" <<'END'
#include <algorithm>
#include <memory>
#include <optional>
#include <vector>
#include <cub/util_type.cuh>
__global__ void probe(double* x) { *x = pow(*x, x[1]); }
void run(std::vector<double>& x) { probe<<<1, 1>>>(x.data()); }
END
  printf '#include <%s>\n' cuda.h cuda_runtime_api.h library_types.h >"$probe/host.cpp"
}

# Goes through every step of the real build, with the flags given.
# shellcheck disable=SC2086
probe_builds() {
  find_cuda_folders "$@"
  one_target="-arch=sm_${cuda_architectures%% *} -Xcompiler -fPIC"
  {
    echo "== $nvcc $*"
    "$nvcc" "$@" $one_target -std=c++17 -dc "$probe/probe.cu" -o "$probe/probe.o" &&
      "$nvcc" "$@" $one_target -L"$cuda_library_dir" -dlink "$probe/probe.o" -o "$probe/link.o" &&
      eval "$cxx -shared -fPIC -Wl,-z,defs $cuda_includes" '"$probe/host.cpp" "$probe/probe.o"' \
        '"$probe/link.o"' "$cuda_libraries" '-o "$probe/probe.so"'
  } >"$probe/last.log" 2>&1
  built=$?
  tee -a config.log <"$probe/last.log" >>"$probe/toolkit.log"
  return "$built"
}

# Prints the part that the toolkit lacks, which no other compiler would mend.
missing_part() {
  header=$(sed -n 's/.*error: \([^ ]*\): No such file.*/\1/p' "$probe/last.log" | head -n 1)
  case $header in
    cub/* | thrust/* | cuda/* | nv/*) echo "CUB, which is in the package cuda-cccl" ;;
    cuda*.h | crt/* | library_types.h) echo "the header $header" ;;
    *) if grep -q 'libcuda\(rt_static\|devrt\)' "$probe/last.log"; then
      echo "its static runtime, which is in the package cuda-cudart-static"
    fi ;;
  esac
}

explain_probes() {
  if grep -q 'exception specification is incompatible' "$probe/toolkit.log"; then
    cuda_problem="CUDA $cuda_version's headers clash with those of this system's C library"
    cuda_problem="$cuda_problem ($(getconf GNU_LIBC_VERSION)); use a newer CUDA, or conda's"
  else
    cuda_problem="nvcc $cuda_version could not build a test program"
    cuda_problem="$cuda_problem${CUDA_HOST_COMPILER:+ with $CUDA_HOST_COMPILER}"
    if [ -n "${CUDA_HOST_COMPILER:-}" ] || grep -q 'unsupported .* version' "$probe/toolkit.log"; then
      cuda_problem="$cuda_problem; set CUDA_HOST_COMPILER to a g++ that it supports"
    fi
  fi
  grep -i 'error\|fatal' "$probe/toolkit.log" | awk '!seen[$0]++' | head -n 3
}

host_compilers() {
  [ -z "${CUDA_HOST_COMPILER:-}" ] || { echo "$CUDA_HOST_COMPILER" && return; }
  {
    for word in $cxx; do
      case $word in -* | *ccache) ;; *) command -v "$word" ;; esac
    done
    for name in g++ g++-15 g++-14 g++-13 g++-12 g++-11 g++-10 g++-9; do command -v "$name"; done
    printf '%s\n' "$(dirname "$nvcc")"/*-conda-linux-gnu-g++
  } | awk '!seen[$0]++'
}

# Each nvcc refuses compilers newer than itself, so try older ones before overriding it.
choose_host_compiler() {
  : >"$probe/toolkit.log"
  for cuda_override in "" -allow-unsupported-compiler; do
    while read -r cuda_host_compiler; do
      command -v "$cuda_host_compiler" >/dev/null || continue
      if probe_builds -ccbin "$cuda_host_compiler" ${cuda_override:+"$cuda_override"} </dev/null; then
        nvcc_host_flags="-ccbin \"$cuda_host_compiler\" $cuda_override -L\"$cuda_library_dir\""
        nvcc_flags="$nvcc_host_flags$gencode"
        return 0
      fi
      part=$(missing_part)
      if [ -n "$part" ]; then
        cuda_problem="CUDA $cuda_version lacks $part"
        return 1
      fi
    done <<END
$(host_compilers)
END
  done
  explain_probes
  return 1
}

# Takes the first toolkit that works and suits this machine's GPU, or with `mismatched` one that
# does not suit it.
try_toolkits() {
  while read -r nvcc; do
    cuda_problem=
    if check_cuda_version </dev/null && choose_architectures </dev/null; then
      find_mismatch
      [ "${cuda_mismatch:+mismatched}" = "$1" ] || continue
      choose_host_compiler && return 0
    elif [ -n "$1" ]; then
      continue
    fi
    echo "Cannot use $nvcc: $cuda_problem."
    : "${first_problem:=$cuda_problem}"
  done <<END
$nvccs
END
  return 1
}

find_cuda() {
  : >config.log
  if [ -n "${CUDA_HOME:-}" ] && [ ! -x "$CUDA_HOME/bin/nvcc" ]; then
    echo "CUDA_HOME is $CUDA_HOME, which has no bin/nvcc."
  fi
  nvccs=$(nvccs_present)
  cuda_problem="nvcc was not found"
  [ -n "$nvccs" ] || return 1
  probe=$(mktemp -d) || return 1
  write_probes
  first_problem=
  # A cluster's login node may have an older GPU or driver than the nodes that do the work.
  try_toolkits "" || try_toolkits mismatched
  found=$?
  rm -rf "$probe"
  [ "$found" = 0 ] || cuda_problem=$first_problem
  return "$found"
}

choose_cuda() {
  cuda_problem='' cuda_mismatch='' nvccs=''
  cuda_gpus=$(gpus_present)
  cuda_driver=$(driver_release)
  case ${GPUVEC_CUDA:=auto} in
    no) cuda_problem="GPUVEC_CUDA was 'no' at install" ;;
    yes | auto)
      find_cuda && return 0
      : "${cuda_problem:=the toolkit could not be tested}"
      # Whoever sets one of these wants the GPU, and would not notice a build without it.
      [ "$GPUVEC_CUDA" = auto ] &&
        { [ -z "$nvccs" ] || [ -z "${CUDA_ARCH:-}${CUDA_HOST_COMPILER:-}" ]; }
      ;;
    *)
      cuda_problem="GPUVEC_CUDA must be 'yes', 'no' or 'auto', not '$GPUVEC_CUDA'"
      return 1
      ;;
  esac
}
