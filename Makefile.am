# SPDX-License-Identifier: MIT
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include $(top_builddir)/config.h -I$(top_srcdir) -I$(top_srcdir)/client/include \
	$(VALGRIND_CLIENT_CFLAGS) $(INIH_CFLAGS) $(CUNIT_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNING_CFLAGS)

# Each directory's build.am adds to these.
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
# What only the command links does without libtool, which takes as long as the compiler.
noinst_LIBRARIES =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =

include nolibc/build.am
include intervals/build.am
include base/build.am
include client/build.am
include client/mpi/build.am
include vgtool/build.am
include dumps/build.am
include analysis/build.am
include history/build.am
include jobs/build.am
include sidecar/build.am
include cli/build.am
include cli/html/build.am
include cli/commands/completion/build.am
include examples/build.am
include examples/faults/build.am
include examples/parallel/build.am
include tests/build.am
include tests/unit/build.am
include docs/build.am
include packaging/build.am
