# shellcheck shell=bash
# How the other scripts get what they lack. They source it.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/glassbox

has() { command -v "$1" >/dev/null; }
missing() { echo "$1 is missing. Install ${2:-it}, then run this again." >&2 && exit 1; }

# from_debian PACKAGE: installs it, or fails unless this is root on Debian or a relative.
from_debian() {
  [ "$(id -u)" = 0 ] && [ -f /etc/debian_version ] &&
    apt-get update -qq >&2 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >&2
}

# from_conda FOLDER PACKAGE…: installs them in that folder of the cache, or fails if there is no micromamba.
from_conda() {
  has micromamba && echo "Installing ${*:2} in $cache/$1" >&2 &&
    micromamba create -y -q -p "$cache/$1" -c conda-forge "${@:2}" >&2 && hash -r
}

# from_pypi FOLDER PACKAGE…: keeps them in a virtual environment in that folder of the cache.
from_pypi() {
  local folder=$cache/$1
  [ "$(cat "$folder/installed" 2>/dev/null)" != "${*:2}" ] || return 0
  python3 -c 'import ensurepip' 2>/dev/null || from_debian python3-venv || missing "Python 3 with venv"
  echo "Installing ${*:2} in $folder" >&2
  python3 -m venv "$folder"
  "$folder/bin/pip" install -q --disable-pip-version-check "${@:2}"
  echo "${*:2}" >"$folder/installed"
}
