/* Matches patterns by backtracking, and searches by Knuth, Morris and Pratt's method. */
#include "common.h"

static char text[2000];

static int matches_here(const char *pattern, const char *at);

static int matches_run(char c, const char *pattern, const char *at) {
    do
        if (matches_here(pattern, at)) return 1;
    while (*at && (*at++ == c || c == '.'));
    return 0;
}

static int matches_here(const char *pattern, const char *at) {
    if (!pattern[0]) return 1;
    if (pattern[1] == '*') return matches_run(pattern[0], pattern + 2, at);
    if (*at && (pattern[0] == '.' || pattern[0] == *at)) return matches_here(pattern + 1, at + 1);
    return 0;
}

int occurrences(const char *word, int length, const char *in) {
    int fallback[16] = {0}, count = 0;
    for (int i = 1, k = 0; i < length; fallback[i++] = k) {
        while (k && word[i] != word[k]) k = fallback[k - 1];
        if (word[i] == word[k]) k++;
    }
    for (int k = 0; *in; in++) {
        while (k && *in != word[k]) k = fallback[k - 1];
        if (*in == word[k] && ++k == length) count++, k = fallback[k - 1];
    }
    return count;
}

int main(void) {
    static const char *const patterns[] = {"ab*c", "a.*ddd", "c*d*ab", "b..a*c", "abca"};
    uint32_t sum = 0;
    for (int i = 0; i < 1999; i++) text[i] = 'a' + (next_random() >> 22);
    for (int i = 0; i < 5; i++)
        for (const char *at = text; *at; at++) sum += matches_here(patterns[i], at);
    for (int i = 0; i < 12; i++) sum = fold(sum, occurrences(text + 9 * i, 3 + i % 4, text));
    return report(sum);
}
