/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/shortcuts.h"

#include "vgtool/base/guest.h"
#include "vgtool/fastforward/native.h"
#include "vgtool/fastforward/pages.h"

#include "pub_tool_libcbase.h"

#include <algprof/requests.h>

#define WHOLE_SIZE (REQUEST_SIZE + ALGPROF_SHORTCUT_SIZE)
#define ROTATION_SIZE 4

/* Each distance leads from the end of its instruction to algprof_way_in. */
typedef struct __attribute__((packed)) {
    UChar compare[3];
    Int compare_distance;
    UChar zero, skip[2], jump[2];
    Int jump_distance;
} Shortcut;

Bool shortcut_open(Addr request)
{
    Shortcut found;

    if (!guest_read(&found, request + REQUEST_SIZE, sizeof found))
        return False;

    Int distance = found.jump_distance;
    Shortcut expected = {{0x48, 0x83, 0x3d}, distance + 8, 0, {0x74, 6}, {0xff, 0x25}, distance};
    Addr stub = VG_(memcmp)(&found, &expected, sizeof found) == 0 ? native_stub_for(request) : 0;
    return stub != 0 && guest_write(request + WHOLE_SIZE + distance, &stub, sizeof stub);
}

void shortcut_back_up(Guest *guest)
{
    /* A request begins with four rotations of rdi, which together leave it as it was. */
    static const UChar bits_so_far[] = {3, 16, 13};
    Addr request = pages_site_in(guest->guest_RIP - WHOLE_SIZE + 1, WHOLE_SIZE - 1, SITE_SHORTCUT);

    if (request == 0)
        return;

    UWord last = (guest->guest_RIP - request) / ROTATION_SIZE - 1;
    ULong rdi = guest->guest_RDI;
    if (last < sizeof bits_so_far)
        guest->guest_RDI = rdi >> bits_so_far[last] | rdi << (64 - bits_so_far[last]);
    guest->guest_RIP = request;
}
