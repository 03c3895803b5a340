/* SPDX-License-Identifier: MIT */
/* Which source files count as the user's own. */
#include "analysis/own/own_code.h"
#include "base/text.h"
#include "dumps/run/directory.h"
#include "tests/unit/sample.h"

#define JOB "/home/me/build/job"

/* The paths are pairs of an object and a file. The answer has a y or an n for each pair. */
static const char *answers(const char *directory, const char *const *paths)
{
    struct profile profile;
    profile_init(&profile, (struct profile_scope){0});
    for (; *paths != NULL; paths += 2)
        profile_add_function(&profile, names_add(&profile.names, paths[0]),
                             names_add(&profile.names, paths[1]), 0);
    struct own_code own;
    own_code_init(&own, &profile, directory);
    const char *text = "";
    for (uint32_t i = 0; i < profile.function_ids.count; i++) {
        uint32_t file = table_at(&profile.function_ids, i)->key.subject;
        text = sample_text("%s%c", text, own_code_has(&own, i, file) ? 'y' : 'n');
    }
    own_code_release(&own);
    profile_release(&profile);
    return text;
}

static void dots_and_slashes_are_resolved(void)
{
    static const char *const cases[][2] = {
        {"/a/./b//c/../d/", "/a/b/d"}, {"/../a", "/a"}, {"/a/..", "/"}, {"./a", "a"},
        {"../../a/../b", "../../b"},   {"a/..", "."},   {"", "."},      {"a/.../..b", "a/.../..b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *path = path_normalized(cases[i][0]);
        ASSERT_TEXT(path, cases[i][1]);
        free(path);
    }
}

static void packages_are_not_own_even_in_the_users_object(void)
{
    static const char *const files[] = {
        "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/cmath",
        "/usr/local/include/boost/any.hpp",
        "/opt/gaudi/include/Gaudi/Property.h",
        "/opt/vendor/src/static.c",
        "/cvmfs/sft.cern.ch/lcg/include/TH1.h",
        "/nix/store/abc-eigen/include/Core.h",
        "/gnu/store/abc-gsl/include/gsl.h",
        "/snap/x/1/include/x.h",
        "/home/me/spack/opt/spack/linux/hdf5/include/H5.h",
        "/home/me/miniforge3/envs/x/include/fmt/core.h",
        "/home/me/venv/lib/python3.11/site-packages/numpy/core/include/npy_math.h",
        "/home/me/.cargo/registry/src/index/rand-0.8.5/src/rng.rs",
        "/rustc/90b35a62/library/core/src/iter/mod.rs",
        "library/std/src/rt.rs",
        "/usr/lib/go-1.19/src/sort/sort.go",
        "runtime/malloc.go",
        "/home/me/go/pkg/mod/gonum.org/v1/gonum@v0.14.0/mat/dense.go",
        "/home/me/build/_deps/json-src/json.hpp",
        "/home/me/build/vcpkg_installed/x64-linux/include/zlib.h",
        "/home/me/.conan2/p/zlib/p/include/zlib.h",
        "/home/conda/feedstock_root/build_artifacts/gcc/work/x.c",
        "../../../libgfortran/io/write.c",
        "../sysdeps/x86_64/start.S",
        "/home/me/prefix/include/algprof.hpp",
        "/home/me/src/<built-in>",
        "???",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        ASSERT_TEXT(sample_text("%s %s", files[i],
                                answers(NULL, PATTERNS(JOB, "/home/me/src/a.c", JOB, files[i]))),
                    sample_text("%s yn", files[i]));
}

static void an_installed_object_may_name_any_build_directory(void)
{
    ASSERT_TEXT(answers(NULL, PATTERNS("/usr/lib/x86_64-linux-gnu/libc.so.6", "./malloc/malloc.c",
                                       "/lib64/libz.so.1", "/build/zlib-x/inflate.c",
                                       "/cvmfs/x/lib/libCore.so", "/home/builder/TObject.cxx",
                                       "/opt/gaudi/lib/libKernel.so", "/opt/src/Algorithm.cpp",
                                       "/opt/root/lib/libTree.so", "/build/root/TTree.cxx",
                                       "/home/me/lib/libalgprof.so.0", "/home/me/client/api.c")),
                "nnnnnn");
}

static void a_project_may_be_anywhere(void)
{
    ASSERT_TEXT(answers(NULL, PATTERNS(JOB, "./src/a.c", JOB, "../b.c", JOB, "/build/c.c",
                                       "/usr/src/app/job", "/usr/src/app/d.c", JOB, "runtime/e.c")),
                "yyyyy");
    ASSERT_TEXT(answers(NULL, PATTERNS("/opt/mine/lib/libA.so", "/opt/mine/src/a.cpp",
                                       "/opt/mine/lib/libA.so", "/opt/mine/include/a.h",
                                       "/opt/mine/lib/libA.so", "/opt/gaudi/include/b.h",
                                       "/opt/gaudi/lib/libKernel.so", "/opt/src/c.cpp")),
                "yynn");
    ASSERT_TEXT(answers(NULL, PATTERNS("/opt/mine/build/job", "./a.c", "/opt/x/lib/x.so", "./b.c")),
                "yn");
    ASSERT_TEXT(answers(NULL, PATTERNS("/usr/local/bin/job", "/usr/src/app/a.c")), "y");
}

static void this_machine_shows_environments_and_what_the_user_installed(void)
{
    sample_clear();
    sample_write("a.c", "");
    const char *source = sample_text("%s", sample_path("a.c"));
    const char *header = sample_text("%s", sample_path("env/include/b.h"));
    const char *const *paths = PATTERNS("/usr/lib/libmine.so", source, JOB, header);
    ASSERT_TEXT(answers(NULL, paths), "yy");
    REQUIRE(directory_make(sample_path("env/conda-meta")));
    ASSERT_TEXT(answers(NULL, paths), "yn");
    REQUIRE(directory_remove(sample_path("env")));
}

static void a_directory_has_whole_names_and_relative_files_that_exist(void)
{
    ASSERT_TEXT(answers("/a/b/", PATTERNS(JOB, "/a/b/c.c", JOB, "/a/bc/d.c", JOB, "/a/x/../b/e.c",
                                          JOB, "/a/b/../f.c", JOB, "/a/b/_deps/g.c")),
                "ynyny");
    sample_clear();
    sample_write("a.c", "");
    ASSERT_TEXT(answers(sample_text("%s", sample_path(".")),
                        PATTERNS(JOB, "./a.c", "/lib/libc.so.6", "./malloc/malloc.c")),
                "yn");
}

SUITE(TEST(dots_and_slashes_are_resolved), TEST(packages_are_not_own_even_in_the_users_object),
      TEST(an_installed_object_may_name_any_build_directory), TEST(a_project_may_be_anywhere),
      TEST(this_machine_shows_environments_and_what_the_user_installed),
      TEST(a_directory_has_whole_names_and_relative_files_that_exist));
