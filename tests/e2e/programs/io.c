/* SPDX-License-Identifier: MIT */
/* System calls whose counts test_io.py knows. The first argument names a scenario. */
#include <algprof.h>
#include <algprof/requests.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(call) check((long)(call), #call)

static char buffer[2 << 20];
static char **arguments;

static int check(long result, const char *call)
{
    if (result < 0) {
        perror(call);
        exit(1);
    }
    return (int)result;
}

static long number(int index)
{
    return strtol(arguments[index], NULL, 10);
}

/* A file of zeros, for which there is one open and no other counted call. */
static int make(const char *path, off_t size)
{
    int fd = CHECK(open(path, O_RDWR | O_CREAT, 0600));
    CHECK(ftruncate(fd, size));
    return fd;
}

static void read_pieces(int fd, long count, size_t size)
{
    while (count-- > 0)
        CHECK(read(fd, buffer, size));
}

static void write_pieces(int fd, long count, size_t size)
{
    while (count-- > 0)
        CHECK(write(fd, buffer, size));
}

static void patterns(void)
{
    static const size_t sizes[] = {100,   101,    1024,   1025,    10240,
                                   10241, 102400, 102401, 1 << 20, (1 << 20) + 1};
    int fd = make("steady", 1 << 20);
    read_pieces(fd, 10, 4096);
    fd = make("strided", 1 << 20);
    for (off_t i = 0; i < 10; i++)
        CHECK(pread(fd, buffer, 10, 110 * i));
    fd = make("backwards", 1 << 20);
    for (off_t i = 4; i >= 0; i--) {
        CHECK(lseek(fd, 10 * i, SEEK_SET));
        read_pieces(fd, 1, 10);
    }
    fd = make("mixed", 1 << 20);
    for (size_t size = 1; size <= 5; size++) {
        write_pieces(fd, (long)size, size);
        read_pieces(fd, 1, size);
    }
    fd = make("bins", 0);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        write_pieces(fd, 1, sizes[i]);
}

static void transfers(void)
{
    struct iovec halves[] = {{buffer, 3}, {buffer, 7}};
    int fd = make("vectored", 0);
    CHECK(writev(fd, halves, 2));
    CHECK(pwrite(fd, buffer, 10, 10));
    CHECK(pwritev(fd, halves, 2, 20));
    CHECK(readv(fd, halves, 2));
    CHECK(preadv(fd, halves, 2, 20));
    CHECK(syscall(SYS_pread64, fd, buffer, 100, 30));

    fd = make("shared", 100);
    int copies[] = {fd, dup(fd), dup2(fd, 50), dup3(fd, 51, 0), fcntl(fd, F_DUPFD, 60)};
    for (size_t i = 0; i < 5; i++) {
        read_pieces(copies[i], 1, 10);
        close(copies[i]);
    }

    close(make("log", 1000));
    fd = CHECK(open("log", O_WRONLY | O_APPEND));
    write_pieces(fd, 2, 10);
    CHECK(pwrite(fd, buffer, 10, 0));
    if (read(fd, buffer, 1) >= 0)
        exit(1);

    off_t offset = 500;
    int from = make("source", 1000);
    int to = make("copy", 0);
    CHECK(sendfile(to, from, NULL, 100));
    CHECK(copy_file_range(from, NULL, to, NULL, 100, 0));
    CHECK(sendfile(to, from, &offset, 50));

    int ends[2];
    CHECK(pipe(ends));
    write_pieces(ends[1], 3, 5);
    read_pieces(ends[0], 1, 15);
}

static void metadata(void)
{
    struct stat status;
    CHECK(mkdir("sub", 0700));
    int directory = CHECK(open("sub", O_RDONLY));
    int fd = CHECK(openat(directory, "file", O_RDWR | O_CREAT, 0600));
    write_pieces(fd, 1, 8192);
    CHECK(fsync(fd) | fdatasync(fd) | fstat(fd, &status) | fstatat(directory, "file", &status, 0));
    void *mapping = mmap(NULL, 8192, PROT_READ, MAP_SHARED, fd, 0);
    CHECK(msync(mapping, 8192, MS_SYNC));
    CHECK(chdir("sub") | symlink("file", "link") | stat("../sub/./file", &status));
    close(CHECK(open("link", O_RDONLY)));
    CHECK(lstat("link", &status));
    if (open("absent", O_RDONLY) >= 0 || stat("../sub/absent", &status) == 0 ||
        fstatat(directory, "absent", &status, 0) == 0 || openat(999, "nowhere", O_RDONLY) >= 0)
        exit(1);

    fd = make("draft", 0);
    write_pieces(fd, 1, 10);
    CHECK(rename("draft", "final"));
    write_pieces(fd, 2, 10);
    fd = make("unlinked", 0);
    CHECK(unlink("unlinked"));
    write_pieces(fd, 1, 10);
}

