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
