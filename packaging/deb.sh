#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# The steps of `./dev deb`. It works on a copy, since Debian's tools build among the sources.
set -euo pipefail
umask 022

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$top/build/deb
version=$(sed -n 's/^AC_INIT(.*\[\(.*\)\])$/\1/p' "$top/configure.ac")

rm -rf "$work"
mkdir -p "$work/algprof"
tar -C "$top" --exclude=./build --exclude='./build-*' --exclude=./.git -c . |
    tar -C "$work/algprof" -x
cd "$work/algprof"
cp -r packaging/debian .
cat >debian/changelog <<END
algprof ($version) unstable; urgency=medium

  * CHANGELOG.md lists the changes.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R)
END

echo "deb: building in $work" >&2
if ! dpkg-buildpackage --build=binary --no-sign >../build.log 2>&1; then
    tail -n 60 ../build.log >&2
    exit 1
fi
lintian --fail-on error ../*.changes
mv "../algprof_${version}_amd64.deb" "$top/build"
echo "deb: wrote $top/build/algprof_${version}_amd64.deb" >&2
