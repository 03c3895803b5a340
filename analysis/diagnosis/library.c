/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/library.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/names/short_name.h"
#include "base/text.h"

static const char *const *const runtime_objects = PATTERNS(
    "libc[.-]*", "libm[.-]*", "libmvec[.-]*", "libpthread[.-]*", "libdl[.-]*", "librt[.-]*", "ld-*",
    "libstdc++.*", "libc++*", "libgcc_s*", "libunwind*", "libatomic.*", "libgfortran.*",
    "libgomp.*", "libomp.*", "libtcmalloc*", "libjemalloc*", "libmimalloc*", "libmpi*", "libopen-*",
    "libpmix*", "mca_*", "libalgprof*", "vgpreload_*", "libglib-*");

/*
 * Patterns for names without their arguments and leading underscores. Those that are `anywhere`
 * cannot be a job's own, and may be linked into it.
 */
static const struct {
    enum hypothesis hypothesis;
    const char *const *anywhere;
    const char *const *in_runtime;
} services[SERVICE_COUNT] = {
    [SERVICE_ALLOCATION] = {ALLOCATION,
                            PATTERNS("malloc", "calloc", "realloc", "free", "cfree", "memalign",
                                     "posix_memalign", "aligned_alloc", "operator new*",
                                     "operator delete*", "int_malloc", "int_free", "int_realloc",
                                     "malloc_consolidate", "libc_*alloc", "libc_free"),
                            PATTERNS("*alloc", "*alloc0", "*free", "*strdup", "g_slice_*",
                                     "*::allocate", "*::deallocate", "*::_M_*allocate",
                                     "*::_M_create_node", "*::_M_drop_node", "*::_M_realloc_*",
                                     "std::default_delete*")},
    [SERVICE_LOCKING] = {LOCKING,
                         PATTERNS("pthread_mutex_*lock*", "pthread_rwlock_*lock",
                                  "pthread_spin_*lock", "pthread_cond_*", "pthread_barrier_wait",
                                  "pthread_join", "sem_wait", "sem_post", "mtx_*lock"),
                         PATTERNS("*pthread_mutex_*lock*", "lll_lock*", "std::mutex::*",
                                  "std::condition_variable::*", "std::thread::join",
                                  "GOMP_barrier*", "GOMP_critical_*", "omp_*set_*lock",
                                  "g_*mutex_*lock", "g_rw_lock_*", "g_cond_*", "sem_*wait*", "wait",
                                  "wait[34]", "waitp*id", "flock", "syscall")},
    [SERVICE_FORMATTING] = {STRING_FORMATTING,
                            PATTERNS("printf", "[fs]printf", "snprintf", "v[fs]printf", "vsnprintf",
                                     "vfprintf_internal", "printf_fp*", "fmt::*"),
                            PATTERNS("*printf*", "*scanf*", "strto[dfl]*", "strtoul*", "ato[fil]",
                                     "strftime*", "std::*to_string", "std::*stream*",
                                     "std::*stringbuf*", "std::num_[pg][ue]t*", "std::*format*",
                                     "std::operator<<", "std::operator>>", "std::ios_base*",
                                     "std::basic_ios*", "std::locale*", "gfortran_st_*",
                                     "gfortran_transfer_*")},
    [SERVICE_EXCEPTIONS] = {EXCEPTIONS,
                            PATTERNS("cxa_*throw", "cxa_*_exception", "cxa_*_catch", "Unwind_*",
                                     "gxx_personality_*"),
                            PATTERNS("std::__throw_*", "std::*_exception", "std::*_error::*")},
    [SERVICE_MESSAGES] = {MESSAGE_WAIT, PATTERNS("MPI_[A-Z][a-z]*", "PMPI_*"),
                          PATTERNS("mpi_*", "pmpi_*", "ompi_*_f")},
    [SERVICE_IO] = {IO_WAIT, PATTERNS("libc_read", "libc_write"),
                    PATTERNS("read", "write", "pread*", "pwrite*", "readv", "writev", "fread*",
                             "fwrite*", "*getc*", "*putc*", "fgets*", "fputs*", "getline", "fflush",
                             "fsync", "fdatasync")},
    [SERVICE_SLEEPING] = {SLEEPING, PATTERNS("nanosleep", "clock_nanosleep", "usleep"),
                          PATTERNS("*sleep", "pause", "sigsuspend", "sig*wait*")},
    [SERVICE_POLLING] = {IO_WAIT, PATTERNS("libc_select"),
                         PATTERNS("select", "pselect", "poll", "ppoll")},
    [SERVICE_CLOCK] = {CPU_BOUND, PATTERNS("clock_gettime", "gettimeofday"),
                       PATTERNS("time", "clock_getres", "*getcpu", "*gettimeofday*",
                                "time_syscall")},
};

/* Templates are compiled into the job. Those that call the job's own code have it inlined. */
static bool is_standard_template(const char *bare, const char *name)
{
    return text_matches_any(bare, PATTERNS("std::*", "gnu_cxx::*", "gthread_*")) &&
           !text_matches_any(bare, PATTERNS("*::_M_run", "*::_M_invoke")) &&
           strstr(name, "{lambda") == NULL;
}

struct library_role library_role_of(struct function function)
{
    char *bare = bare_name(function.name);
    bool is_runtime = text_matches_any(path_base(function.object), runtime_objects) ||
                      is_standard_template(bare, function.name);
    struct library_role role = {is_runtime, SERVICE_NONE};
    for (enum service i = 0; i < SERVICE_COUNT && role.service == SERVICE_NONE; i++) {
        if (text_matches_any(bare, services[i].anywhere) ||
            (is_runtime && text_matches_any(bare, services[i].in_runtime)))
            role = (struct library_role){true, i};
    }
    free(bare);
    return role;
}

enum hypothesis hypothesis_of_service(enum service service)
{
    return services[service].hypothesis;
}
