/* A table from each file's identity to its use. A file that exists is known by its inode, so links and other spellings
 * of its path count. One that is yet to be made is known by the inode of its folder, and its name.
 *
 * The inode of a file that is deleted or replaced goes to some later file. So an entry also has the path that it was
 * made by, and counts only while that still leads to the inode. */
#include "cli/ledger.h"

#include <jansson.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/files.h"

enum { MOST_LINKS = 40 };

typedef enum Use { USE_NONE, USE_INPUT, USE_OUTPUT } Use;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static json_t *uses;

static bool find_file(const char *path, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

static Use use_in(const json_t *entry, const struct stat *inode)
{
    const char *path = json_string_value(json_array_get(entry, 0));
    struct stat now;
    bool is_current = path && find_file(path, &now) && now.st_dev == inode->st_dev && now.st_ino == inode->st_ino;
    return is_current ? (Use)json_integer_value(json_array_get(entry, 1)) : USE_NONE;
}

/* `path` leads to the inode. Returns the use that the file had before, which it keeps. */
static Use record(Arena *arena, const char *path, const struct stat *inode, const char *name, Use use)
{
    const char *key = format(arena, "%jx:%jx/%s", (uintmax_t)inode->st_dev, (uintmax_t)inode->st_ino, name);
    pthread_mutex_lock(&lock);
    uses = uses ? uses : json_object();
    Use earlier = use_in(json_object_get(uses, key), inode);
    int error = 0;
    if (earlier == USE_NONE)
        error = json_object_set_new_nocheck(uses, key, json_pack("[oi]", json_string_nocheck(path), (int)use));
    pthread_mutex_unlock(&lock);
    if (error)
        fail(arena, "out of memory");
    return earlier;
}

void note_input(Arena *arena, const char *path)
{
    struct stat status;
    if (find_file(path, &status) && S_ISREG(status.st_mode) &&
        record(arena, path, &status, "", USE_INPUT) == USE_OUTPUT)
        fail(arena, "%s is both an input and an output", strcmp(path, "-") == 0 ? "standard input" : path);
}

/* Writing through a link that dangles makes the file that it names. */
static const char *follow_links(Arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length;
    for (unsigned i = 0; i < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0; i++)
        path = join_path(arena, folder_of(arena, path), copy_string(arena, target, (size_t)length));
    return path;
}

void reserve_output(Arena *arena, const char *path)
{
    if (!path || is_standard_output(path))
        return;
    struct stat status;
    Use earlier = USE_NONE;
    if (stat(path, &status) == 0) {
        earlier = S_ISREG(status.st_mode) ? record(arena, path, &status, "", USE_OUTPUT) : USE_NONE;
    } else {
        const char *file = follow_links(arena, path), *folder = join_path(arena, folder_of(arena, file), ".");
        if (stat(folder, &status) == 0)
            earlier = record(arena, folder, &status, base_name(file), USE_OUTPUT);
    }
    if (earlier != USE_NONE)
        fail(arena, earlier == USE_INPUT ? "%s is both an input and an output" : "%s is named for two outputs", path);
}
