# What the other scripts share. It is sourced, not run.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${KILN_BUILD_DIR:-$root/build}
tools=$build/python-tools

# install_packages PURPOSE...: names and installs what packages.txt lists for these purposes and the machine lacks.
install_packages() {
  local purpose package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. scripts/packages.txt lists what Kiln needs."
    return
  fi
  for purpose in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done < <(sed -n "s/^$purpose //p" "$root/scripts/packages.txt" | tr ' ' '\n')
  done
  ((${#missing[@]} > 0)) || return 0

  echo "These packages are missing, and will now be installed with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "That needs root, and there is no sudo. Install them, then try again." >&2; exit 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_python_tools: puts what requirements.txt lists into the virtual environment $tools, which sees Debian's packages.
install_python_tools() {
  cmp -s "$root/scripts/requirements.txt" "$tools/requirements.txt" && return
  /usr/bin/python3 -m venv --system-site-packages "$tools" &&
    "$tools/bin/pip" install --quiet -r "$root/scripts/requirements.txt" &&
    cp "$root/scripts/requirements.txt" "$tools/"
}

# configure [CMAKE_OPTION...]: a build folder that exists keeps its generator.
configure() {
  local generator=()
  [[ -f $build/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
  cmake -S "$root" -B "$build" "${generator[@]}" "$@"
}

# compile TARGET
compile() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$1"
}
