# shellcheck shell=bash
# The set-up that tools/run and tools/test share. Source it, then call `prepare PACKAGE...`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "gpuvec: $*" >&2; }

die() {
  say "$*"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# The test files, by the names that a pattern for tools/test matches.
test_names() {
  find "$root/tests/testthat" -name 'test-*.R' -printf '%f\n' | sed 's/^test-//; s/\.R$//' | sort
}

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    die "this needs root, and there is no sudo. Ask an administrator to run: $*"
  fi
}

apt_install() {
  say "installing with apt-get: $*"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" \
    >/dev/null
}

# Each argument is an R package, or "R" for R itself with its compilers.
install_missing() {
  local name names=() prefix manager
  prefix=$(if has R; then R RHOME | tail -n 1; fi)
  prefix=${prefix%/lib/R}
  if [ -n "$prefix" ] && [ -d "$prefix/conda-meta" ]; then
    manager=$(type -P micromamba mamba conda | head -n 1) || true
    [ -n "$manager" ] || die "R is conda's, but conda is not on the PATH. Install: $*"
    for name; do if [ "$name" = R ]; then names+=(make cxx-compiler); else names+=("r-${name,,}"); fi; done
    say "installing with $manager: ${names[*]}"
    "$manager" install -y -q -p "$prefix" -c conda-forge --override-channels "${names[@]}" >&2
  elif has apt-get; then
    for name; do if [ "$name" = R ]; then names+=(r-base-dev); else names+=("r-cran-${name,,}"); fi; done
    apt_install "${names[@]}"
  elif has dnf; then
    for name; do
      case $name in
        R) names+=(R-core-devel) ;;
        Rcpp) names+=(R-Rcpp R-Rcpp-devel) ;;
        *) names+=("R-$name") ;;
      esac
    done
    say "installing with dnf: ${names[*]}"
    as_root dnf install -y "${names[@]}" >&2
  else
    die "found neither apt-get nor dnf. Install these yourself, and run this again: $*"
  fi
}

r_can_compile() {
  has R && has Rscript && has make || return 1
  local compiler
  read -r compiler _ < <(R CMD config CXX17 2>/dev/null | tail -n 1)
  has "$compiler"
}

# Marked, because a user's .Rprofile may print; it is read because it may name libraries.
missing_r_packages() {
  Rscript -e 'for (name in commandArgs(TRUE)) if (!nzchar(system.file(package = name))) cat("\nmissing:", name, "\n")' "$@" |
    sed -n 's/^missing: \([^ ]*\) $/\1/p'
}

# What the suite uses. It runs code from the last six under masks.
# shellcheck disable=SC2034
test_packages=(testthat withr Matrix future data.table dplyr ggplot2 MASS mgcv purrr)

package_files=(DESCRIPTION NAMESPACE LICENSE configure cleanup R src inst man)

# Everything that would make an install come out differently.
fingerprint() {
  (cd "$root" && find "${package_files[@]}" -type f -exec cksum {} + | sort)
  R RHOME
  env | grep -E '^(CUDA_(HOME|PATH|ARCH|HOST_COMPILER)|GPUVEC_(CUDA|DEBUG))=' | sort
  (cd "$root" && sh -c '. inst/tools/find-cuda.sh; nvccs_present; gpus_present')
} 2>/dev/null

is_installed() {
  [ -d "$1/gpuvec" ] && [ "$(cat "$1/fingerprint" 2>/dev/null)" = "$(set +e && fingerprint | cksum)" ]
}

