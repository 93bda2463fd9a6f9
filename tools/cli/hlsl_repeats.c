/* glslang uses one expression several times where HLSL evaluates it once: for each element of the matrix that a scalar
 * becomes, for each member of a structure that it splits, and for each part of some methods' arguments.
 *
 * Its syntax tree shows that, as equal subtrees. It is given the source with each word on a line of its own, so
 * subtrees with equal lines are the same expression, and not merely alike. A repeat is harmless unless it writes
 * something. What a call writes comes from a summary of the callee: an interprocedural MOD analysis. */
#include "cli/hlsl_repeats.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/process.h"

#define CALL "Function Call: "
#define DEFINITION "Function Definition: "

/* A bit for each operand or parameter that is written, and the last for anything beyond them. */
typedef uint64_t Writes;
#define WRITES_ELSEWHERE (UINT64_C(1) << 63)

static const struct {
    const char *part_of_name;
    Writes writes;
} operators[] = {
    {"second child", 1 << 0},   {"crement", 1 << 0},          {"modf", 1 << 1},
    {"frexp", 1 << 1},          {"Atomic", WRITES_ELSEWHERE}, {"imageStore", WRITES_ELSEWHERE},
    {"Emit", WRITES_ELSEWHERE},
};

/* glslang's own variables, which it sets before each use. */
static const char *const temporaries[] = {"'@finitetmp'",    "'@sample",      "'aggShadow'", "'byteAddrTemp'",
                                          "'coordTemp'",     "'flattenTemp'", "'intermVec'", "'scalarCopy'",
                                          "'sizeQueryTemp'", "'storeTemp",    "'tempArg'",   "'tempReturn'"};

/* The tree is an array in preorder. */
typedef struct Node {
    const char *text; /* "Post-Increment ( temp int)", or "'i' ( global int)" for a variable */
    uint32_t line, depth;
    uint32_t size; /* of its subtree */
    bool has_summary;
    Writes summary; /* of a function */
} Node;

typedef VECTOR(Node) Tree;
typedef VECTOR(const char *) Places; /* in the source, by line of its spread form */

/* ---- The tree ---- */

/* A word after a point may be part of a number, as in 1.f. */
static const char *spread_words(Arena *arena, const char *source, Places *places)
{
    Text text = {.arena = arena};
    VECTOR_PUSH(arena, *places, source);
    const char *before = source, *rest = source;
    for (Token token; (token = take_token(&rest)).length; before = rest) {
        if (*token.start == '#')
            continue;
        bool starts_line = token_is_word(token) && (token.start == source || token.start[-1] != '.');
        if (starts_line)
            VECTOR_PUSH(arena, *places, token.start);
        text_printf(&text, "%s%.*s",
                    starts_line            ? "\n"
                    : token.start > before ? " "
                                           : "",
                    (int)token.length, token.start);
    }
    text_printf(&text, "\n");
    return text.chars;
}

/* A node is "0:LINE", or "0:? " if it has no line, and two spaces for each level. The tree is printed again after
 * linking, which drops the functions that nothing calls. */
