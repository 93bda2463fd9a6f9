/* The host's half of OpenCL's printf: turns a kernel's records into text, by the formats in its code object.
 * Neither is trusted, so the C library gets only conversions that are put together here. The compiler has left only
 * scalars in the formats, and no length modifiers. */
#include <stdlib.h>
#include <string.h>

#include "runtime/loaded.h"
#include "support/bits.h"

typedef struct Span {
    const char *bytes;
    size_t size;
} Span;

typedef struct Conversion {
    char head[24]; /* the percent sign, flags, width and precision */
    char letter;
} Conversion;

static bool take(Span *from, size_t size, Span *taken)
{
    if (size > from->size)
        return false;
    *taken = (Span){from->bytes, size};
    *from = (Span){from->bytes + size, from->size - size};
    return true;
}

/* A number and the colon after it. */
static bool take_field(const char **text, unsigned long *number)
{
    char *end;
    *number = strtoul(*text, &end, 10);
    bool is_valid = end != *text && *end == ':';
    *text = end + is_valid;
    return is_valid;
}

static const char *skip_digits(const char *text)
{
    enum { MOST_DIGITS = 4 };
    return text + MIN(strspn(text, "0123456789"), MOST_DIGITS);
}

/* From the percent sign. Returns what follows it, or NULL. */
static const char *parse_conversion(const char *text, Conversion *conversion)
{
    const char *at = skip_digits(text + 1 + MIN(strspn(text + 1, "-+ #0"), 8));
    if (*at == '.')
        at = skip_digits(at + 1);
    *conversion = (Conversion){.letter = *at};
    memcpy(conversion->head, text, (size_t)(at - text));
    return *at && strchr("diouxXfFeEgGaAcsp", *at) ? at + 1 : NULL;
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static void print_number(const Conversion *conversion, Span value, FILE *out)
{
    char format[sizeof conversion->head + 3];
    bool is_real = strchr("fFeEgGaA", conversion->letter), is_character = conversion->letter == 'c';
    snprintf(format, sizeof format, "%s%s%c", conversion->head, is_real || is_character ? "" : "ll",
             conversion->letter == 'p' ? 'x' : conversion->letter);
    union {
        uint64_t bits;
        float single;
        double real;
    } number = {0};
    memcpy(&number, value.bytes, value.size);
    if (conversion->letter == 'p')
        fputs("0x", out);
    if (is_real)
        fprintf(out, format, value.size == sizeof(double) ? number.real : number.single);
    else if (is_character)
        fprintf(out, format, (int)(uint8_t)number.bits);
    else if (strchr("di", conversion->letter))
        fprintf(out, format, (long long)sign_extend(number.bits, 8 * (unsigned)value.size));
    else
        fprintf(out, format, (unsigned long long)number.bits);
}

static bool print_value(const Conversion *conversion, Span value, FILE *out)
{
    if (conversion->letter == 's') {
        char format[sizeof conversion->head + 1];
        snprintf(format, sizeof format, "%ss", conversion->head);
        return memchr(value.bytes, '\0', value.size) && fprintf(out, format, value.bytes) >= 0;
    }
    if (value.size != sizeof(uint32_t) && value.size != sizeof(uint64_t))
        return false;
    print_number(conversion, value, out);
    return true;
}

/* Prints one character, which may be an escape, and returns what follows it. */
static const char *print_character(const char *text, FILE *out)
{
    static const struct {
        const char *spelling;
        char meaning;
    } escapes[] = {{"\\n", '\n'}, {"\\72", ':'}};
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        size_t length = strlen(escapes[i].spelling);
        if (strncmp(text, escapes[i].spelling, length) == 0) {
            fputc(escapes[i].meaning, out);
            return text + length;
        }
    }
    fputc(*text, out);
    return text + 1;
}

/* `entry` is past the format's number. */
static bool print_record(const char *entry, Span *records, FILE *out)
{
    unsigned long count, size;
    if (!take_field(&entry, &count))
        return false;
    const char *sizes = entry;
    for (unsigned long i = 0; i < count; i++)
        if (!take_field(&entry, &size))
            return false;
    Span value;
    while (*entry) {
        if (*entry != '%') {
            entry = print_character(entry, out);
            continue;
        }
        Conversion conversion;
        entry = parse_conversion(entry, &conversion);
        if (!entry || !count-- || !take_field(&sizes, &size) || !take(records, size, &value) ||
            !print_value(&conversion, value, out))
            return false;
    }
    return !count;
}

static const char *find_entry(const ws_code_object *object, uint32_t wanted)
{
    for (size_t i = 0; i < object->printf_format_count; i++) {
        const char *entry = object->printf_formats[i];
        unsigned long number;
        if (take_field(&entry, &number) && number == wanted)
            return entry;
    }
    return NULL;
}

bool print_records(const ws_code_object *object, const ws_printf_buffer *buffer, FILE *out)
{
    Span records = {(const char *)(buffer + 1), buffer->used}, head;
    for (uint32_t number; take(&records, sizeof number, &head);) {
        memcpy(&number, head.bytes, sizeof number);
        const char *entry = find_entry(object, number);
        if (!entry || !print_record(entry, &records, out))
            return false;
    }
    return true;
}
