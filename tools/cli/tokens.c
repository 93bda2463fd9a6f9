/* A lexer for the C-like shading languages. It never fails: what is left open ends with its line or with the text. */
#include "cli/tokens.h"

#include <ctype.h>
#include <strings.h>

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_block_comment(const char *text)
{
    const char *end = strstr(text + 2, "*/");
    return end ? end + 2 : strchr(text, '\0');
}

static const char *skip_blanks_and_comments(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n\f\v");
        if (strncmp(text, "//", 2) == 0)
            text += strcspn(text, "\n");
        else if (strncmp(text, "/*", 2) == 0)
            text = skip_block_comment(text);
        else
            return text;
    }
}

static const char *skip_string(const char *text)
{
    for (text++; *text && *text != '"' && *text != '\n'; text++)
        text += text[0] == '\\' && text[1];
    return text + (*text == '"');
}

static const char *skip_directive(const char *text)
{
    while (*text && *text != '\n' && strncmp(text, "//", 2) != 0) {
        if (*text == '"')
            text = skip_string(text);
        else if (strncmp(text, "/*", 2) == 0)
            text = skip_block_comment(text);
        else
            text += strncmp(text, "\\\n", 2) == 0 ? 2 : 1;
    }
    return text;
}

Token take_token(const char **text)
{
    const char *start = skip_blanks_and_comments(*text), *end = start;
    if (*start == '#')
        end = skip_directive(start);
    else if (*start == '"')
        end = skip_string(start);
    else if (!is_word_character(*start))
        end += *start != '\0';
    else
        while (is_word_character(*end))
            end++;
    *text = end;
    return (Token){start, (size_t)(end - start)};
}

bool tokens_match(Token a, Token b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

bool token_is(Token token, const char *text)
{
    return tokens_match(token, (Token){text, strlen(text)});
}

bool token_is_among(Token token, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (token_is(token, texts[i]))
            return true;
    return false;
}

bool token_is_one_of(Token token, const char *characters)
{
    return token.length == 1 && strchr(characters, *token.start);
}

int token_nesting(Token token)
{
    return token_is_one_of(token, "([{") - token_is_one_of(token, ")]}");
}

bool token_starts_with(Token token, const char *prefix)
{
    return token.length >= strlen(prefix) && strncasecmp(token.start, prefix, strlen(prefix)) == 0;
}

bool token_is_word(Token token)
{
    return token.length && is_word_character(*token.start) && !isdigit((unsigned char)*token.start);
}

const char *directive_operand(Token token, const char *name)
{
    if (*token.start != '#')
        return NULL;
    const char *text = token.start + 1 + strspn(token.start + 1, " \t");
    if (strncmp(text, name, strlen(name)) != 0 || is_word_character(text[strlen(name)]))
        return NULL;
    text += strlen(name);
    return text + strspn(text, " \t");
}
