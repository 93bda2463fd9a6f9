/* Reads line tables and inlined calls through libdw. No file that the object names is opened, for text or for DWARF. */
#include "cli/dwarf.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "cli/bare.h"

enum { DEEPEST_SCOPE = 256 };

typedef struct Reader {
    Arena *arena;
    sim_listing *listing;
    uint64_t address;
    Strings preprocessor;
    Elf *elf;
    Dwarf *dwarf;
    Dwarf_Die unit;
    VECTOR(ws_source_file) files;
    VECTOR(ws_call) calls;
} Reader;

/* The longest ending of the name that is a file below one of the folders. */
static ws_source_file find_text(const Reader *r, const char *name)
{
    for (const char *ending = name; ending; ending = strchr(ending, '/')) {
        ending += strspn(ending, "/");
        for (uint32_t i = 0; i < r->preprocessor.count && !strstr(ending, "../"); i++) {
            const char *option = r->preprocessor.items[i], *path = join_path(r->arena, option + 2, ending);
            if (option[1] == 'I' && is_readable_file(path))
                return file_of_text(r->arena, name, read_file(r->arena, path).data);
        }
    }
    return (ws_source_file){.name = name};
}

static uint64_t number_in(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

/* A file is named from the folder in which it was compiled. */
static ws_place place_in(Reader *r, const char *name, uint64_t line)
{
    if (!name || !line || line > INT32_MAX)
        return (ws_place){0};
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&r->unit, DW_AT_comp_dir, &attribute));
    if (folder && starts_with(name, folder) && name[strlen(folder)] == '/')
        name += strlen(folder) + 1;
    while (starts_with(name, "./"))
        name += 2;
    uint32_t file = 0;
    while (file < r->files.count && strcmp(r->files.items[file].name, name) != 0)
        file++;
    if (file == r->files.count)
        VECTOR_PUSH(r->arena, r->files, find_text(r, format(r->arena, "%s", name)));
    return (ws_place){file, (uint32_t)line};
}

static void read_lines(Reader *r)
{
    for (size_t i = 0; i < r->listing->facts.instruction_count; i++) {
        ws_instruction *it = &r->listing->instructions[i];
        Dwarf_Line *row = dwarf_getsrc_die(&r->unit, r->address + it->offset);
        int line;
        if (row && dwarf_lineno(row, &line) == 0)
            it->place = place_in(r, dwarf_linesrc(row, NULL, NULL), (uint64_t)line);
    }
}

static uint32_t add_call(Reader *r, Dwarf_Die *entry, uint32_t parent)
{
    Dwarf_Files *files;
    const char *name = dwarf_diename(entry), *file = NULL;
    if (dwarf_getsrcfiles(&r->unit, &files, NULL) == 0)
        file = dwarf_filesrc(files, number_in(entry, DW_AT_call_file), NULL, NULL);
    ws_place place = place_in(r, file, number_in(entry, DW_AT_call_line));
    VECTOR_PUSH(r->arena, r->calls, (ws_call){name ? format(r->arena, "%s", name) : NULL, place, parent});
    return r->calls.count;
}

/* Returns its number, or the parent's if it has none of the listed code. */
static uint32_t read_call(Reader *r, Dwarf_Die *entry, uint32_t parent)
{
    const ws_explanation *facts = &r->listing->facts;
    uint32_t call = parent;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        for (size_t i = first_instruction_from(facts, MAX(start, r->address) - r->address);
             i < facts->instruction_count && r->address + facts->instructions[i].offset < end; i++) {
            call = call == parent ? add_call(r, entry, parent) : call;
            r->listing->nestings[i].call = call;
        }
    }
    return call;
}

/* clang makes an OpenCL kernel's body a function of the same name, and inlines that. */
static bool is_authors_call(Dwarf_Die *entry, Dwarf_Die *scope)
{
    const char *callee = dwarf_diename(entry), *caller = dwarf_diename(scope);
    return dwarf_tag(entry) == DW_TAG_inlined_subroutine &&
           !(dwarf_tag(scope) == DW_TAG_subprogram && callee && caller && strcmp(callee, caller) == 0);
}

static void read_scope(Reader *r, Dwarf_Die *scope, uint32_t call, unsigned depth)
{
    Dwarf_Die entry;
    if (depth == DEEPEST_SCOPE || dwarf_child(scope, &entry) != 0)
        return;
    do
        read_scope(r, &entry, is_authors_call(&entry, scope) ? read_call(r, &entry, call) : call, depth + 1);
    while (dwarf_siblingof(&entry, &entry) == 0);
}

static void read_units(Arena *arena, void *context)
{
    (void)arena;
    Reader *r = context;
    uint8_t type;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(r->dwarf, unit, &unit, NULL, &type, &r->unit, NULL) == 0;) {
        if (type == DW_UT_compile || type == DW_UT_skeleton) {
            read_lines(r);
            read_scope(r, &r->unit, 0, 0);
        }
    }
}

static void close_reader(void *context)
{
    Reader *r = context;
    dwarf_end(r->dwarf);
    elf_end(r->elf);
}

void add_dwarf_lines(Explained *x, Bytes elf, uint64_t address, Strings preprocessor)
{
    Reader r = {x->arena, x->listing, address, .preprocessor = preprocessor};
    elf_version(EV_CURRENT);
    r.elf = elf_memory(arena_copy(r.arena, elf.data, elf.size), elf.size); /* libelf may write to it */
    r.dwarf = r.elf ? dwarf_begin_elf(r.elf, DWARF_C_READ, NULL) : NULL;
    if (r.dwarf)
        dwarf_setalt(r.dwarf, r.dwarf); /* or libdw would open the supplementary file that the object names */
    attempt_then_tidy(r.arena, read_units, close_reader, &r);
    sim_place_bundles(r.listing);
    r.listing->facts.calls = r.calls.items;
    r.listing->facts.call_count = r.calls.count;
    settle_listing(x, r.files.items, r.files.count);
    bool has_text = false;
    for (uint32_t i = 0; i < r.files.count; i++)
        has_text |= r.files.items[i].line_count > 0;
    if (r.files.count && !has_text)
        x->caveat = "To see the text of its lines, give the folder of the source with -I, beside the code object.";
}
