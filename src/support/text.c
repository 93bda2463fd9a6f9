/* Text that grows in an arena. */
#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

void text_printf(Text *text, const char *format, ...)
{
    for (;;) {
        size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)vsnprintf(room ? text->chars + text->length : NULL, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            text->length += (uint32_t)length;
            return;
        }
        text->chars =
            vector_grow(text->arena, text->chars, text->length, &text->capacity, text->length + length + 1, 1);
    }
}

bool list_has(const char *list, const char *name)
{
    for (size_t length = strlen(name); list && *list; list += *list == ',') {
        size_t item = strcspn(list, ",");
        if (item == length && !memcmp(list, name, length))
            return true;
        list += item;
    }
    return false;
}
