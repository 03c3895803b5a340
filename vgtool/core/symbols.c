/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The core's reading of symbols and debug information. It reads an object when it has been told of
 * all its mappings, and looks at each. So it is told late, and is shown them as they were. */
#include "vgtool/base/map.h"
#include "vgtool/base/names.h"
#include "vgtool/base/text.h"
#include "vgtool/core/wrap.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcsetjmp.h"
#include "pub_tool_libcsignal.h"
#include "pub_tool_signals.h"

#include <elf.h>

enum {
    COMPRESS_ZSTD = 2,
    INFLATE_WHOLE_ZLIB_STREAM = 1 | 4, /* it has a header, and the buffer holds all of it */
};

extern Bool VG_(clo_read_var_info);
SizeT zstd_decompress(void *to, SizeT size, const void *from,
                      SizeT stored_size) __asm__("ZSTD_decompress") __attribute__((weak));
SizeT tinfl_decompress_mem_to_mem(void *to, SizeT size, const void *from, SizeT stored_size,
                                  Int flags);
void VG_(demangle)(Bool of_languages, Bool of_redirections, const HChar *symbol,
                   const HChar **name);
SysRes VG_(am_mmap_file_float_valgrind)(SizeT size, UInt protection, Int fd, Off64T offset);
void VG_(di_notify_munmap)(Addr start, SizeT size);
Bool VG_(lookup_symbol_SLOW)(DiEpoch epoch, const HChar *sonames, const HChar *name, Addr *address);
Int VG_(DebugInfo_syms_howmany)(const DebugInfo *object);
void VG_(DebugInfo_syms_getidx)(const DebugInfo *object, Int index, Addr *address, UInt *size,
                                const HChar **name, const HChar ***aliases, Bool *is_text,
                                Bool *is_ifunc, Bool *is_global);

static struct {
    const NSegment *segment; /* NULL unless the core is being told of it */
    ObjectFile file;
    Bool symbols_only;
} reading;

/* A file that has gone is read from the tool's mapping. The core opens a directory instead. */

static Bool has_gone(const HChar *path)
{
    return reading.file.contents && VG_(strcmp)(path, reading.file.path) == 0;
}

WRAP(SysRes, vgPlain_stat, const HChar *path, struct vg_stat *status)
{
    return real_vgPlain_stat(has_gone(path) ? "/proc/self/exe" : path, status);
}

WRAP(SysRes, vgPlain_open, const HChar *path, Int flags, Int mode)
{
    return real_vgPlain_open(has_gone(path) ? "/proc/self" : path, flags, mode);
}

WRAP(Int, vgPlain_fstat, Int fd, struct vg_stat *status)
{
    Int error = real_vgPlain_fstat(fd, status);

    if (reading.file.contents && error == 0 && VKI_S_ISDIR(status->mode))
        status->size = (Long)reading.file.size;
    return error;
}

WRAP(SysRes, vgPlain_pread, Int fd, void *to, Int count, OffT offset)
{
    SysRes result = real_vgPlain_pread(fd, to, count, offset);

    if (!reading.file.contents || sr_Err(result) != VKI_EISDIR)
        return result;
    SizeT size = VG_MIN((SizeT)count, reading.file.size - offset);
    VG_(memcpy)(to, reading.file.contents + offset, size);
    return (SysRes){._val = size};
}

WRAP(const NSegment *, vgPlain_am_find_nsegment, Addr address)
{
    if (UNLIKELY(reading.segment != NULL) && address == reading.segment->start)
        return reading.segment;
    return real_vgPlain_am_find_nsegment(address);
}

WRAP(const HChar *, vgPlain_am_get_filename, const NSegment *segment)
{
    return segment == reading.segment ? reading.file.path : real_vgPlain_am_get_filename(segment);
}

WRAP(ULong, vgPlain_di_notify_mmap, Addr address, Bool may_be_tool, Int fd)
{
    if (!core_hooks)
        return real_vgPlain_di_notify_mmap(address, may_be_tool, fd);
    core_hooks->mapped(real_vgPlain_am_find_nsegment(address), fd);
    return 0;
}

