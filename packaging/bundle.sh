#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# The steps of `./dev bundle`. conda-forge supplies the compiler, an old glibc, Valgrind and the
# libraries, except inih, which it does not have.
set -euo pipefail
umask 022

glibc=2.28
# These builds of SQLite exclude ICU, and so libxml2 comes without it too. It would add 40 MB.
conda_packages=(gcc_impl_linux-64 "sysroot_linux-64=$glibc" valgrind=3.27 pcre2-static jansson
    libxml2-devel zlib 'libsqlite[build_number=">=100"]')

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
work=$top/build/bundle
conda=$work/env
binutils=$conda/bin/x86_64-conda-linux-gnu
name=algprof-$(sed -n 's/^AC_INIT(.*\[\(.*\)\])$/\1/p' "$top/configure.ac")-x86_64
root=$work/stage/$name
tools=$root/libexec/algprof
# The command's libraries. `algprof env` puts lib/ on the job's search path, but never this.
libraries=$root/lib/algprof
licenses=$root/share/doc/algprof/licenses

say() {
    printf 'bundle: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

install_conda_packages() {
    [[ -f $conda/specs && $(<"$conda/specs") == "${conda_packages[*]}" ]] && return
    command -v micromamba >/dev/null ||
        die "micromamba is missing. Put it on the PATH: it fetches the compiler and Valgrind" \
            "from conda-forge, and needs no root"
    say "installing ${conda_packages[*]} in $conda"
    rm -rf "$conda" "$work/objects"
    CONDA_OVERRIDE_GLIBC=$glibc CONDA_PKGS_DIRS=$work/packages micromamba create --quiet --yes \
        --prefix "$conda" --override-channels --channel conda-forge "${conda_packages[@]}"
    # It came for libxml2. With it libalgprof would need libiconv, in place of glibc's functions.
    rm "$conda/include/iconv.h"
    echo "${conda_packages[*]}" >"$conda/specs"
}

# The files are copied so that the compiler sees nothing else of the system's directories.
take_inih() {
    local archive
    archive=$(pkg-config --variable=libdir inih)/libinih.a || true
    [[ -f $archive ]] || die "inih's static library is missing (Debian: libinih-dev)"
    install -C -D -m 644 -t "$work/inih" "$archive" "$(pkg-config --variable=includedir inih)/ini.h"
}

# libalgprof is loaded into the job, so PCRE2 and inih are linked into it, where they are hidden.
build() {
    [[ -x $top/configure && ! $top/configure.ac -nt $top/configure ]] || autoreconf --install "$top"
    mkdir -p "$work/objects"
    cd "$work/objects"
    [[ Makefile -nt $top/packaging/bundle.sh ]] ||
        "$top/configure" --quiet --prefix="/$name" --disable-static --with-hooks \
            --without-curl --without-gstreamer --without-libpq --without-mpi \
            CC="$binutils-gcc" CFLAGS=-O2 CPPFLAGS= \
            LDFLAGS="-Wl,-z,defs -Wl,-rpath,$conda/lib" \
            PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR="$conda/lib/pkgconfig" \
            INIH_CFLAGS="-I$work/inih" INIH_LIBS="-L$work/inih -linih" \
            PCRE2_LIBS="-L$conda/lib -l:libpcre2-8.a"
    say "building in $work/objects"
    make --silent -j"$(nproc)" AR_FLAGS=cr ARFLAGS=cr >make.log
    rm -rf "$work/stage"
    make --silent install DESTDIR="$work/stage" >>make.log 2>&1 || die "see $PWD/make.log"
    rm "$root"/lib/*.la
}

# Copies the licences and the recipe, which names the sources, of the package that has this file.
add_license_of() {
    local record unpacked directory
    record=$(grep -lF "\"$1\"" "$conda"/conda-meta/*.json) || die "no package has $1"
    unpacked=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' "$record")
    directory=$licenses/$(basename "$record" .json)
    mkdir -p "$directory"
    cp -r "$unpacked/info/recipe" "$directory"
    [[ $1 == lib/libsqlite3* ]] || cp -r "$unpacked"/info/licenses/* "$directory" # public domain
}

add_valgrind() {
    find "$tools" -type l -lname '/*' -delete
    cp -r "$conda"/libexec/valgrind/* "$tools"
    install -D -t "$tools/bin" "$conda"/bin/{valgrind,vgdb}
    install -D -m 644 -t "$root/include/valgrind" "$conda"/include/valgrind/{valgrind,callgrind}.h
    # Valgrind needs the symbols of the libraries that it preloads, so those are left whole.
    "$binutils-strip" --strip-debug "$tools"/*-amd64-linux "$tools"/bin/*
    add_license_of bin/valgrind
}

add_libraries() {
    local library
    for library in $(env -u LD_LIBRARY_PATH ldd "$root/bin/algprof" |
        awk -v lib="$conda/lib/" 'index($3, lib) == 1 { print $1 }'); do
        install -D -t "$libraries" "$conda/lib/$library"
        add_license_of "lib/$library"
    done
}

add_other_licenses() {
    add_license_of lib/libpcre2-8.a
    cp "$conda"/share/doc/pcre2/LICENCE* "$licenses"/pcre2-static-*/
    install -D -m 644 -t "$licenses/inih" /usr/share/doc/libinih-dev/copyright
    cp -r "$top"/{LICENSE,LICENSES} "$licenses/.."
    cp "$top/packaging/bundle-licenses.txt" "$licenses/README"
}

# Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH, where a framework has its own versions.
remove_build_paths() {
    local file
    patchelf --force-rpath --set-rpath "\$ORIGIN/../lib/algprof" "$root/bin/algprof"
    for file in "$root/lib/libalgprof.so" "$tools"/bin/*; do
        patchelf --remove-rpath "$file"
    done
    sed -i -e '/^Libs.private:/d' -e "s| *-I$conda/include||" \
        "$root/lib/pkgconfig/algprof.pc" "$root/lib/cmake/algprof/algprofConfig.cmake"
}

check_requirements() {
    local file needed newest
    while IFS= read -r file; do
        "$binutils-objdump" -p "$file" >"$work/headers" 2>/dev/null || continue
        while read -r needed; do
            [[ $needed =~ ^(ld-linux-x86-64|lib(c|m|dl|pthread|rt))\.so ]] ||
                [[ -f $libraries/$needed &&
                    ($file == "$root"/bin/* || $file == "$libraries"/*) ]] ||
                die "$file needs $needed, which is not part of glibc"
        done < <(awk '$1 == "NEEDED" { print $2 }' "$work/headers")
        newest=$( (echo $glibc && sed -n 's/.* GLIBC_//p' "$work/headers") | sort -V | tail -n 1)
        [[ $newest == "$glibc" ]] || die "$file needs glibc $newest"
    done < <(find "$root" -type f)
}

install_conda_packages
take_inih
build
add_valgrind
add_libraries
add_other_licenses
remove_build_paths
check_requirements
tar -C "$work/stage" --sort=name --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w \
    -czf "$work/$name.tar.gz" "$name"
mv "$work/$name.tar.gz" "$top/build"
say "wrote $top/build/$name.tar.gz"
