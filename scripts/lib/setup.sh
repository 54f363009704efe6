# shellcheck shell=bash
# Set-up for scripts/bench, scripts/test and CI: finds what is missing, installs it, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${CACHEDUEL_BUILD:-$root/build}
# Or Valgrind sends the build id of each program that it runs to that server.
unset DEBUGINFOD_URLS

# MSYS2's shells name their environment, such as UCRT64.
in_msys2() {
    [[ -n ${MSYSTEM:-} ]]
}
# shellcheck disable=SC2034
exe=${MSYSTEM:+.exe}

# Each line: a command that succeeds if it is there | Debian's package | what it is.
# The callers choose among these lists.
# shellcheck disable=SC2034
needed_to_run="\
has_program ${CC:-cc}|gcc|a C compiler
has_program ${CXX:-c++}|g++|a C++ compiler
has_program meson|meson|Meson 1.0.1 or later
has_program ninja|ninja-build|Ninja
has_program pkg-config|pkg-config|pkg-config
pkg-config --exists benchmark|libbenchmark-dev|Google Benchmark
pkg-config --exists hwloc|libhwloc-dev|hwloc
pkg-config --exists jansson|libjansson-dev|Jansson
has_libdwarf|libdwarf-dev|libdwarf
pkg-config --exists libelf|libelf-dev|libelf, from elfutils
pkg-config --exists liblzma|liblzma-dev|liblzma, from XZ Utils
has_modules matplotlib|python3-matplotlib|matplotlib
has_modules jinja2|python3-jinja2|Jinja2"

# shellcheck disable=SC2034
needed_to_test="\
pkg-config --exists cmocka|libcmocka-dev|cmocka
has_modules pytest|python3-pytest|pytest
has_modules hypothesis|python3-hypothesis|Hypothesis
has_modules jsonschema|python3-jsonschema|jsonschema
has_modules scipy|python3-scipy|SciPy"

# For the checks of the tracer.
valgrind="has_header valgrind/callgrind.h|valgrind|Valgrind"
csmith="\
has_program csmith|csmith|Csmith
test -e /usr/include/csmith/csmith.h|libcsmith-dev|Csmith's headers"

# The tests that use these are skipped without them.
# shellcheck disable=SC2034
wanted_to_test="\
$valgrind
$csmith
test -e /usr/include/c++/v1/vector|libc++-dev|libc++
test -e /usr/include/c++/v1/cxxabi.h|libc++abi-dev|libc++abi
has_program clang|clang|Clang
has_program cmake|cmake|CMake
has_program make|make|Make
has_program strace|strace|strace
has_program localedef|libc-bin|localedef
test -e /usr/share/i18n/locales/de_DE|locales|locale sources
test -e /usr/include/perfmon/pfmlib.h|libpfm4-dev|libpfm4
test -e /usr/share/benchmark/compare.py|libbenchmark-tools|Google Benchmark's compare.py"

# Apart from those, since not every apt-based system has them as plain packages.
# shellcheck disable=SC2034
browser="\
has_program chromium|chromium|Chromium
has_program chromedriver|chromium-driver|ChromeDriver
has_modules selenium|python3-selenium|Selenium"

# For CI alone, since it is large. The one test that uses it is skipped without it.
# shellcheck disable=SC2034
mingw="has_program x86_64-w64-mingw32-g++-posix|g++-mingw-w64-x86-64-posix|MinGW"

# shellcheck disable=SC2034
peers_from_debian="\
pkg-config --exists absl_flat_hash_map|libabsl-dev|Abseil
has_header htslib/khash.h|libhts-dev|khash
has_header nanoflann.hpp|libnanoflann-dev|nanoflann
pkg-config --exists box2d|libbox2d-dev|Box2D 2.4
has_header chipmunk/chipmunk.h|chipmunk-dev|Chipmunk2D
has_header cglm/mat4.h|libcglm-dev|cglm
has_header plf_colony.h|libplf-colony-dev|plf::colony
has_header mimalloc.h|libmimalloc-dev|mimalloc"

# The same lists for MSYS2, whose packages start with MINGW_PACKAGE_PREFIX.
# shellcheck disable=SC2034
if in_msys2; then
    needed_to_run="\
has_program ${CC:-gcc}|gcc|a C compiler
has_program meson|meson|Meson 1.0.1 or later
has_program ninja|ninja|Ninja
has_program pkg-config|pkgconf|pkg-config
pkg-config --exists benchmark|benchmark|Google Benchmark
pkg-config --exists hwloc|hwloc|hwloc
pkg-config --exists jansson|jansson|Jansson
has_libdwarf|libdwarf|libdwarf
pkg-config --exists liblzma|xz|liblzma, from XZ Utils
has_modules matplotlib|python-matplotlib|matplotlib
has_modules jinja2|python-jinja|Jinja2"
    needed_to_test="\
has_modules pytest|python-pytest|pytest
has_modules jsonschema|python-jsonschema|jsonschema"
    wanted_to_test='' browser='' peers_from_debian=''
fi

# Debian 12's default Boost is older than this header, and its Boost 1.81 conflicts with its SciPy.
boost_header=boost/unordered/unordered_flat_map.hpp
least_boost=1.81
least_meson=1.0.1

peer_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cacheduel/peers

say() {
    printf '%s\n' "$*" >&2
}

has_program() {
    command -v "$1"
}

has_header() {
    "${CXX:-c++}" -E -x c++ -include "$1" /dev/null
}

