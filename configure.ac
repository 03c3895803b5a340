# SPDX-License-Identifier: MIT
AC_PREREQ([2.69])
AC_INIT([algprof], [0.1.0])
AC_CONFIG_SRCDIR([intervals/controller.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.13 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_LN_S
AM_PROG_AR
LT_INIT

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat the compiler's warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla"
AS_IF([test "x$enable_werror" = xyes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

ALGPROF_PKG_CONFIG
ALGPROF_PACKAGE([VALGRIND], [valgrind >= 3.19], [valgrind], [], [valgrind])
ALGPROF_PACKAGE([PCRE2], [libpcre2-8], [libpcre2-dev], [pcre2-devel], [pcre2])
ALGPROF_PACKAGE([INIH], [inih], [libinih-dev], [inih-devel])
ALGPROF_PACKAGE([JANSSON], [jansson], [libjansson-dev], [jansson-devel], [jansson])
ALGPROF_PACKAGE([LIBXML2], [libxml-2.0], [libxml2-dev], [libxml2-devel], [libxml2-devel])
ALGPROF_PACKAGE([ZLIB], [zlib], [zlib1g-dev], [zlib-devel], [zlib])
ALGPROF_PACKAGE([SQLITE], [sqlite3 >= 3.14], [libsqlite3-dev], [sqlite-devel], [libsqlite])
ALGPROF_REPORT_MISSING

PKG_CHECK_MODULES([CUNIT], [cunit], [have_cunit=yes], [have_cunit=no])
AM_CONDITIONAL([HAVE_CUNIT], [test "x$have_cunit" = xyes])

ALGPROF_OPTIONAL([GSTREAMER], [gstreamer], [gstreamer-1.0 >= 1.18], [the GStreamer tracer],
    [libgstreamer1.0-dev], [gstreamer1-devel])
ALGPROF_OPTIONAL([MPI], [mpi], [ompi-c >= 3], [the timing of MPI calls],
    [libopenmpi-dev], [openmpi-devel])
ALGPROF_OPTIONAL([LIBPQ], [libpq], [libpq], [PostgreSQL as the performance database],
    [libpq-dev], [libpq-devel])
ALGPROF_OPTIONAL([CURL], [curl], [libcurl >= 7.56], [alerts by mail and webhook],
    [libcurl4-openssl-dev], [libcurl-devel])

ALGPROF_VALGRIND_SDK
ALGPROF_PCRE2_ARCHIVE
ALGPROF_RELATIVE_PATHS

AC_CONFIG_FILES([Makefile client/algprof.pc packaging/algprofConfig.cmake
    packaging/algprofConfigVersion.cmake])
AC_OUTPUT

AC_MSG_NOTICE([Valgrind $VALGRIND_VERSION: $VALGRIND_LAUNCHER, with its tools in $VALGRIND_TOOL_DIR])
AS_IF([test -z "$PCRE2_ARCHIVE"],
    [AC_MSG_NOTICE([--function and the hooks section need libpcre2-8.a (conda: pcre2-static)])])
ALGPROF_REPORT_LEFT_OUT
AS_IF([test "x$have_cunit" = xno],
    [AC_MSG_NOTICE([the unit tests need CUnit (Debian: libcunit1-dev, AlmaLinux: CUnit-devel)])])
