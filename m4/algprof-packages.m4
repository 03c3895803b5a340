# SPDX-License-Identifier: MIT
# Finds the libraries, and names all that are missing in one message.

AC_DEFUN([ALGPROF_PKG_CONFIG], [
m4_ifndef([PKG_PROG_PKG_CONFIG],
    [m4_fatal([pkg-config is missing (Debian: pkg-config, AlmaLinux: pkgconf-pkg-config)])])
AC_PATH_TOOL([PKG_CONFIG], [pkg-config])
AS_IF([test -z "$PKG_CONFIG"],
    [AC_MSG_ERROR([pkg-config is missing (Debian: pkg-config, AlmaLinux: pkgconf-pkg-config)])])
PKG_PROG_PKG_CONFIG
algprof_missing=
])

# ALGPROF_PACKAGE(VARIABLE, MODULE, DEBIAN, ALMALINUX, CONDA)
AC_DEFUN([ALGPROF_PACKAGE], [
PKG_CHECK_MODULES([$1], [$2], [], [algprof_missing="$algprof_missing
  $2 (Debian: $3, AlmaLinux: $4, conda: $5)"])
])

AC_DEFUN([ALGPROF_REPORT_MISSING], [
AS_IF([test -n "$algprof_missing"], [AC_MSG_ERROR([these packages are missing:$algprof_missing
Without root, install them under any prefix and add its lib/pkgconfig to PKG_CONFIG_PATH.])])
])

# The tool is static, so it can match function names only with a static PCRE2.
AC_DEFUN([ALGPROF_PCRE2_ARCHIVE], [
AC_ARG_WITH([hooks],
    [AS_HELP_STRING([--without-hooks], [leave PCRE2, and so --function, out of the tool])])
AC_MSG_CHECKING([for a static PCRE2])
PCRE2_ARCHIVE=`$PKG_CONFIG --variable=libdir libpcre2-8`/libpcre2-8.a
AS_IF([test "x$with_hooks" = xno || test ! -f "$PCRE2_ARCHIVE"], [PCRE2_ARCHIVE=])
AC_MSG_RESULT([${PCRE2_ARCHIVE:-no}])
AS_IF([test "x$with_hooks" = xyes && test -z "$PCRE2_ARCHIVE"],
    [AC_MSG_ERROR([libpcre2-8.a is missing (Debian: libpcre2-dev, AlmaLinux: pcre2-static)])])
AC_SUBST([PCRE2_ARCHIVE])
])
