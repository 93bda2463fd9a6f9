/* What the preloaded stand-ins for Linux's drivers share. */
#pragma once

#include <dlfcn.h>
#include <stdint.h>

/* Marks what programs see of such a library. */
#define INTERPOSED __attribute__((visibility("default")))

/* The function that one of ours stands before. */
#define HIDDEN(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

/* The kernel's interfaces carry pointers as 64-bit numbers. */
static inline void *user_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}
