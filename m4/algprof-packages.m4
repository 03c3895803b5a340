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
algprof_left_out=
])

# ALGPROF_PACKAGE(VARIABLE, MODULE, DEBIAN, ALMALINUX, CONDA); the last two may be empty.
AC_DEFUN([ALGPROF_PACKAGE], [
PKG_CHECK_MODULES([$1], [$2], [], [algprof_missing="$algprof_missing
  $2 (Debian: $3[]m4_ifval([$4], [, AlmaLinux: $4])[]m4_ifval([$5], [, conda: $5]))"])
])

AC_DEFUN([ALGPROF_REPORT_MISSING], [
AS_IF([test -n "$algprof_missing"], [AC_MSG_ERROR([these packages are missing:$algprof_missing
Without root, install them under any prefix and add its lib/pkgconfig to PKG_CONFIG_PATH.])])
])

# ALGPROF_OPTIONAL(VARIABLE, OPTION, MODULE, FEATURE, DEBIAN, ALMALINUX)
# Sets HAVE_VARIABLE for make and for C, unless the module is missing or --without-OPTION is given.
AC_DEFUN([ALGPROF_OPTIONAL], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [leave out $4])])
algprof_found=no
AS_IF([test "x$with_$2" != xno], [PKG_CHECK_MODULES([$1], [$3], [algprof_found=yes], [
    AS_IF([test "x$with_$2" = xyes], [AC_MSG_ERROR([$3 is missing (Debian: $5, AlmaLinux: $6)])])
    algprof_left_out="$algprof_left_out
  $4 needs $3 (Debian: $5, AlmaLinux: $6)"])])
AS_IF([test $algprof_found = yes], [AC_DEFINE([HAVE_$1], [1], [Define to build $4.])])
AM_CONDITIONAL([HAVE_$1], [test $algprof_found = yes])
])

AC_DEFUN([ALGPROF_REPORT_LEFT_OUT], [
AS_IF([test -n "$algprof_left_out"], [AC_MSG_NOTICE([these parts are left out:$algprof_left_out])])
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
    [AC_MSG_ERROR([libpcre2-8.a is missing (Debian: libpcre2-dev, conda: pcre2-static)])])
AC_SUBST([PCRE2_ARCHIVE])
])
