/* Shadow memory: pages of cells in a hash table with linear probing, made when they are first touched. */
#include <stdlib.h>

#include "sim/check/checker.h"

enum { PAGE_CELLS = 64, FIRST_CAPACITY = 256 };

typedef struct Entry {
    uint64_t key;
    void *value; /* NULL if the entry is free */
} Entry;

static Entry *entry_for(const Table *table, uint64_t key)
{
    size_t at = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; at++) {
        Entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry;
    }
}

static bool grow(Table *table)
{
    Table grown = {.count = table->count, .capacity = MAX(2 * table->capacity, FIRST_CAPACITY)};
    grown.entries = calloc(grown.capacity, sizeof(Entry));
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].value)
            *entry_for(&grown, table->entries[i].key) = table->entries[i];
    free(table->entries);
    *table = grown;
    return true;
}

void *sim_table_value(Table *table, uint64_t key, size_t size)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return NULL;
    Entry *entry = entry_for(table, key);
    if (!entry->value) {
        *entry = (Entry){key, calloc(1, size)};
        table->count++;
    }
    return entry->value;
}

void sim_clear_table(Table *table)
{
    for (size_t i = 0; i < table->capacity; i++)
        free(table->entries[i].value);
    free(table->entries);
    *table = (Table){0};
}

Cell *sim_find_cell(BugChecker *checker, Table *shadow, uint64_t dword)
{
    Cell *page = sim_table_value(shadow, dword / PAGE_CELLS, PAGE_CELLS * sizeof *page);
    if (page)
        return &page[dword % PAGE_CELLS];
    checker->is_exhausted = true;
    checker->spare = (Cell){0};
    return &checker->spare;
}

const Cell *sim_peek_cell(const Table *shadow, uint64_t dword)
{
    const Cell *page = shadow->count ? entry_for(shadow, dword / PAGE_CELLS)->value : NULL;
    return page ? &page[dword % PAGE_CELLS] : NULL;
}
