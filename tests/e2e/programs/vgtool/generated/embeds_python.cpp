// SPDX-License-Identifier: MIT
// A job whose algorithm calls a function of the script that is its argument. It prints its PID.
#include <Python.h>

#include <cstdio>
#include <unistd.h>

struct Selector {
    PyObject *cut;

    __attribute__((noinline)) bool execute(long event) const
    {
        PyObject *result = PyObject_CallFunction(cut, "l", event);
        Py_XDECREF(result);
        return result != nullptr;
    }
};

int main(int argc, char **argv)
{
    std::printf("%d\n", getpid());
    Py_Initialize();
    FILE *script = argc == 2 ? std::fopen(argv[1], "r") : nullptr;
    if (!script || PyRun_SimpleFileEx(script, argv[1], 1) != 0)
        return 1;

    Selector selector{PyObject_GetAttrString(PyImport_AddModule("__main__"), "cut")};
    for (long event = 0; event < 5; event++)
        if (!selector.execute(event))
            return 1;
    return Py_FinalizeEx();
}
