# SPDX-License-Identifier: MIT
"""Greenlets that take turns inside hooks, and inside a function of the C library."""

import ctypes
import sys

import greenlet

algprof, libc = ctypes.CDLL(sys.argv[1]), ctypes.CDLL(None)
main = greenlet.getcurrent()


def task(name, turns):
    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    def differs(key, item):
        for _ in range(turns):
            libc.getppid()
        main.switch()
        return 1

    main.switch()
    algprof.algprof_before(name, b"execute")
    libc.lfind(b"", bytes(10), ctypes.byref(ctypes.c_size_t(10)), ctypes.c_size_t(1), differs)
    algprof.algprof_after(name, b"execute")


for _ in range(2):
    tasks = {greenlet.greenlet(task): work for work in ((b"Small", 1), (b"Large", 7))}
    while tasks := {each: work for each, work in tasks.items() if not each.dead}:
        for each, work in tasks.items():
            each.switch(*work)
            libc.getppid()
