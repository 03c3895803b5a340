/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/paths.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/text.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"

#include <linux/fcntl.h>

/* /proc/self has no descriptors once the main thread has ended. */
#define OWN_DIRECTORY "/proc/thread-self"
#define UNLINKED_MARK " (deleted)"

static const HChar *read_link(const HChar *link)
{
    static HChar target[VKI_PATH_MAX + sizeof UNLINKED_MARK];
    SSizeT length = VG_(readlink)(link, target, sizeof target - 1);

    target[length > 0 ? length : 0] = '\0';
    return target;
}

const HChar *path_of_descriptor(Int fd, Bool is_unlinked)
{
    HChar link[sizeof OWN_DIRECTORY "/fd/-2147483648"];

    if (fd == AT_FDCWD)
        return read_link(OWN_DIRECTORY "/cwd");
    VG_(sprintf)(link, OWN_DIRECTORY "/fd/%d", fd);

    HChar *path = (HChar *)read_link(link);
    Word mark = (Word)VG_(strlen)(path) - (Word)(sizeof UNLINKED_MARK - 1);
    if (is_unlinked && mark > 0 && VG_(strcmp)(path + mark, UNLINKED_MARK) == 0)
        path[mark] = '\0';
    return path;
}

const HChar *path_last_part(const HChar *path)
{
    const HChar *part = path + VG_(strlen)(path);

    while (part > path && part[-1] != '/')
        part--;
    return part;
}

/* NULL if it is not there. Such an open touches no file, and never waits. */
static const HChar *resolve(const HChar *path, Int flags)
{
    Int fd = VG_(fd_open)(path, O_PATH | O_CLOEXEC | flags, 0);

    if (fd < 0)
        return NULL;

    const HChar *resolved = path_of_descriptor(fd, False);
    VG_(close)(fd);
    return resolved;
}

/* Adds a path part by part, leaving out each "." and what each ".." undoes. */
static void add_normalized(Text *text, const HChar *path)
{
    for (SizeT length; *path; path += length + (path[length] == '/')) {
        length = VG_(strcspn)(path, "/");
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            while (text->size > 0 && text->bytes[--text->size] != '/')
                continue;
        } else if (length > 1 || (length == 1 && path[0] != '.')) {
            text_add_char(text, '/');
            for (SizeT i = 0; i < length; i++)
                text_add_char(text, path[i]);
        }
    }
}

const HChar *path_at(Int directory, Addr name, PathLookup lookup)
{
    static HChar given[VKI_PATH_MAX];
    static Text whole;
    static Text plain;

    if (guest_read_string(given, sizeof given, name) == GUEST_STRING_UNREADABLE || !given[0])
        return NULL;
    whole.size = 0;
    if (given[0] != '/') {
        const HChar *base = path_of_descriptor(directory, False);
        if (base[0] != '/')
            return NULL;
        text_printf(&whole, "%s/", base);
    }
    text_add(&whole, given);

    const HChar *path = text_string(&whole);
    const HChar *found =
        lookup != PATH_GONE ? resolve(path, lookup == PATH_OF_LINK ? O_NOFOLLOW : 0) : NULL;
    if (found)
        return found;

    /* So that it has the name which it had, or will have, while it exists. */
    HChar *last = whole.bytes + (path_last_part(path) - 1 - path);
    *last = '\0';
    found = last > path ? resolve(path, 0) : NULL;
    plain.size = 0;
    add_normalized(&plain, found ? found : path);
    add_normalized(&plain, last + 1);
    return plain.size != 0 ? text_string(&plain) : "/";
}
