# shellcheck shell=bash
# Sourced by the other scripts: installs the system packages that are missing.

# What building and opening the window need.
runtime=(gcc libc6-dev ocl-icd-libopencl1 libgl1 libegl1 libegl-mesa0 libgl1-mesa-dri libxkbcommon-x11-0
  libxcursor1 libxi6 libx11-xcb1 libvulkan1)
if ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null && [[ -z ${OCL_ICD_VENDORS:-} ]]; then
  runtime+=(pocl-opencl-icd)
fi

# Usage: need PACKAGE...
# Returns 1, having named the packages, if they may be missing and cannot be installed here.
need() {
  if ! command -v cargo >/dev/null; then
    echo 'Cardioid needs Rust 1.95 or later: see https://rustup.rs' >&2
    exit 1
  fi
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If anything is missing, install the equivalents of: $*" >&2
    return 1
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >&2 || {
    echo "Could not install: ${missing[*]}" >&2
    return 1
  }
}
