# SPDX-License-Identifier: MIT
# Finds the launcher and the tool directory that belong to the SDK which pkg-config found.

AC_DEFUN([ALGPROF_VALGRIND_SDK], [
VALGRIND_VERSION=`$PKG_CONFIG --modversion valgrind`
VALGRIND_PLATFORM=`$PKG_CONFIG --variable=platform valgrind`
VALGRIND_LOAD_ADDRESS=`$PKG_CONFIG --variable=valt_load_address valgrind`
valgrind_prefix=`$PKG_CONFIG --variable=prefix valgrind`
valgrind_includedir=`$PKG_CONFIG --variable=includedir valgrind`
AS_IF([test "x$VALGRIND_PLATFORM" != xamd64-linux],
    [AC_MSG_ERROR([algprof runs on amd64-linux, but this Valgrind is for $VALGRIND_PLATFORM])])
AS_IF([test ! -f "$valgrind_includedir/pub_tool_tooliface.h"],
    [AC_MSG_ERROR([Valgrind's headers for tools are not in $valgrind_includedir
(Debian's and conda-forge's valgrind have them)])])

# Programs include <valgrind/valgrind.h>, but valgrind.pc names the directory below.
valgrind_include_parent=`dirname "$valgrind_includedir"`
AS_IF([test "x$valgrind_include_parent" != x/usr/include],
    [VALGRIND_CLIENT_CFLAGS="-I$valgrind_include_parent"])

# Debian's `valgrind` is a script that changes the job's environment; valgrind.bin does not.
AC_ARG_VAR([VALGRIND_LAUNCHER], [the valgrind program that belongs to the SDK])
AC_PATH_PROGS([VALGRIND_LAUNCHER], [valgrind.bin valgrind], [], [$valgrind_prefix/bin])
AS_IF([test -z "$VALGRIND_LAUNCHER"],
    [AC_MSG_ERROR([there is no valgrind in $valgrind_prefix/bin: install the package valgrind,
or set VALGRIND_LAUNCHER])])

AC_MSG_CHECKING([for Valgrind's tool directory])
VALGRIND_TOOL_DIR=`(unset VALGRIND_LIB; "$VALGRIND_LAUNCHER" -d --tool=none --version 2>&1) |
    sed -n "s|.* launching \(.*\)/none-$VALGRIND_PLATFORM\$|\1|p"`
AC_MSG_RESULT([$VALGRIND_TOOL_DIR])
AS_IF([test ! -d "$VALGRIND_TOOL_DIR"],
    [AC_MSG_ERROR([$VALGRIND_LAUNCHER does not run, or does not say where its tools are])])

AC_ARG_ENABLE([system-tool],
    [AS_HELP_STRING([--enable-system-tool],
        [also link the tool into Valgrind's own directory, so that it needs no VALGRIND_LIB
         (default: if the prefix is /usr, /usr/local or Valgrind's)])],
    [], [AS_CASE([${prefix%/}], [NONE|/usr|/usr/local|"$valgrind_prefix"],
        [enable_system_tool=yes], [enable_system_tool=no])])
AM_CONDITIONAL([SYSTEM_TOOL], [test "x$enable_system_tool" = xyes])

AC_SUBST([VALGRIND_VERSION])
AC_SUBST([VALGRIND_PLATFORM])
AC_SUBST([VALGRIND_LOAD_ADDRESS])
AC_SUBST([VALGRIND_CLIENT_CFLAGS])
AC_SUBST([VALGRIND_TOOL_DIR])
AC_DEFINE_UNQUOTED([VALGRIND_LAUNCHER], ["$VALGRIND_LAUNCHER"], [The SDK's own launcher.])
AC_DEFINE_UNQUOTED([VALGRIND_PLATFORM], ["$VALGRIND_PLATFORM"], [The end of a tool's file name.])
AC_DEFINE_UNQUOTED([VALGRIND_SDK_VERSION], ["$VALGRIND_VERSION"], [The core that the tool holds.])
])
