# SPDX-License-Identifier: MIT
# Lets algprof.pc and the CMake package find the rest from where they are, so a prefix can move.

AC_DEFUN([ALGPROF_RELATIVE_PATHS], [
# Prints the path from the first directory to the second. Either may be in terms of other variables.
algprof_relative() (
    test "x$prefix" != xNONE || prefix=$ac_default_prefix
    test "x$exec_prefix" != xNONE || exec_prefix=$prefix
    eval "from=\"$[]1\" to=\"$[]2\""
    eval "realpath --canonicalize-missing --no-symlinks --relative-to=\"$from/\" \"$to/\""
)
AC_SUBST([INCLUDEDIR_FROM_LIBDIR], [`algprof_relative "$libdir" "$includedir"`])
# pkg-config leaves out the compiler's own directories only if they are spelt plainly.
AS_CASE([${prefix%/}],
    [NONE], [PC_PREFIX=$ac_default_prefix],
    [/usr|/usr/local], [PC_PREFIX=$prefix],
    [PC_PREFIX='${pcfiledir}'/`algprof_relative "$libdir/pkgconfig" "$prefix"`])
AC_SUBST([PC_PREFIX])
])
