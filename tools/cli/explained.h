/* A shader with its explanation, and the forms in which the commands show it. */
#pragma once

#include "cli/settings.h"
#include "runtime/explanation.h"
#include "runtime/profile.h"

/* It lasts until the compiler's next compile. */
typedef struct Explained {
    Arena *arena;
    const char *path;
    Module module;
    const char *target;
    ws_shader shader;
    const ws_explanation *facts;
    const ws_source_file *files; /* in place of those of `facts` */
    const char *compiler;
    bool is_bare;             /* listed from its bytes, so there are no names, stalls, arrays or divergences */
    sim_listing *listing;     /* of bare code that was listed just now; or NULL */
    const char *caveat;       /* or NULL */
    const sim_counts *counts; /* by instruction; NULL unless it has run */
    uint64_t waves;           /* that ran it */
} Explained;

/* ---- explained.c. Each string is printable ---- */

/* `shader` was compiled from the module with WS_EXPLAIN. */
Explained explained_shader(Arena *arena, const char *path, Module module, const Settings *settings, ws_shader shader);
/* Translates source with its lines, and compiles it; or lists a code object. */
Explained explain_file(Arena *arena, ws_compiler *compiler, const char *path, const Settings *settings);

/* With no lines if directives renumber them. */
ws_source_file file_of_text(Arena *arena, const char *name, const char *text);

const char *explained_title(const Explained *x);
const char *source_file_name(const Explained *x, uint32_t file);
/* "blur.comp:12", or "no line". */
const char *place_name(const Explained *x, ws_place place);
/* With tabs as spaces; "" if the module lacks the text. */
const char *source_line(const Explained *x, ws_place place);
/* The place's name, and its text without the indent. */
const char *quote_place(const Explained *x, ws_place place);
bool has_lines(const Explained *x);
/* The index of the first that starts at the offset or later. */
size_t first_instruction_from(const ws_explanation *facts, uint64_t offset);
/* NULL if none starts there. */
const ws_instruction *instruction_at(const Explained *x, uint64_t offset);

/* One number for each place, in the order of files and lines. */
static inline uint64_t place_key(ws_place place)
{
    return (uint64_t)place.file << 32 | place.line;
}

/* ---- listings.c ---- */

/* The assembly, with a comment wherever the source line changes. */
const char *annotated_assembly(const Explained *x);
const char *flow_graph_as_dot(const Explained *x);

/* ---- findings.c and costs.c ---- */

#define NO_INSTRUCTION UINT32_MAX

/* A line of the explanation for people. A heading has no indent. */
typedef struct Finding {
    const char *text;
    ws_place place;       /* that it speaks of */
    uint32_t instruction; /* likewise, or NO_INSTRUCTION */
} Finding;

typedef VECTOR(Finding) Findings;

/* Each list has at most `top` rows. */
Findings list_findings(const Explained *x, uint32_t top);

/* Of each instruction: its part of the modelled cycles if it has run, and otherwise one wave's issue cycles. */
const double *instruction_cycles(const Explained *x);
/* Of an access that counts as uncoalesced, the cache lines that it need not have looked up; otherwise 0. */
double needless_lines(const sim_counts *counts);
/* The line that costs most, or else the block, with its share. */
Finding hottest_place(const Explained *x);

/* ---- explained_json.c ---- */

/* The caller owns the object. */
json_t *explanation_as_json(const Explained *x);
/* What a profile keeps of it. */
json_t *saved_explanation(const Explained *x);
/* Takes what shader_as_json or saved_explanation gave. `path` is for messages. The result has no target, and outlasts
 * any compile. */
Explained explained_from_json(Arena *arena, const char *path, json_t *object);
/* From a profile, by the 16 digits of the code's name. False if none was saved. */
bool load_explained(Arena *arena, const char *folder, const char *code, Explained *x);
/* On one line. Releases the object. */
const char *json_as_text(Arena *arena, json_t *object);
