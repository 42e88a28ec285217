/* POSIX's reading of options, which ends at the first operand. */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *optarg;
int optind = 1, opterr = 1, optopt;

static int refuse(const char *program, const char *letters, const char *why) {
    if (opterr && *letters != ':') fprintf(stderr, "%s: %s -- '%c'\n", program, why, optopt);
    return '?';
}

int getopt(int count, char *const *words, const char *letters) {
    /* The rest of a word that holds several options. */
    static char *rest;
    if (optind == 0) optind = 1, rest = NULL;
    optarg = NULL;
    if (!rest) {
        if (optind >= count || words[optind][0] != '-' || !words[optind][1]) return -1;
        if (!strcmp(words[optind], "--")) return optind++, -1;
        rest = words[optind] + 1;
    }
    optopt = (unsigned char)*rest++;
    const char *known = optopt == ':' ? NULL : strchr(letters, optopt);
    int takes_value = known && known[1] == ':';
    if (takes_value && *rest) optarg = rest;
    if (takes_value || !*rest) optind++, rest = NULL;
    if (!known) return refuse(words[0], letters, "invalid option");
    if (!takes_value || optarg || known[2] == ':') return optopt;
    if (optind < count) return optarg = words[optind++], optopt;
    return *letters == ':' ? ':' : refuse(words[0], letters, "option requires an argument");
}