WRAP(void, vgModuleLocal_read_callframe_info_dwarf3, void *object, DiSlice frames, Addr address,
     Bool is_eh_frame)
{
    if (!reading.symbols_only)
        real_vgModuleLocal_read_callframe_info_dwarf3(object, frames, address, is_eh_frame);
}

static const DebugInfo *find_object(const HChar *path)
{
    const DebugInfo *object = NULL;

    while ((object = VG_(next_DebugInfo)(object)))
        if (VG_(strcmp)(VG_(DebugInfo_get_filename)(object), path) == 0)
            break;
    return object;
}

const DebugInfo *core_read_object(ObjectFile file, const Mapping *mappings, UWord count,
                                  Bool symbols_only)
{
    Bool is_read = False;

    reading.file = file;
    reading.symbols_only = symbols_only;

    SysRes opened = wrap_vgPlain_open(file.path, VKI_O_RDONLY, 0);
    Int fd = sr_isError(opened) ? -1 : (Int)sr_Res(opened);
    for (UWord i = 0; fd >= 0 && i < count && !is_read; i++) {
        reading.segment = &mappings[i].segment;
        is_read = real_vgPlain_di_notify_mmap(reading.segment->start, True,
                                              mappings[i].is_by_job ? fd : -1) != 0;
    }
    reading.segment = NULL;
    VG_(close)(fd);

    /* Later cores put off the rest until a line is asked for, and by then the file may be gone. */
    const DebugInfo *object = is_read ? find_object(file.path) : NULL;
    if (object)
        (void)VG_(get_linenum)(VG_(current_DiEpoch)(), VG_(DebugInfo_get_text_avma)(object),
                               &(UInt){0});
    reading.file.contents = NULL;
    reading.symbols_only = False;
    return object;
}

void core_discard_object(const DebugInfo *object)
{
    VG_(di_notify_munmap)(VG_(DebugInfo_get_text_avma)(object), 1);
}

void core_each_function(const DebugInfo *object, void (*visit)(Addr entry))
{
    for (Int i = VG_(DebugInfo_syms_howmany)(object); i > 0; i--) {
        Addr entry;
        Bool is_text;
        VG_(DebugInfo_syms_getidx)(object, i - 1, &entry, NULL, NULL, NULL, &is_text, NULL, NULL);
        if (is_text)
            visit(entry);
    }
}

void core_each_function_symbol(const HChar *path,
                               void (*visit)(void *data, Addr entry, const HChar *symbol),
                               void *data)
{
    for (const DebugInfo *object = NULL; (object = VG_(next_DebugInfo)(object));) {
        if (VG_(strcmp)(VG_(DebugInfo_get_filename)(object), path) != 0)
            continue;
        for (Int i = 0; i < VG_(DebugInfo_syms_howmany)(object); i++) {
            Addr entry;
            const HChar *name;
            const HChar **aliases;
            Bool is_text;
            VG_(DebugInfo_syms_getidx)
            (object, i, &entry, NULL, &name, &aliases, &is_text, NULL, NULL);
            for (; is_text && name; name = aliases ? *aliases++ : NULL)
                visit(data, entry, name);
        }
    }
}

Addr core_find_symbol(const HChar *name)
{
    Addr address;

    return VG_(lookup_symbol_SLOW)(VG_(current_DiEpoch)(), "*", name, &address) ? address : 0;
}

Addr core_map_file(Int fd, SizeT size)
{
    SysRes result = VG_(am_mmap_file_float_valgrind)(size, VKI_PROT_READ, fd, 0);

    return sr_isError(result) ? 0 : sr_Res(result);
}

WRAP(Bool, vgPlain_use_CF_info, UnwindRegisters *registers, Addr low, Addr high)
{
    if (core_hooks)
        core_hooks->unwinding(registers->ip);
    return real_vgPlain_use_CF_info(registers, low, high);
}

Bool core_unwind(UnwindRegisters *registers, Addr low, Addr high)
{
    return real_vgPlain_use_CF_info(registers, low, high);
}

/* Debug information. */

const CoreDwarf *core_dwarf;
static VG_MINIMAL_JMP_BUF(reader_escape);
static Map image_paths; /* Names, by the images' addresses */

Bool core_take_inline_option(void)
{
    Bool is_wanted = VG_(clo_read_inline_info);

    /* Either would start the core's reader, and the tool has no use for variables. */
    VG_(clo_read_inline_info) = VG_(clo_read_var_info) = False;
    return is_wanted;
}

