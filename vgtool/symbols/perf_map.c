/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/symbols/perf_map.h"

#include "vgtool/base/arch.h"
#include "vgtool/base/text.h"
#include "vgtool/journal/journal.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#define LONGEST_LINE 4096 /* the rest of a name is dropped */
#define READ_AT_ONCE (64 * 1024)
#define MOST_DIGITS 16
#define O_NOFOLLOW 0400000

static HChar path[sizeof "/tmp/perf-2147483647.map"];
static Bool is_there;
static const HChar *why_refused;
static UWord inode;
static Long size_read;
static Text line;

static const HChar *why_refuse(const struct vki_stat *status)
{
    if (!VKI_S_ISREG(status->st_mode))
        return "it is not a regular file";
    /* Anyone may write to /tmp. */
    if (status->st_uid != (UInt)VG_(geteuid)() && status->st_uid != 0)
        return "another user owns it";
    return NULL;
}

/* Returns the file's size, or 0. It opens nothing, since that would wake the writer of a FIFO. */
static Long look_at_file(void)
{
    struct vki_stat status = {0};

    is_there = ARCH_SYSCALL(__NR_lstat, (UWord)path, (UWord)&status) == 0;
    why_refused = is_there ? why_refuse(&status) : NULL;
    if (status.st_ino != inode || status.st_size < size_read) { /* it has been begun again */
        inode = status.st_ino;
        size_read = 0;
        line.size = 0;
    }
    return why_refused ? 0 : status.st_size;
}

void perf_map_start(void)
{
    VG_(sprintf)(path, "/tmp/perf-%d.map", VG_(getpid)());
    line.size = 0;
    size_read = look_at_file();
}

Bool perf_map_may_change(UInt number, const UWord *arguments)
{
    switch (number) {
    case __NR_open:
    case __NR_openat:
        return (arguments[1 + (number == __NR_openat)] & (VKI_O_WRONLY | VKI_O_RDWR)) != 0;
    case __NR_creat:
    case __NR_rename:
    case __NR_renameat:
    case __NR_renameat2:
        return True;
    case __NR_write:
    case __NR_writev:
    case __NR_pwrite64:
    case __NR_pwritev:
    case __NR_truncate:
    case __NR_ftruncate:
        return is_there;
    default:
        return False;
    }
}

/* Moves past a number and the blanks around it. Returns 0 if there is none. */
static ULong take_number(const HChar **text)
{
    const HChar *first = *text + VG_(strspn)(*text, " \t");
    HChar *end;

    if (VG_(strncasecmp)(first, "0x", 2) == 0)
        first += 2;

    ULong number = VG_(strtoull16)(first, &end);
    SizeT blanks = VG_(strspn)(end, " \t");
    *text = end + blanks;
    return blanks != 0 && end - first <= MOST_DIGITS ? number : 0;
}

static void end_line(PerfMapVisitor *visit)
{
    while (line.size != 0 && VG_(isspace)(line.bytes[line.size - 1]))
        line.size--;

    const HChar *rest = text_string(&line);
    Addr start = take_number(&rest);
    Addr end = start + take_number(&rest);
    if (start != 0 && start < end && *rest != '\0')
        visit(start, end, rest);
    line.size = 0;
}

static void read_up_to(Long size, PerfMapVisitor *visit)
{
    static HChar bytes[READ_AT_ONCE];
    SysRes opened = VG_(open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK | O_NOFOLLOW, 0);

    if (sr_isError(opened)) {
        why_refused = text_of_errno((Int)sr_Err(opened));
        return;
    }
    while (size_read < size) {
        Word count =
            ARCH_SYSCALL(__NR_pread64, sr_Res(opened), (UWord)bytes, sizeof bytes, size_read);
        if (count <= 0)
            break;
        size_read += count;
        for (Word i = 0; i < count; i++) {
            if (bytes[i] == '\n')
                end_line(visit);
            else if (line.size < LONGEST_LINE)
                text_add_char(&line, bytes[i]);
        }
    }
    VG_(close)((Int)sr_Res(opened));
}

void perf_map_read(PerfMapVisitor *visit, Bool is_last)
{
    Long size = look_at_file();

    if (size > size_read)
        read_up_to(size, visit);
    if (is_last)
        end_line(visit);
}

void perf_map_warn_if_refused(void)
{
    if (why_refused)
        journal_warn("generated code has no names, since %s was not read: %s", path, why_refused);
}
