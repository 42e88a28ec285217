/* Options and fields, as programs take them apart. */
#define _GNU_SOURCE
#include <string.h>
#include <unistd.h>

#include "check.h"

int main(void) {
    char *words[] = {"program", "-vn5", "-x", "-n", "-v", "--", "-v", NULL};
    CHECK(getopt(7, words, ":vn:") == 'v' && optind == 1);
    CHECK(getopt(7, words, ":vn:") == 'n' && !strcmp(optarg, "5"));
    CHECK(getopt(7, words, ":vn:") == '?' && optopt == 'x');
    CHECK(getopt(7, words, ":vn:") == 'n' && optarg == words[4]);
    CHECK(getopt(7, words, ":vn:") == -1 && optind == 6);
    optind = 3;
    CHECK(getopt(4, words, ":vn:") == ':' && optopt == 'n');

    char line[8], *rest = line;
    CHECK(mempcpy(line, "a,;bc", 6) == line + 6);
    CHECK(!strcmp(strsep(&rest, ",;"), "a") && !*strsep(&rest, ",;"));
    CHECK(!strcmp(strsep(&rest, ",;"), "bc") && !strsep(&rest, ",;"));
    return failures;
}