const HChar *core_demangle(const HChar *symbol)
{
    const HChar *name;

    VG_(demangle)(True, False, symbol, &name);
    return name;
}

Bool core_can_expand(UInt compression)
{
    return compression == ELFCOMPRESS_ZLIB || (compression == COMPRESS_ZSTD && zstd_decompress);
}

Bool core_expand(void *to, SizeT size, const void *from, SizeT stored_size, UInt compression)
{
    if (compression == ELFCOMPRESS_ZLIB)
        return tinfl_decompress_mem_to_mem(to, size, from, stored_size,
                                           INFLATE_WHOLE_ZLIB_STREAM) == size;
    return core_can_expand(compression) && zstd_decompress(to, size, from, stored_size) == size;
}

WRAP(DiImage *, vgModuleLocal_img_from_local_file, const HChar *path)
{
    DiImage *image = real_vgModuleLocal_img_from_local_file(path);

    if (image)
        *map_at(&image_paths, (UWord)image) = name_of(path);
    return image;
}

WRAP(void, vgModuleLocal_img_done, DiImage *image)
{
    *map_at(&image_paths, (UWord)image) = 0;
    real_vgModuleLocal_img_done(image);
}

ObjectFile core_file_of_image(const DiImage *image)
{
    Name path = image ? map_get(&image_paths, (UWord)image) : 0;

    if (path == 0)
        return (ObjectFile){0};
    return has_gone(name_text(path)) ? reading.file : (ObjectFile){.path = name_text(path)};
}

WRAP(void, vgModuleLocal_img_get, void *to, DiImage *image, ULong offset, SizeT size)
{
    real_vgModuleLocal_img_get(to, image, offset, size);
    if (core_dwarf)
        core_dwarf->amend(to, image, offset, size);
}

void core_read_image(void *to, DiImage *image, ULong offset, SizeT size)
{
    real_vgModuleLocal_img_get(to, image, offset, size);
}

void core_give_up_reading(void)
{
    VG_MINIMAL_LONGJMP(reader_escape);
}

static void escape_from_fault(Int signal, Addr address)
{
    vki_sigset_t mask = core_mask();

    VG_(sigprocmask)(VKI_SIG_SETMASK, &mask, NULL);
    core_give_up_reading();
}

static Bool reads_to_end(void (*read)(void))
{
    if (VG_MINIMAL_SETJMP(reader_escape) != 0)
        return False;
    read();
    return True;
}

Bool core_try_reading(void (*read)(void))
{
    /* The core would take a fault in a helper of generated code for the job's. */
    Bool was_in_generated_code = VG_(in_generated_code);
    fault_catcher_t catcher = VG_(set_fault_catcher)(escape_from_fault);

    VG_(in_generated_code) = False;

    Bool is_read = reads_to_end(read);
    VG_(in_generated_code) = was_in_generated_code;
    VG_(set_fault_catcher)(catcher);
    return is_read;
}

WRAP(void, vgModuleLocal_read_debuginfo_dwarf3, DebugInfo *object, LineSections sections)
{
    if (core_dwarf && !reading.symbols_only)
        core_dwarf->add(object, sections);
}

/* One frame of a stack trace. The core has no lines, and names the object in their place. */
WRAP(const HChar *, vgPlain_describe_IP, DiEpoch epoch, Addr ip, const InlIPCursor *cursor)
{
    static Text frame;
    const HChar *description = real_vgPlain_describe_IP(epoch, ip, cursor);
    const HChar *object = VG_(strstr)(description, " (in ");
    Position position = core_dwarf ? core_dwarf->position_at(ip) : (Position){0};

    if (!object || position.line == 0)
        return description;
    frame.size = 0;
    text_add(&frame, description);
    frame.size = object - description;
    text_printf(&frame, " (%s:%u)", VG_(basename)(name_text(position.file)), position.line);
    return text_string(&frame);
}

WRAP(void, vgPlain_redir_notify_delete_DebugInfo, const DebugInfo *object)
{
    if (core_dwarf)
        core_dwarf->discard(object);
    real_vgPlain_redir_notify_delete_DebugInfo(object);
}
