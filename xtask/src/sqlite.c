/* Runs a file of SQL on a database in memory, and prints the rows. */
#include <sqlite3.h>
#include <stdio.h>

static int print_row(void *unused, int count, char **values, char **names) {
    for (int column = 0; column < count; column++)
        printf("%s%c", values[column] ? values[column] : "NULL", column + 1 < count ? '|' : '\n');
    return 0;
}

int main(int argc, char **argv) {
    static char script[1 << 16];
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    sqlite3 *database;
    if (!file || !fread(script, 1, sizeof script - 1, file) || sqlite3_open(":memory:", &database))
        return 2;
    if (sqlite3_exec(database, script, print_row, NULL, NULL) == SQLITE_OK)
        return 0;
    puts(sqlite3_errmsg(database));
    return 1;
}
