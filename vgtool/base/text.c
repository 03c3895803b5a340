/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/base/text.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_mallocfree.h"

#include <linux/errno.h>

#include "nolibc/unicode.h"

#define LARGEST_WRITE (1 << 30)
#define RLIMIT_FILE_SIZE 1 /* the SDK has no name for it */

void text_grow(Text *text)
{
    text->capacity = 2 * text->capacity + 256;
    text->bytes = VG_(realloc)("algprof.text", text->bytes, text->capacity);
}

void text_add(Text *text, const HChar *string)
{
    while (*string)
        text_add_char(text, *string++);
}

void text_add_number(Text *text, ULong number)
{
    HChar digits[20];
    UInt count = 0;

    do
        digits[count++] = (HChar)('0' + number % 10);
    while ((number /= 10) != 0);
    while (count > 0)
        text_add_char(text, digits[--count]);
}

static void add_char(HChar c, void *text)
{
    text_add_char(text, c);
}

void text_vprintf(Text *text, const HChar *format, va_list arguments)
{
    VG_(vcbprintf)(add_char, text, format, arguments);
}

void text_printf(Text *text, const HChar *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

static Bool is_control(HChar c)
{
    return (UChar)c < ' ' || c == 0x7f;
}

void text_add_printable(Text *text, const HChar *string)
{
    for (; *string; string++)
        text_add_char(text, is_control(*string) ? ' ' : *string);
    while (text->size != 0 && text->bytes[text->size - 1] == ' ')
        text->size--;
}

static bool is_unsafe_in_field(const struct algprof_character *character)
{
    const HChar *at = character->at;

    return is_control(*at) || (*at == ' ' && at[1] == '\0');
}

void text_add_field(Text *text, const HChar *string)
{
    static const struct algprof_escaping escaping = {is_unsafe_in_field, .is_record_field = true};
    SizeT room = ALGPROF_ESCAPED_SIZE(VG_(strlen)(string));

    text_add_char(text, '\t');
    while (text->capacity - text->size < room)
        text_grow(text);
    text->size += algprof_escape_by(&escaping, text->bytes + text->size, room, string);
}

void text_add_number_field(Text *text, ULong number)
{
    text_add_char(text, '\t');
    text_add_number(text, number);
}

const HChar *text_string(Text *text)
{
    text_add_char(text, '\0');
    text->size--;
    return text->bytes;
}

/* Going past the limit would not just fail: it would send the job a fatal SIGXFSZ. */
static Bool would_exceed_size_limit(Int fd, SizeT size)
{
    struct vki_rlimit limit;

    return VG_(getrlimit)(RLIMIT_FILE_SIZE, &limit) == 0 && limit.rlim_cur != ~0UL &&
           VG_(lseek)(fd, 0, VKI_SEEK_END) + size > limit.rlim_cur;
}

Int text_write(Text *text, Int fd)
{
    Int error = would_exceed_size_limit(fd, text->size) ? EFBIG : 0;
    SizeT done = 0;

    while (error == 0 && done < text->size) {
        Int written =
            VG_(write)(fd, text->bytes + done, (Int)VG_MIN(text->size - done, LARGEST_WRITE));
        if (written > 0)
            done += written;
        else if (written != -EINTR)
            error = written < 0 ? -written : EIO;
    }
    if (done != 0)
        VG_(memmove)(text->bytes, text->bytes + done, text->size - done);
    text->size -= done;
    return error;
}

Int text_read(Text *text, Int fd, SizeT limit)
{
    Int count = 1;

    while ((count > 0 || count == -EINTR) && text->size < limit) {
        if (text->size == text->capacity)
            text_grow(text);
        SizeT end = VG_MIN(text->capacity, limit);
        count = VG_(read)(fd, text->bytes + text->size, (Int)(end - text->size));
        if (count > 0)
            text->size += count;
    }
    return count < 0 ? -count : 0;
}

Int text_read_file(Text *text, const HChar *path, SizeT limit)
{
    SysRes opened = VG_(open)(path, VKI_O_RDONLY, 0);

    if (sr_isError(opened))
        return (Int)sr_Err(opened);

    Int error = text_read(text, (Int)sr_Res(opened), limit);
    VG_(close)((Int)sr_Res(opened));
    return error;
}

void text_free(Text *text)
{
    VG_(free)(text->bytes);
    *text = (Text){0};
}

const HChar *text_of_errno(Int error)
{
    static const HChar *const texts[] = {
        [EPERM] = "Operation not permitted",
        [ENOENT] = "No such file or directory",
        [EIO] = "Input/output error",
        [EACCES] = "Permission denied",
        [EEXIST] = "File exists",
        [ENOTDIR] = "Not a directory",
        [EISDIR] = "Is a directory",
        [EMFILE] = "Too many open files",
        [EFBIG] = "File too large",
        [ENOSPC] = "No space left on device",
        [EROFS] = "Read-only file system",
        [ENAMETOOLONG] = "File name too long",
        [ESTALE] = "Stale file handle",
        [EDQUOT] = "Disk quota exceeded",
    };
    static HChar number[sizeof "error -2147483648"];

    if ((UInt)error < sizeof texts / sizeof texts[0] && texts[error])
        return texts[error];
    VG_(sprintf)(number, "error %d", error);
    return number;
}