# What gpu_setup() does, if there is a GPU that no toolkit here suits.
fetch_toolkit_if_needed() {
  local fetcher=$root/inst/tools/fetch-cuda.sh plan answer=y
  [ "${GPUVEC_CUDA:-}" != no ] || return 0
  [ -n "$(cd "$root" && sh -c '. inst/tools/find-cuda.sh; gpus_present')" ] || return 0
  if sh "$fetcher" find "$(R CMD config CXX17 | tail -n 1)" >/dev/null; then return 0; fi
  say "this machine has a GPU, and no CUDA toolkit that suits it. GPUVEC_CUDA=no does without."
  if plan=$(sh "$fetcher" describe); then
    say "fetching $plan"
    if [ -t 0 ]; then read -r -p "Go on? [Y/n] " answer; fi
    if [[ $answer != [Nn]* ]] && sh "$fetcher" fetch >/dev/null; then return 0; fi
  fi
  say "going on without the GPU"
}

# Counts the objects in folder $2 for as long as process $1 lives. A log gets a line a quarter.
show_progress() {
  local started=$SECONDS total made shown=0 line
  while kill -0 "$1" 2>/dev/null; do
    sleep 1
    [ -f "$2/src/Makevars" ] || continue
    total=$(sed -n 's/^\(HOST\|KERNEL\)_OBJECTS =//p' "$2/src/Makevars" | wc -w)
    made=$(find "$2/src" -name '*.o' ! -name device_link.o | wc -l)
    line="compiled $made of $total files in $((SECONDS - started)) s"
    if [ -t 2 ]; then
      printf '\rgpuvec: %s' "$line" >&2
    elif [ "$total" -gt 0 ] && [ $((4 * made / total)) -gt "$shown" ]; then
      shown=$((4 * made / total))
      say "$line"
    fi
  done
}

install_gpuvec() {
  local library=$1 work cores progress
  if is_installed "$library" && ! grep -q gpu_setup "$library/install.log"; then return; fi
  fetch_toolkit_if_needed
  if is_installed "$library"; then return; fi
  cores=$(getconf _NPROCESSORS_ONLN)
  say "installing gpuvec into $library, on $cores cores"
  say "on two, that takes about 3 minutes with CUDA, and half that without"
  mkdir -p "$library"
  work=$(mktemp -d)
  (cd "$root" && cp -Rp "${package_files[@]}" "$work" && cd "$work" && ./cleanup)
  (set +e && fingerprint | cksum) >"$work/fingerprint" || true
  # The build stays in the foreground, where Ctrl-C reaches it.
  show_progress $$ "$work" &
  progress=$!
  MAKEFLAGS=${MAKEFLAGS:--j$cores} R CMD INSTALL --no-lock -l "$library" "$work" \
    >"$library/install.log" 2>&1 || rm "$work/fingerprint"
  kill "$progress"
  wait "$progress" || true
  if [ -t 2 ]; then echo >&2; fi
  if [ ! -f "$work/fingerprint" ]; then
    tail -n 40 "$library/install.log" >&2
    rm -rf "$work" "$library/fingerprint"
    die "the install failed; its whole output is in $library/install.log"
  fi
  mv "$work/fingerprint" "$library"
  rm -rf "$work"
  grep '^gpuvec: \|^Cannot use ' "$library/install.log" >&2
}

# Installs what is missing, then gpuvec into a library of its own, which it puts first in R_LIBS.
prepare() {
  local missing version library
  r_can_compile || install_missing R
  version=$(R --version | sed -n '1s/[^0-9]*\([0-9]*\.[0-9]*\).*/\1/p')
  if [ "$(printf '%s\n' 4.2 "$version" | sort -V | head -n 1)" != 4.2 ]; then
    die "R is version $version, and gpuvec needs 4.2 or later"
  fi
  mapfile -t missing < <(missing_r_packages Rcpp "$@")
  if [ "${#missing[@]}" -gt 0 ]; then
    install_missing "${missing[@]}"
    [ -z "$(missing_r_packages "${missing[@]}")" ] ||
      die "this R does not see the system's packages. Run install.packages() in it for: ${missing[*]}"
  fi
  library=$root/.build/R-$version
  install_gpuvec "$library"
  export R_LIBS=$library${R_LIBS:+:$R_LIBS}
}