static Tree parse_tree(Arena *arena, char *dump)
{
    Tree tree = {0};
    for (char *line, *end; (line = take_line(&dump));) {
        if (starts_with(line, "Linked "))
            tree.count = 0;
        if (!starts_with(line, "0:"))
            continue;
        Node node = {.line = (uint32_t)strtoul(line + 2, &end, 10), .size = 1};
        end += starts_with(end, "? ") ? 2 : 0;
        node.depth = (uint32_t)strspn(end, " ");
        node.text = end + node.depth;
        VECTOR_PUSH(arena, tree, node);
    }
    for (uint32_t i = tree.count; i-- > 0;)
        for (Node *node = &tree.items[i]; i + node->size < tree.count && node[node->size].depth > node->depth;)
            node->size += node[node->size].size;
    return tree;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `child` is declared
#define FOR_CHILDREN(child, node) for (Node *child = (node) + 1; child < (node) + (node)->size; child += child->size)

/* ---- What is written ---- */

static Writes operand_bit(ptrdiff_t index)
{
    return UINT64_C(1) << MIN(index, 63);
}

/* The `a` of `a.b[i].x`. */
static const Node *variable_of(const Node *node)
{
    while (node->size > 1)
        node++;
    return node;
}

/* A structure's members follow a brace, with qualifiers of their own. */
static bool has_qualifier(const Node *variable, const char *qualifier)
{
    return memmem(variable->text, strcspn(variable->text, "{"), qualifier, strlen(qualifier));
}

/* What a write to the variable is to the function's callers. */
static Writes seen_by_callers(Node *function, const Node *variable)
{
    if (starts_with(variable->text, "'@this'"))
        return operand_bit(0);
    if (has_qualifier(variable, " temp ") || has_qualifier(variable, " in "))
        return 0;
    Node *parameters = function + 1;
    if (has_qualifier(variable, " out ") || has_qualifier(variable, " inout "))
        FOR_CHILDREN(parameter, parameters)
            if (strncmp(parameter->text, variable->text, strcspn(variable->text, " ") + 1) == 0)
                return operand_bit(parameter - parameters - 1);
    return WRITES_ELSEWHERE;
}

static Writes writes_of(Tree tree, const Node *node);

static Writes summarise(Tree tree, Node *function)
{
    if (function->has_summary)
        return function->summary;
    function->has_summary = true;
    for (Node *node = function + 1; node < function + function->size; node++) {
        Writes writes = writes_of(tree, node);
        function->summary |= writes & WRITES_ELSEWHERE;
        ptrdiff_t index = 0;
        FOR_CHILDREN(operand, node)
            if (writes & operand_bit(index++))
                function->summary |= seen_by_callers(function, variable_of(operand));
    }
    return function->summary;
}

/* By the node itself, and not by its operands. */
static Writes writes_of(Tree tree, const Node *node)
{
    if (starts_with(node->text, CALL)) {
        const char *signature = node->text + strlen(CALL);
        FOR_CHILDREN(function, tree.items)
            if (starts_with(function->text, DEFINITION) &&
                strncmp(function->text + strlen(DEFINITION), signature, strcspn(signature, " ") + 1) == 0)
                return summarise(tree, function);
        return WRITES_ELSEWHERE;
    }
    size_t length = strcspn(node->text, "(:'"); /* a colon follows a member's name */
    for (size_t i = 0; node->text[length] == '(' && i < COUNT_OF(operators); i++)
        if (memmem(node->text, length, operators[i].part_of_name, strlen(operators[i].part_of_name)))
            return operators[i].writes;
    return 0;
}

static bool is_temporary(const Node *variable)
{
    for (size_t i = 0; i < COUNT_OF(temporaries); i++)
        if (starts_with(variable->text, temporaries[i]))
            return true;
    return false;
}

/* The node's side effect in words, or NULL if it has none. */
static const char *describe_effect(Arena *arena, Tree tree, Node *node)
{
    Writes writes = writes_of(tree, node);
    const Node *changed = NULL;
    ptrdiff_t index = 0;
    FOR_CHILDREN(operand, node)
        if (writes & operand_bit(index++) && !is_temporary(variable_of(operand)))
            changed = variable_of(operand);
    if (!changed && !(writes & WRITES_ELSEWHERE))
        return NULL;
    if (starts_with(node->text, CALL))
        return format(arena, "the call of '%.*s'", (int)strcspn(node->text + strlen(CALL), "("),
                      node->text + strlen(CALL));
    return changed ? format(arena, "the change of %.*s", (int)strcspn(changed->text, " "), changed->text)
                   : "an atomic operation or a store";
}

/* ---- Repeats ---- */

static bool is_same_expression(const Node *a, const Node *b)
{
    bool is_same = a->size == b->size;
    for (uint32_t i = 0; is_same && i < a->size; i++)
        is_same = a[i].line == b[i].line && strcmp(a[i].text, b[i].text) == 0;
    return is_same;
}

/* As "FILE:LINE", by the #line directives before it. */
static const char *describe_place(Arena *arena, const Translation *t, const char *source, const char *place)
{
    const char *file = t->module->path;
    unsigned long line = 1;
    for (const char *end; (end = strchr(source, '\n')) && end < place; source = end + 1) {
        const char *operand = directive_operand((Token){source, (size_t)(end - source)}, "line");
        const char *name = operand ? memchr(operand, '"', (size_t)(end - operand)) : NULL;
        line = operand ? strtoul(operand, NULL, 10) : line + 1;
        if (name)
            file = original_of(t->module->copies, copy_string(arena, name + 1, strcspn(name + 1, "\"\n")));
    }
    return format(arena, "%s:%lu", file, line);
}

/* The first compile has passed the warnings on. */
static Tree read_tree(Arena *arena, const Translation *t, const char *text, Strings options)
{
    Translation spread = *t;
    spread.input = join_path(arena, t->folder, "spread");
    spread.output = join_path(arena, t->folder, "spread.spv");
    spread.depfile = join_path(arena, t->folder, "spread.d");
    const char *dump = join_path(arena, t->folder, "tree");
    write_file(arena, spread.input, text, strlen(text));
    add_string(arena, &options, "-i");
    int status = run_program(glslang_command(arena, &spread, options).items, dump);
    Tree tree = status == 0 ? parse_tree(arena, read_own_file(arena, dump).data) : (Tree){0};
    if (!tree.count)
        fail(arena, "%s: glslang gave no syntax tree, so its translation cannot be checked; use --dxc",
             t->module->path);
    return tree;
}

void refuse_repeated_effects(Arena *arena, const Translation *t, const char *text, Strings options)
{
    Places places = {0};
    Tree tree = read_tree(arena, t, spread_words(arena, text, &places), options);
    FOR_CHILDREN(function, tree.items) {
        VECTOR(const Node *) seen = {0};
        for (Node *node = function; node < function + function->size; node++) {
            const char *effect = describe_effect(arena, tree, node);
            if (!effect)
                continue;
            for (uint32_t i = 0; i < seen.count; i++)
                if (is_same_expression(seen.items[i], node))
                    fail(arena,
                         "%s: glslang would evaluate an expression once for each element or part, and so repeat its "
                         "side effect, %s: put its value in a variable first, or use --dxc",
                         describe_place(arena, t, text, places.items[MIN(node->line - 1, places.count - 1)]), effect);
            VECTOR_PUSH(arena, seen, node);
        }
    }
}
