/* SPDX-License-Identifier: MIT */
/*
 * Raw client requests of the algprof tool. They need no library, and cost a few instructions
 * outside it.
 *
 *     ALGPROF_START;          open a window on the calling thread; windows nest
 *     ALGPROF_STOP;           close the innermost one; harmless if there is none
 *     ALGPROF_DUMP("label");  write the costs since the last dump; the label may be NULL
 *     ALGPROF_ZERO;           forget the costs since the last dump
 */
#ifndef ALGPROF_REQUESTS_H
#define ALGPROF_REQUESTS_H

#include <valgrind/valgrind.h>

/* Programs have these numbers compiled in: add at the end, and never change one. */
enum algprof_request {
    /* (the caller's protocol version) -> the tool's; 0 under any other tool, or none */
    ALGPROF_REQUEST_HELLO = VG_USERREQ_TOOL_BASE('A', 'P'),
    ALGPROF_REQUEST_START,
    ALGPROF_REQUEST_STOP,
    ALGPROF_REQUEST_DUMP, /* (label) */
    ALGPROF_REQUEST_ZERO,

    /* The rest is between libalgprof and the tool, where the controller runs. */

    /* (enum algprof_request_call, component, hook, event id, the size of its shortcut or 0)
     * -> enum algprof_reply */
    ALGPROF_REQUEST_CALL,
    /* Bracket the library's own work, which is not counted. Per thread; they nest. */
    ALGPROF_REQUEST_PAUSE,
    ALGPROF_REQUEST_RESUME,
    /* (enum algprof_request_text, buffer, size) -> the text's length plus 1, or 0 if there is
     * none. The text is copied, and terminated, only if it fits. It may hold NUL bytes. */
    ALGPROF_REQUEST_GET_TEXT,
    /* (packed rules, size, the settings that they came from, size) -> enum algprof_reply */
    ALGPROF_REQUEST_SET_RULES,
    /* (component, one bit for each pattern, size) -> enum algprof_reply */
    ALGPROF_REQUEST_SET_MATCHES,
    ALGPROF_REQUEST_WARN, /* (message) */
    /* -> 1 if the tool has read --config and does its own matching, so that only calls are left */
    ALGPROF_REQUEST_IS_CONFIGURED
};

#define ALGPROF_PROTOCOL_VERSION 1

/*
 * To the processor a request does nothing, so untranslated code goes on into the shortcut that
 * follows it. That jumps to the address which the tool has stored in `algprof_way_in`. No code
 * needs to be patched. The tool skips the shortcut when it handles the request.
 */
#define ALGPROF_SHORTCUT "cmpq $0, algprof_way_in(%%rip); je 1f; jmp *algprof_way_in(%%rip); 1:"
#define ALGPROF_SHORTCUT_SIZE 16

enum algprof_request_call {
    ALGPROF_REQUEST_CALL_BEFORE = 0,
    ALGPROF_REQUEST_CALL_AFTER = 1,
    ALGPROF_REQUEST_CALL_INCIDENT = 2,
    ALGPROF_REQUEST_CALL_HAS_ID = 4 /* added to one of the above */
};

enum algprof_request_text {
    ALGPROF_REQUEST_TEXT_CONFIG,      /* the bytes of the file given with --config */
    ALGPROF_REQUEST_TEXT_CONFIG_PATH, /* its name */
    ALGPROF_REQUEST_TEXT_SETTINGS     /* what came with the rules in force */
};

enum algprof_reply {
    ALGPROF_REPLY_DONE,
    ALGPROF_REPLY_NEEDS_MATCHES, /* send them for this component, then repeat the call */
    ALGPROF_REPLY_BUSY,          /* rules cannot change while a window is open */
    ALGPROF_REPLY_REFUSED        /* bad arguments; the tool has told the user */
};

#define ALGPROF_START VALGRIND_DO_CLIENT_REQUEST_STMT(ALGPROF_REQUEST_START, 0, 0, 0, 0, 0)
#define ALGPROF_STOP VALGRIND_DO_CLIENT_REQUEST_STMT(ALGPROF_REQUEST_STOP, 0, 0, 0, 0, 0)
#define ALGPROF_DUMP(label) VALGRIND_DO_CLIENT_REQUEST_STMT(ALGPROF_REQUEST_DUMP, label, 0, 0, 0, 0)
#define ALGPROF_ZERO VALGRIND_DO_CLIENT_REQUEST_STMT(ALGPROF_REQUEST_ZERO, 0, 0, 0, 0, 0)

#endif