# Debian 12's has no pkg-config file.
has_libdwarf() {
    pkg-config --exists libdwarf || has_header libdwarf/libdwarf.h
}

# In the Python that runs Meson, which is the one that the build takes.
has_modules() {
    local check='import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))'
    (($# == 0)) || meson runpython -c "$check" "$@"
}

uses_apt() {
    [[ -z ${CONDA_PREFIX:-} ]] && ! in_msys2 && grep -qsE '^ID(_LIKE)?=.*(debian|ubuntu)' /etc/os-release &&
        has_program apt-get >/dev/null
}

suggest_conda() {
    if in_msys2; then
        say "In MSYS2, use the UCRT64 shell, and bring it up to date with: pacman -Syu"
        return
    fi
    say "conda-forge has everything that is needed:"
    say "  conda env create -f '$root/environment.yml' && conda activate cacheduel"
}

# Usage: is_at_least VERSION LEAST
is_at_least() {
    printf '%s\n' "$2" "$1" | sort -C -V
}

# The version that apt would install, or nothing if it does not know the package.
apt_version() {
    LC_ALL=C apt-cache policy "$1" 2>/dev/null | sed -n 's/^ *Candidate: \([0-9]*:\)\?\([0-9][0-9.]*\).*/\2/p'
}

# Of the Meson that is there, or else of the one that apt would install.
check_meson() {
    local version=
    if has_program meson >/dev/null; then
        version=$(meson --version)
    elif uses_apt; then
        version=$(apt_version meson)
    fi
    if [[ -n $version ]] && ! is_at_least "$version" "$least_meson"; then
        say "This system's Meson is $version, and $least_meson or later is needed."
        say "Debian 12, Ubuntu 24.04 and later releases have that."
        suggest_conda
        return 1
    fi
}

apt_install() {
    local -a as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then
        if ! has_program sudo >/dev/null; then
            say "There is no sudo here. As root, run: apt-get install $*"
            return 1
        fi
        as_root=(sudo "${as_root[@]}")
    fi
    say "Installing with apt: $*"
    # One broken source fails the update, but need not stop the install.
    "${as_root[@]}" apt-get update -qq >&2 || true
    check_meson || exit 1 # again, since apt may have had no lists before
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" >&2
}

install_packages() {
    if in_msys2; then
        [[ -n ${MINGW_PACKAGE_PREFIX:-} ]] && say "Installing with pacman: $*" &&
            pacman -S --needed --noconfirm "${@/#/$MINGW_PACKAGE_PREFIX-}" >&2
    else
        uses_apt && apt_install "$@"
    fi
}

# Usage: provide needed|wanted LIST...
provide() {
    local urgency=$1 probe package description
    local -a words packages=() descriptions=() modules=()
    shift
    check_meson || return 1
    while IFS='|' read -r probe package description; do
        read -ra words <<<"$probe"
        if [[ -n $probe ]] && ! "${words[@]}" >/dev/null 2>&1 </dev/null; then
            packages+=("$package")
            descriptions+=("$description")
            [[ ${words[0]} != has_modules ]] || modules+=("${words[@]:1}")
        fi
    done < <(printf '%s\n' "$@")
    # apt's Python packages are of no use to a Meson that runs on another Python.
    if ((${#packages[@]} == 0)) ||
        { install_packages "${packages[@]}" && has_modules "${modules[@]}"; }; then
        return
    fi
    if [[ $urgency == wanted ]]; then
        say "What needs these will be skipped:"
        printf '  %s\n' "${descriptions[@]}" >&2
        return
    fi
    say "These are missing. Install them, with their development files, and run this again:"
    printf '  %s\n' "${descriptions[@]}" >&2
    suggest_conda
    return 1
}

# Usage: configure [MESON OPTION...]. Quiet unless it fails.
configure() {
    local log
    check_meson || return 1
    if [[ -e $build/build.ninja ]]; then
        (($# > 0)) || return 0
        set -- --reconfigure "$@"
    fi
    say "Configuring in $build"
    if ! log=$(meson setup "$@" "$build" "$root" 2>&1); then
        say "$log"
        return 1
    fi
}

# Installs the libraries that can race, as far as it can, and has Meson look for them again.
provide_peers() {
    # Headers only. Debian 12 has neither of these.
    local conda folders=("$peer_prefix"/include/{entt,ankerl}) from_conda=(entt unordered_dense)
    provide wanted "$peers_from_debian"
    if uses_apt && is_at_least "$(apt_version libboost-dev)" "$least_boost"; then
        provide wanted "has_header $boost_header|libboost-dev|Boost"
    fi
    if ! has_header "$boost_header" >/dev/null 2>&1; then
        folders+=("$peer_prefix/include/boost")
        from_conda+=(libboost-headers)
    fi
    if ! ls -d "${folders[@]}" >/dev/null 2>&1; then
        conda=$(type -p micromamba mamba conda | head -n 1) || true
        say "Installing from conda-forge into $peer_prefix: ${from_conda[*]}"
        if [[ -z $conda ]] || ! "$conda" create -y -q -p "$peer_prefix" --override-channels \
            -c conda-forge --no-deps "${from_conda[@]}" >&2; then
            say "That needs micromamba, mamba or conda, and the network. Those peers will be skipped."
        fi
    fi
    forget_checks
    configure -Dpeers=true -Dpeer_headers="$peer_prefix/include" "$@"
}

forget_checks() {
    [[ ! -e $build/build.ninja ]] || meson configure --clearcache "$build" >/dev/null
}
