/* Strings that end in a zero. */

#include "words.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t strlen(const char *text) {
    const char *end = text;
    for (; misalignment(end); end++)
        if (!*end) return end - text;
    while (!has_zero_byte(*(const word *)end)) end += WORD;
    while (*end) end++;
    return end - text;
}

static size_t length_within(const char *text, size_t most) {
    const char *end = memchr(text, 0, most);
    return end ? (size_t)(end - text) : most;
}

size_t strnlen(const char *text, size_t most) { return length_within(text, most); }

/* Returns the end of the copy. */
static inline char *copy(char *to, const char *from) {
    if (!(misalignment(to) | misalignment(from)))
        for (word bytes; !has_zero_byte(bytes = *(const word *)from); to += WORD, from += WORD)
            *(word *)to = bytes;
    while ((*to = *from++)) to++;
    return to;
}

char *stpcpy(char *to, const char *from) { return copy(to, from); }

char *strcpy(char *to, const char *from) {
    copy(to, from);
    return to;
}

char *strncpy(char *to, const char *from, size_t size) {
    size_t length = length_within(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

char *strcat(char *to, const char *from) {
    copy(to + strlen(to), from);
    return to;
}

static char *copy_and_end(char *to, const char *from, size_t length) {
    to[length] = 0;
    return memcpy(to, from, length);
}

char *strncat(char *to, const char *from, size_t most) {
    copy_and_end(to + strlen(to), from, length_within(from, most));
    return to;
}

static char *duplicate(const char *text, size_t length) {
    char *to = malloc(length + 1);
    return to ? copy_and_end(to, text, length) : NULL;
}

char *strdup(const char *text) { return duplicate(text, strlen(text)); }
char *strndup(const char *text, size_t most) { return duplicate(text, length_within(text, most)); }

int strcmp(const char *a, const char *b) {
    if (!(misalignment(a) | misalignment(b)))
        for (word bytes; (bytes = *(const word *)a) == *(const word *)b; a += WORD, b += WORD)
            if (has_zero_byte(bytes)) return 0;
    while (*a && *a == *b) a++, b++;
    return (unsigned char)*a - (unsigned char)*b;
}

int strncmp(const char *a, const char *b, size_t most) {
    for (; most; most--, a++, b++)
        if (*a != *b || !*a) return (unsigned char)*a - (unsigned char)*b;
    return 0;
}

static int compare_without_case(const char *a, const char *b, size_t most) {
    for (; most; most--, a++, b++) {
        int difference = tolower((unsigned char)*a) - tolower((unsigned char)*b);
        if (difference || !*a) return difference;
    }
    return 0;
}

int strcasecmp(const char *a, const char *b) { return compare_without_case(a, b, -1); }
int strncasecmp(const char *a, const char *b, size_t most) {
    return compare_without_case(a, b, most);
}

char *strchr(const char *text, int wanted) {
    if (!misalignment(text)) {
        word each = EACH_BYTE((unsigned char)wanted), bytes;
        while (bytes = *(const word *)text, !has_zero_byte(bytes) && !has_zero_byte(bytes ^ each))
            text += WORD;
    }
    for (; *text != (char)wanted; text++)
        if (!*text) return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int wanted) {
    for (const char *next = text + strlen(text);; next--) {
        if (*next == (char)wanted) return (char *)next;
        if (next == text) return NULL;
    }
}

char *strstr(const char *text, const char *wanted) {
    size_t length = strlen(wanted);
    if (length)
        while ((text = strchr(text, *wanted)) && strncmp(text, wanted, length)) text++;
    return (char *)text;
}

/* How many characters at the start of `text` are in `set`, or are not. */
static size_t span(const char *text, const char *set, unsigned is_inside) {
    unsigned members[256 / 32] = {!is_inside};
    const unsigned char *next;
    for (next = (const unsigned char *)set; *next; next++) members[*next / 32] |= 1U << *next % 32;
    for (next = (const unsigned char *)text; (members[*next / 32] >> *next % 32 & 1) == is_inside;)
        next++;
    return (const char *)next - text;
}

size_t strspn(const char *text, const char *set) { return span(text, set, 1); }
size_t strcspn(const char *text, const char *set) { return span(text, set, 0); }

char *strpbrk(const char *text, const char *set) {
    text += span(text, set, 0);
    return *text ? (char *)text : NULL;
}

static char *next_token(char *text, const char *separators, char **rest) {
    if (!text && !(text = *rest)) return NULL;
    text += span(text, separators, 1);
    char *end = text + span(text, separators, 0);
    *rest = *end ? end + 1 : end;
    if (*end) *end = 0;
    return *text ? text : NULL;
}

char *strtok_r(char *text, const char *separators, char **rest) {
    return next_token(text, separators, rest);
}

char *strtok(char *text, const char *separators) {
    static char *rest;
    return next_token(text, separators, &rest);
}

char *strsep(char **rest, const char *separators) {
    char *start = *rest;
    if (!start) return NULL;
    *rest = strpbrk(start, separators);
    if (*rest) *(*rest)++ = 0;
    return start;
}

void *mempcpy(void *to, const void *from, size_t size) {
    return (char *)memcpy(to, from, size) + size;
}
