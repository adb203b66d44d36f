#!/bin/sh
# Prepares .venv and the system libraries: `setup.sh play`, or `setup.sh test` for the tests too.
# It does only what is missing. What it cannot do, it names the one command for.
set -eu
cd "$(dirname "$0")/.."
purpose=${1:-play}
PATH=$PATH:/sbin:/usr/sbin

# Each entry is a shared library, and the Debian package that holds it.
LIBRARIES="
    libGL.so.1:libgl1 libEGL.so.1:libegl1 libEGL_mesa.so.0:libegl-mesa0 libOpenGL.so.0:libopengl0
    libfontconfig.so.1:libfontconfig1 libdbus-1.so.3:libdbus-1-3 libglib-2.0.so.0:libglib2.0-0
    libX11-xcb.so.1:libx11-xcb1 libxkbcommon-x11.so.0:libxkbcommon-x11-0
    libxcb-cursor.so.0:libxcb-cursor0 libxcb-icccm.so.4:libxcb-icccm4
    libxcb-keysyms.so.1:libxcb-keysyms1 libxcb-image.so.0:libxcb-image0
    libxcb-render-util.so.0:libxcb-render-util0 libxcb-shape.so.0:libxcb-shape0
    libxcb-randr.so.0:libxcb-randr0 libxcb-xkb.so.1:libxcb-xkb1
    libwayland-cursor.so.0:libwayland-cursor0 libwayland-egl.so.1:libwayland-egl1"
TEST_PROGRAMS="g++:g++ git:git Xvfb:xvfb xdotool:xdotool"

has() { command -v "$1" > /dev/null; }
installed() { dpkg-query -W -f '${Status}' "$1" 2> /dev/null | grep -q 'ok installed'; }

find_python() {
    for name in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2> /dev/null; then
            echo "$name"
            return
        fi
    done
}

missing_packages() {
    python=$(find_python)
    if [ -z "$python" ]; then
        # The distribution's own Python if it has none yet, and else one that is new enough.
        if has python3; then echo python3.11-venv; else echo python3-venv; fi
    elif [ ! -x .venv/bin/pip ] && ! "$python" -c 'import ensurepip' 2> /dev/null; then
        "$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])'
    fi
    known=$(ldconfig -p)
    for entry in $LIBRARIES; do
        case $known in *"${entry%:*} "*) ;; *) echo "${entry#*:}" ;; esac
    done
    for package in libgl1-mesa-dri fonts-dejavu-core; do
        installed $package || echo $package
    done
    if [ "$purpose" = test ]; then
        for entry in $TEST_PROGRAMS; do has "${entry%:*}" || echo "${entry#*:}"; done
    fi
}

install_packages() {
    packages=$(missing_packages | xargs)
    [ -n "$packages" ] || return 0
    echo "Installing system packages: $packages"
    sudo=
    if [ "$(id -u)" != 0 ]; then
        if [ -t 0 ]; then sudo=sudo; else sudo="sudo -n"; fi
    fi
    $sudo apt-get update -qq || true  # one dead source need not stop the others
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends $packages > /dev/null && return
    echo "They could not be installed. Run this, and then try again:" >&2
    echo "    sudo apt-get update && sudo apt-get install $packages" >&2
    # The game can still be played in the terminal, given a Python.
    case "$purpose $packages" in test* | *python3*) exit 1 ;; esac
}

if has apt-get; then install_packages; fi

if [ ! -x .venv/bin/pip ]; then
    python=$(find_python)
    if [ -z "$python" ]; then
        echo "gpucomb needs Python 3.11 or later. Install one, then: make PYTHON=/path/to/it" >&2
        exit 1
    fi
    "$python" -m venv --clear .venv
fi

cuda=$(.venv/bin/python scripts/cuda_extra.py)
if [ "$purpose" = test ]; then extras="test,${cuda:-cuda13}"; else extras=$cuda; fi
stamp=.venv/ready-$purpose
wanted="$extras $(pwd) $(cksum < pyproject.toml)"
[ "$(cat "$stamp" 2> /dev/null)" != "$wanted" ] || exit 0

echo "Installing gpucomb${extras:+[$extras]} into .venv"
# The two builds of CuPy share their files, so after a change of driver the other has to go.
case $extras in
    *cuda13) other=cupy-cuda12x ;;
    *cuda12) other=cupy-cuda13x ;;
    *) other= ;;
esac
if [ -n "$other" ] && .venv/bin/pip show -q $other 2> /dev/null; then
    .venv/bin/pip uninstall -q -y $other
fi
if ! .venv/bin/pip install -q --disable-pip-version-check --no-compile -e ".${extras:+[$extras]}"; then
    echo "pip failed, for the reason above. Once that is put right, run:" >&2
    echo "    .venv/bin/pip install -e '.${extras:+[$extras]}'" >&2
    exit 1
fi
echo "$wanted" > "$stamp"
