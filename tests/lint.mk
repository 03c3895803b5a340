# SPDX-License-Identifier: MIT
# The checks of `./dev lint`. It is read after the Makefile, which knows the compiler's flags.

lint_files := $(shell cd $(abs_top_srcdir) && \
	git ls-files --cached --others --exclude-standard | xargs ls -d 2>/dev/null)
ifeq ($(lint_files),)
$(error lint needs a git checkout)
endif
lint_units := $(filter %.c %.cpp,$(lint_files))
lint_c := $(lint_units) $(filter %.h %.hpp,$(lint_files))
lint_python := $(filter %.py,$(lint_files))
lint_shell := dev .ci/run tests/with-product.in cli/commands/completion/bash/algprof \
	$(filter %.sh,$(lint_files))
lint_zsh := cli/commands/completion/zsh/_algprof
lint_man := $(filter docs/man/%,$(lint_files))
lint_cmake := $(filter %CMakeLists.txt,$(lint_files))
lint_sources := $(lint_cmake) $(lint_c) $(lint_python) $(lint_shell) $(lint_zsh) $(lint_man) \
	$(filter %.ac %.am %.m4 %.mk %.S %.js %.css %.sql,$(lint_files))
in_sources = cd $(abs_top_srcdir) &&

lint: lint-format lint-includes lint-shell lint-cmake lint-python lint-script lint-yaml lint-man \
	lint-spdx lint-dist $(lint_units:%=tidy/%)

lint-format:
	$(in_sources) clang-format --dry-run --Werror $(lint_c)

lint-includes:
	$(in_sources) /usr/bin/python3 tests/lint/includes.py $(lint_files)

lint-shell:
	$(in_sources) shellcheck $(lint_shell)
	$(in_sources) zsh -n $(lint_zsh)

lint-cmake:
	$(in_sources) cmake-lint --suppress-decorations --line-width 100 -- $(lint_cmake)

lint-python:
	$(in_sources) flake8 $(lint_python)
	$(in_sources) mypy --no-error-summary --cache-dir=$(abs_builddir)/mypy \
		$(filter client/% tests/e2e/run.py tests/e2e/harness/% tests/bench/% tests/lint/%,$(lint_python))

# Debian's eslint needs Debian's modules, which another Node.js on the PATH would not find.
lint-script:
	$(in_sources) NODE_PATH=/usr/share/nodejs eslint $(filter %.js,$(lint_files))
	$(in_sources) tsc --project cli/html

lint-yaml:
	$(in_sources) yamllint --strict -d '{extends: default, rules: {line-length: {max: 100}}}' \
		$(filter examples/%.yml,$(lint_files))

lint-man: $(man1_MANS)
	! for page in $^ $(addprefix $(abs_top_srcdir)/,$(filter-out %.in,$(lint_man))); do \
		groff -t -man -ww -z -Kutf8 -Tutf8 $$page; done 2>&1 | grep .

lint-spdx:
	$(in_sources) ! { \
		grep -L 'SPDX-License-Identifier: MIT' $(filter-out vgtool/%,$(lint_sources)); \
		grep -L 'SPDX-License-Identifier: GPL-2.0-or-later' \
			$(filter-out %.am,$(filter vgtool/%,$(lint_sources))) </dev/null | grep -v '^('; \
	} | sed 's/$$/: the SPDX line is missing or wrong/' | grep .

lint-dist: distdir
	! for file in $(filter-out .gitignore,$(lint_files)); do \
		test -e $(distdir)/$$file || echo "$$file: not in the tarball"; done | grep .
	rm -rf $(distdir)

# Outside the tool, one set of flags serves all: that of every target together.
target_flags := $(filter-out vgtool_% VGTOOL_%,$(filter %_CPPFLAGS,$(.VARIABLES)))
tidy_flags = $(AM_CPPFLAGS) $(foreach name,$(target_flags),$(subst $(AM_CPPFLAGS),,$($(name)))) \
	$(PCRE2_CFLAGS) $(INIH_CFLAGS) $(JANSSON_CFLAGS) $(CUNIT_CFLAGS) $(LIBXML2_CFLAGS:-I%=-isystem %) \
	$(GSTREAMER_CFLAGS:-I%=-isystem %) $(LIBPQ_CFLAGS:-I%=-isystem %) $(MPI_CFLAGS:-I%=-isystem %)
tidy/vgtool/%: tidy_flags = $(VGTOOL_CPPFLAGS)
tidy/tests/e2e/% tidy/tests/bench/%: tidy_flags = $(TEST_PROGRAM_FLAGS)
tidy/tests/e2e/programs/vgtool/instruction_sizes.c: tidy_flags = $(VGTOOL_CPPFLAGS)
tidy/tests/e2e/programs/vgtool/generated/embeds_python.cpp: tidy_flags = \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags python3))
TEST_PROGRAM_FLAGS = -D_GNU_SOURCE -I$(top_srcdir)/client/include $(VALGRIND_CLIENT_CFLAGS) \
	$(MPI_CFLAGS:-I%=-isystem %)
tidy_language = $(if $(filter %.cpp,$*),-std=c++17 -Wall -Wextra -Wshadow,-std=gnu11 $(WARNING_CFLAGS))
# By default the analyzer explores 225,000 states of each function, which takes many minutes.
tidy_budget = -Xclang -analyzer-config -Xclang max-nodes=30000

tidy/%:
	output=$$(clang-tidy --quiet $(abs_top_srcdir)/$* -- $(tidy_language) $(tidy_flags) \
		$(tidy_budget) 2>&1) || \
		{ printf '%s\n' "$$output" | grep -v ' generated\.$$'; false; }

# These need Gaudi's headers, which are beside its gaudirun.py. Some are too new for an older clang.
gaudi_units := $(filter client/gaudi/% tests/e2e/programs/gaudi/%,$(lint_units))
gaudi_flags := -std=c++20 -isystem $(dir $(shell command -v gaudirun.py))../include
gaudi_is_usable := $(shell command -v gaudirun.py >/dev/null && echo | \
	clang++ -fsyntax-only $(gaudi_flags) -include GaudiKernel/IAuditorSvc.h \
		-include GaudiKernel/Algorithm.h -x c++ - 2>/dev/null && echo yes)
ifeq ($(gaudi_is_usable),)
$(gaudi_units:%=tidy/%): tidy/%:
	echo "$*: skipped by clang-tidy, for want of a Gaudi on the PATH whose headers clang can read"
else
$(gaudi_units:%=tidy/%): tidy_flags = $(AM_CPPFLAGS) $(gaudi_flags)
endif
