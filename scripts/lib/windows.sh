# shellcheck shell=bash disable=SC2154
# Builds cacheduel for Windows on Debian or Ubuntu, with MinGW. Source setup.sh first.

windows=x86_64-w64-mingw32

needed_for_windows="\
$mingw
has_program gcc|gcc|a C compiler
has_program meson|meson|Meson 1.0.1 or later
has_program ninja|ninja-build|Ninja
has_program pkg-config|pkg-config|pkg-config
has_program cmake|cmake|CMake
has_program make|make|Make
has_program dpkg-source|dpkg-dev|dpkg-source
has_program zip|zip|zip"

# With an apt state of its own, so that the system's lists of sources stay as they are.
fetch_sources() {
    mkdir -p apt/lists/partial apt/parts
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
        grep -E ' (main|universe)$' | sort -u >apt/sources.list
    local apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Cache="$PWD/apt"
        -o Dir::Etc::SourceParts="$PWD/apt/parts" -o Dir::State::Lists="$PWD/apt/lists"
        -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update || true # one mirror without sources need not stop the download
    "${apt[@]}" source "$@"
}

# Usage: with_cmake FOLDER [OPTION...]
with_cmake() {
    cmake -S "$1" -B "$1/out" -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_C_COMPILER="$windows-gcc-posix" -DCMAKE_CXX_COMPILER="$windows-g++-posix" \
        -DCMAKE_INSTALL_PREFIX="$windows_libraries" -DBUILD_SHARED_LIBS=OFF "${@:2}"
    ninja -C "$1/out" install
}

# Usage: with_autotools FOLDER 'SUBFOLDER...' [OPTION...]
with_autotools() (
    cd "$1" || exit
    CC=$windows-gcc-posix CFLAGS=-O2 ./configure --host="$windows" --prefix="$windows_libraries" \
        --enable-static --disable-shared --disable-dependency-tracking "${@:3}"
    for folder in $2; do
        make -j"$(nproc)" -C "$folder" install AUTOMAKE=: ACLOCAL=: AUTOCONF=: AUTOHEADER=:
    done
)

build_windows_libraries() (
    mkdir -p "$windows_libraries/sources"
    cd "$windows_libraries/sources" || exit
    fetch_sources benchmark jansson hwloc xz-utils dwarfutils
    # Their configure scripts use one CPU each, and so run side by side.
    with_autotools hwloc-*/ 'hwloc include' --disable-{io,libxml2,cairo,plugins} &
    local hwloc=$!
    with_autotools dwarfutils-*/ libdwarf --disable-libelf --includedir="$windows_libraries/include/libdwarf"
    with_autotools xz-utils-*/ src/liblzma --disable-{threads,nls,doc}
    with_cmake benchmark-*/ -DBENCHMARK_ENABLE_{TESTING,WERROR}=OFF -DBENCHMARK_INSTALL_DOCS=OFF \
        -DGIT_VERSION="$(echo benchmark-*/ | tr -cd 0-9.)"
    with_cmake jansson-*/ -DJANSSON_{BUILD_DOCS,EXAMPLES}=OFF -DJANSSON_WITHOUT_TESTS=ON
    wait "$hwloc"
    cp hwloc-*/hwloc.pc ../lib/pkgconfig/
    mkdir -p ../licences
    for folder in hwloc dwarfutils xz-utils benchmark jansson; do
        cp "$folder"-*/debian/copyright "../licences/$folder.txt"
    done
)

# Debian has no MinGW builds of those, so they are built once for each way of building them.
recipe=$(declare -f with_cmake with_autotools build_windows_libraries | cksum | cut -d' ' -f1)
windows_libraries=${XDG_CACHE_HOME:-$HOME/.cache}/cacheduel/windows-$recipe

write_cross_file() {
    cat <<EOF
[binaries]
c = '$windows-gcc-posix'
cpp = '$windows-g++-posix'
ar = '$windows-ar'
strip = '$windows-strip'
windres = '$windows-windres'
pkgconfig = 'pkg-config'

[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'

[properties]
needs_exe_wrapper = true
pkg_config_libdir = '$windows_libraries/lib/pkgconfig'

[built-in options]
c_args = ['-isystem$windows_libraries/include']
cpp_args = ['-DBENCHMARK_STATIC_DEFINE']
c_link_args = ['-static', '-L$windows_libraries/lib', '-lshlwapi']
cpp_link_args = c_link_args
EOF
}

# Usage: install_for_windows PREFIX. It builds in $build.
install_for_windows() {
    provide needed "$needed_for_windows"
    local cross=$windows_libraries/cross.ini log
    if [[ ! -e $cross ]]; then
        say "Building five libraries for Windows, into $windows_libraries"
        rm -rf "$windows_libraries"
        log=$(mktemp)
        build_windows_libraries >"$log" 2>&1 &
        wait $! || { tail -n 40 "$log" >&2 && exit 1; }
        rm -r "$log" "$windows_libraries/sources"
    fi
    write_cross_file >"$cross"
    configure --cross-file "$cross" --prefix / --bindir . --libdir lib -Dtests=disabled -Dpeers=false \
        -Dwerror="${CACHEDUEL_WERROR:-false}"
    say "Building"
    DESTDIR=$1 ninja -C "$build" install >"$build/install.log" || { cat "$build/install.log" >&2 && exit 1; }
    cp -r "$windows_libraries/licences" "$1/share/doc/cacheduel/"
}
