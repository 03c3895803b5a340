/* SPDX-License-Identifier: MIT */
/* Reads a file of its own in pieces of 64 bytes, as many as its argument says. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char piece[64];
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    long pieces = 10000; /* few enough to stay in the cache, so the calls are at their quickest */
    int fd = open("data", O_RDWR | O_CREAT, 0600);

    if (fd < 0 || ftruncate(fd, pieces * (long)sizeof piece) != 0)
        return 1;
    for (long i = 0; i < count; i++) {
        if ((i % pieces == 0 && lseek(fd, 0, SEEK_SET) != 0) ||
            read(fd, piece, sizeof piece) != sizeof piece)
            return 1;
    }
    return 0;
}
