/* SPDX-License-Identifier: MIT */
#include "analysis/own/packages.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

/* clang-format off */
static const char *const *const system_paths = PATTERNS(
    "/bin/*", "/sbin/*", "/lib/*", "/lib32/*", "/lib64/*", "/cvmfs/*", "/gnu/*", "/nix/*",
    "/snap/*", "/usr/bin/*", "/usr/sbin/*", "/usr/lib*", "/usr/share/*", "/usr/*-linux-*",
    "/usr/src/debug/*", "/usr/src/packages/*", "/usr/src/linux*", "/usr/src/googletest/*",
    "/usr/local/include/*", "/usr/local/share/*", "/usr/local/src/conda/*", "/builddir/build/*");

/* These are tried on the path with a slash before it. */
static const char *const *const package_paths = PATTERNS(
    /* Compilers, and their runtimes where those are linked into the job. */
    "*/usr/include/*", "*/include/c++/*", "*/lib*/gcc/*", "*/lib*/clang/*", "*/sysroot/*",
    "*/sysdeps/*", "*/glibc-[0-9]*", "*/libgcc/*", "*/libgfortran/*", "*/libgomp/*",
    "*/libquadmath/*", "*/libstdc++-v3/*",
    /* Spack, EasyBuild, conda and Python. */
    "*/opt/spack/*", "*/spack-stage*", "*/easybuild/*", "*/feedstock_root/*", "*/conda-bld/*",
    "*/.conda/*", "*/.pixi/*", "*/conda/envs/*", "*/anaconda[23]/*", "*/miniconda*/*",
    "*/miniforge*/*", "*/mambaforge/*", "*/micromamba/*", "*/.pyenv/*", "*/site-packages/*",
    "*/dist-packages/*", "*/pip-build-env-*",
    /* Rust, Go and Node. */
    "/rustc/*", "/rust/deps/*", "*/.rustup/*", "*/rustlib/*", "*cargo/registry/*", "*cargo/git/*",
    "*/library/std/src/*", "*/library/core/src/*", "*/library/alloc/src/*", "*/pkg/mod/*",
    "*@v[0-9]*.[0-9]*/*", "*/node_modules/*",
    /* C++. */
    "*/_deps/*", "*/vcpkg/*", "*/vcpkg_installed/*", "*/.conan/*", "*/.conan2/*");

/* With -trimpath, a file of Go's library is named by its package alone. */
static const char *const *const go_packages = PATTERNS(
    "bufio/*", "bytes/*", "cmp/*", "compress/*", "container/*", "context/*", "crypto/*",
    "encoding/*", "errors/*", "fmt/*", "hash/*", "internal/*", "io/*", "iter/*", "log/*", "maps/*",
    "math/*", "net/*", "os/*", "path/*", "reflect/*", "regexp/*", "runtime/*", "slices/*", "sort/*",
    "strconv/*", "strings/*", "sync/*", "syscall/*", "text/*", "time/*", "unicode/*", "vendor/*");
/* clang-format on */

/* What lies at the top of a conda environment, a package of Spack's, and Go's root. */
static const char *const marks[] = {"conda-meta", ".spack/spec.json", "src/runtime/proc.go"};

static bool is_below_mark(const char *path)
{
    bool is_marked = false;
    for (const char *end = strchr(path + 1, '/'); end != NULL; end = strchr(end + 1, '/')) {
        for (size_t i = 0; i < COUNT_OF(marks) && !is_marked; i++) {
            char *mark = text_format("%.*s/%s", (int)(end - path), path, marks[i]);
            is_marked = access(mark, F_OK) == 0;
            free(mark);
        }
    }
    return is_marked;
}

bool path_is_packaged(const char *path)
{
    if (path[0] == '/')
        return text_matches_any(path, system_paths) || text_matches_any(path, package_paths) ||
               is_below_mark(path);
    char *rooted = text_format("/%s", path);
    bool is_packaged =
        text_matches_any(rooted, package_paths) ||
        (text_matches_any(path, PATTERNS("*.go", "*.s")) && text_matches_any(path, go_packages));
    free(rooted);
    return is_packaged;
}

bool path_is_algprofs(const char *path)
{
    return text_matches_any(path_base(path),
                            PATTERNS("algprof.h", "algprof.hpp", "libalgprof*.so*",
                                     "libgstalgprof.so", "libAlgprofAuditor.so", "vgpreload_*")) ||
           text_matches_any(path, PATTERNS("*/algprof/requests.h", "*/valgrind/*.h"));
}

char *path_local_tree(const char *path)
{
    static const char *const parents[] = {"/opt/", "/usr/local/src/", "/usr/local/"};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        const char *rest = text_after(path, parents[i]);
        if (rest == NULL)
            continue;
        const char *end = strchr(rest, '/');
        return text_format("%.*s", (int)((end != NULL ? end : rest - 1) - path), path);
    }
    return NULL;
}
