#!/bin/sh
# Fetches a CUDA toolkit that suits this machine's driver and GPU, into the user's own folder.
# gpu_setup() and tools/run call it.
#
#   fetch-cuda.sh find COMPILER     prints the folder of a toolkit that is here already, and suits
#   fetch-cuda.sh describe          says what `fetch` would do, or why it cannot
#   fetch-cuda.sh fetch             does that, and prints the toolkit's folder

# shellcheck source=inst/tools/find-cuda.sh
. "$(dirname "$0")/find-cuda.sh"

fail() {
  echo "$1" >&2
  exit 1
}

find_suitable() {
  cxx=$1 GPUVEC_CUDA=yes
  scratch=$(mktemp -d) && cd "$scratch" || exit 1
  trap 'rm -rf "$scratch"' EXIT
  choose_cuda >/dev/null && [ -z "$cuda_mismatch" ] && echo "${nvcc%/bin/nvcc}"
}

# The oldest of CUDA 13, which is the one tested most, or the newest of 12, which knows every card
# from Maxwell on.
choose_version() {
  oldest=$(gpus_present | awk '$1 >= 50' | head -n 1)
  driver=$(driver_release)
  [ -n "$driver" ] || fail "nvidia-smi shows no driver, so install NVIDIA's driver first."
  [ "$driver" -ge "$(least_driver_for 12)" ] ||
    fail "The driver is of release $driver, so update it to $(least_driver_for 12) or later first."
  [ -n "$oldest" ] || fail "nvidia-smi shows no GPU of compute capability 5.0 or more."
  if [ "$driver" -ge "$(least_driver_for 13)" ] && [ "$oldest" -ge 75 ]; then
    version=13.0 size="1.3 GB to download, and 3 GB on disk"
  else
    version=12.9 size="1.5 GB to download, and 4 GB on disk"
  fi
  folder=$fetched_toolkits/cuda-$version
}

choose_route() {
  for manager in micromamba mamba conda; do
    route="conda-forge, with $manager"
    if command -v "$manager" >/dev/null; then return; fi
  done
  manager=pip route="NVIDIA's wheels, with pip"
  [ "$version" = 13.0 ] ||
    fail "This machine needs CUDA 12, whose wheels have no nvcc, so install micromamba or conda first."
  python3 -m pip --version >/dev/null 2>&1 ||
    fail "Fetching a toolkit needs micromamba, conda or Python's pip, so install one of them first."
}

fetch_with_conda() {
  home=$folder/toolkit
  "$manager" create -y -p "$home" -c conda-forge --override-channels "cuda-version=$version" \
    cuda-nvcc cuda-cccl cuda-cudart-static cuda-nvrtc libcublas libcusolver libcusparse libcufft \
    libcurand
}

fetch_with_pip() {
  home=$folder/nvidia/cu13
  parts=nvcc,nvvm,crt,cccl,cudart,nvrtc,nvjitlink,cublas,cusolver,cusparse,cufft,curand
  python3 -m pip install --only-binary :all: --target "$folder" "cuda-toolkit[$parts]==$version.*"
}

is_fetched() { [ -f "$folder/home" ] && [ -x "$(cat "$folder/home")/bin/nvcc" ]; }

# configure sees a toolkit only through the file `home`, which is written last. So a fetch that is
# cut off in any way changes nothing, and the next one starts afresh.
fetch() {
  if is_fetched; then return; fi
  trap 'rm -rf "$folder"' EXIT
  trap 'exit 1' HUP INT TERM
  if ! { rm -rf "$folder" && mkdir -p "$folder"; }; then fail "Cannot write to $folder."; fi
  if [ "$manager" = pip ]; then fetch_with_pip; else fetch_with_conda; fi >&2 ||
    fail "The fetch from $route, failed."
  [ -x "$home/bin/nvcc" ] || fail "The fetch from $route, gave no nvcc."
  echo "$home" >"$folder/home" || fail "Cannot write to $folder."
  trap - EXIT
}

case ${1:-} in
  find) find_suitable "$2" ;;
  describe)
    choose_version && choose_route
    if is_fetched; then
      echo "nothing, as $folder is there already. If that is damaged, delete it first."
    else
      echo "CUDA $version from $route, into $folder. That is about $size."
    fi
    ;;
  fetch) choose_version && choose_route && fetch && cat "$folder/home" ;;
  *) fail "Usage: fetch-cuda.sh find COMPILER | describe | fetch" ;;
esac
