#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Tries what `./dev bundle` or `./dev deb` made, as a user without root, in a bare Debian that has
# no compiler and no sources. The bundle gets Debian 11; the package gets this machine's release.
set -euo pipefail

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
work=$top/build/check
root=$work/root
home="/home/a user"

die() {
    printf 'check: %s\n' "$*" >&2
    exit 1
}

# make_system SUITE; what debootstrap made is kept unchanged for the next time.
make_system() {
    mkdir -p "$work"
    if [[ ! -d $work/$1 ]]; then
        rm -rf --one-file-system "$work/partial"
        unshare --mount debootstrap --variant=minbase "$1" "$work/partial" >"$work/log" ||
            die "debootstrap failed: see $work/log"
        mv "$work/partial" "$work/$1"
    fi
    rm -rf --one-file-system "$root"
    cp -a "$work/$1" "$root"
    install -d -o 1000 -g 1000 "$root$home"
    cp "$top/packaging/check-as-user.sh" "$root"
}

# The mount of /proc ends with the command.
inside() {
    unshare --pid --fork --mount-proc="$root/proc" chroot "$@"
}

as_user() {
    inside --userspec=1000:1000 "$root" env -i -C "$home" HOME="$home" PATH=/usr/bin:/bin "$@"
}

# build_examples COMPILER; the rest comes from pkg-config and find_package().
build_examples() {
    local examples flags
    examples=$(pkg-config --variable=pkgdatadir algprof)/examples
    read -ra flags < <(pkg-config --cflags --libs algprof)
    "$1" -O2 -g -I"$examples/.." "$examples"/*.c "${flags[@]}" -lm -o "$root$home/tracker"
    CC=$1 cmake -S "$top/tests/e2e/programs/cmake_user" -B "$root$home/cmake" >"$work/log"
    cmake --build "$root$home/cmake" >>"$work/log"
}

check_bundle() {
    local place="it's unpacked: here (ü)" prefix
    prefix=$home/$place/$(basename "$1" .tar.gz)
    make_system bullseye
    cp "$1" "$root/bundle.tar.gz"
    as_user mkdir "$place"
    as_user tar -xf /bundle.tar.gz -C "$place"
    as_user sh -c '! command -v valgrind' || die "the system has a Valgrind of its own"
    (
        export XDG_CACHE_HOME=$root/var/cache
        eval "$("$root$prefix/bin/algprof" env)"
        # This compiler links with a glibc that is old enough.
        build_examples "$top/build/bundle/env/bin/x86_64-conda-linux-gnu-gcc"
    )
    as_user bash /check-as-user.sh "$prefix/bin/algprof"
}

check_deb() {
    make_system "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
    cp "$1" "$root/algprof.deb"
    inside "$root" env DEBIAN_FRONTEND=noninteractive \
        sh -c 'apt-get update && apt-get -y --no-install-recommends install /algprof.deb' \
        >"$work/log" 2>&1 || die "the package does not install: see $work/log"
    dpkg-deb --extract "$1" "$root/unpacked"
    PKG_CONFIG_PATH=$root/unpacked/usr/lib/x86_64-linux-gnu/pkgconfig \
        PKG_CONFIG_SYSROOT_DIR=$root/unpacked CMAKE_PREFIX_PATH=$root/unpacked/usr build_examples cc
    rm -r "$root/unpacked"
    as_user valgrind -q --tool=algprof --out-dir=without-variables ./tracker >/dev/null
    as_user bash /check-as-user.sh /usr/bin/algprof
}

[[ $# == 1 && -f $1 && ($1 == *.tar.gz || $1 == *.deb) ]] ||
    die "give one file: build/algprof-VERSION-x86_64.tar.gz or build/algprof_VERSION_amd64.deb"
((EUID == 0)) || die "run this as root, which debootstrap and chroot need"
for program in debootstrap cmake; do
    command -v $program >/dev/null || die "$program is missing: apt-get install $program"
done
case $1 in
*.deb) check_deb "$1" ;;
*) check_bundle "$1" ;;
esac
echo "check: $1 works"