/* Closing any ordinary descriptor of a file would drop the process's locks on it. */
static void locks(void)
{
    struct stat status;
    struct flock lock = {.l_type = F_WRLCK};
    int fd = make("locked", 10);
    CHECK(fcntl(fd, F_SETLK, &lock) | stat("locked", &status));
    if (fork() == 0)
        _exit(fcntl(fd, F_SETLK, &lock) == 0);
    int result = 0;
    wait(&result);
    exit(result != 0);
}

static void newer(void)
{
    const unsigned long long how[3] = {O_RDONLY};
    close(make("modern", 100));
    int fd = (int)syscall(SYS_openat2, AT_FDCWD, "modern", how, sizeof how);
    if (fd < 0)
        exit(errno == ENOSYS ? 77 : 1);
    read_pieces(fd, 2, 10);
    CHECK(syscall(SYS_close_range, fd, fd, 0));
    int ends[2];
    CHECK(pipe(ends));
    write_pieces(ends[1], 1, 5);
    read_pieces(ends[0], 1, 5);
}

static void forking(void)
{
    int fd = make("family", 1000);
    read_pieces(fd, 3, 10);
    if (fork() == 0) {
        read_pieces(fd, 2, 10);
        write_pieces(make("child", 0), 4, 25);
        _exit(0);
    }
    wait(NULL);
    read_pieces(fd, 1, 10);
}

static void buffered(void)
{
    FILE *file = fopen("text", "w+");
    for (int i = 0; i < 5000; i++)
        fprintf(file, "line %d\n", i);
    rewind(file);
    while (fgets(buffer, 100, file) != NULL)
        continue;
    CHECK(fclose(file));
    transfers();
}

/* Arguments: the number of events, the reads in each, and the event in which it is killed. */
static void events(void)
{
    int input = make("input", 1 << 20);
    int output = make("output", 0);
    read_pieces(input, 1, 8);
    algprof_before("Reader", "initialize");
    read_pieces(make("geometry", 1000), 7, 50);
    algprof_after("Reader", "initialize");
    for (long event = 1; event <= number(2); event++) {
        algprof_incident("BeginEvent");
        algprof_before("Sequence", "execute");
        algprof_before("Reader", "execute");
        read_pieces(input, number(3), 100);
        if (event == number(4)) {
            /* Valgrind would see a signal that the job sent to itself. */
            printf("%d\n", getpid());
            fflush(stdout);
            pause();
        }
        algprof_after("Reader", "execute");
        algprof_before("Writer", "execute");
        write_pieces(output, 1, 2000);
        algprof_after("Writer", "execute");
        algprof_after("Sequence", "execute");
        algprof_incident("EndEvent");
    }
}

static void *read_in_thread(void *name)
{
    algprof_before(name, "execute");
    read_pieces(make(name, 100000), 100 * (long)strlen(name), 10);
    algprof_after(name, "execute");
    return NULL;
}

static void threads(void)
{
    static char names[][4] = {"A", "BB", "CCC"};
    pthread_t handles[3];
    for (size_t i = 0; i < 3; i++)
        pthread_create(&handles[i], NULL, read_in_thread, names[i]);
    for (size_t i = 0; i < 3; i++)
        pthread_join(handles[i], NULL);
}

/* Each is looked for in vain, and every hundredth is then made: to make all would be slow. */
static void many(void)
{
    for (long i = 0; i < number(2); i++) {
        char name[32];
        snprintf(name, sizeof name, "file%ld", i);
        int fd = open(name, O_WRONLY | (i % 100 == 0 ? O_CREAT : 0), 0600);
        if (fd >= 0) {
            write_pieces(fd, 1, 3);
            close(fd);
        }
    }
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(buffer, 100, status) != NULL) {
        if (strncmp(buffer, "VmHWM:", 6) == 0)
            fputs(buffer + 6, stdout);
    }
}

static void named(void)
{
    for (char **name = arguments + 2; *name != NULL; name++)
        write_pieces(make(*name, 0), 1, 5);
}

static void zeroed(void)
{
    int fd = make("data", 1000);
    read_pieces(fd, 5, 10);
    ALGPROF_ZERO;
    read_pieces(fd, 2, 10);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"patterns", patterns}, {"transfers", transfers}, {"metadata", metadata},
                     {"locks", locks},       {"newer", newer},         {"forking", forking},
                     {"buffered", buffered}, {"events", events},       {"threads", threads},
                     {"many", many},         {"named", named},         {"zeroed", zeroed}};
    arguments = argv;
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
