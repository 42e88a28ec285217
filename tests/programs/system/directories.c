/* Directories, symbolic links and renaming. */
#include "show.h"
#include <dirent.h>
#include <ftw.h>
#include <limits.h>

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return place->level ? remove(path) : 0;
}

static void list(const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++)
        printf("%s:%d%c", entries[i]->d_name, entries[i]->d_type, i + 1 < count ? ' ' : '\n');
}

static int count_entries(DIR *directory)
{
    int count = 0;
    while (readdir(directory))
        count++;
    return count;
}

int main(void)
{
    char start[PATH_MAX], path[PATH_MAX] = "", name[300] = "";
    struct stat status;
    size_t prefix = strlen(getcwd(start, sizeof start));
    SHOW(getcwd(path, 1) ? 0 : -1);
    SHOW(mkdir("a", 0777) || mkdir("a/b/", 0777));
    SHOW(mkdir("a", 0777));
    SHOW(mkdir("a/.", 0777));
    SHOW(mkdir("x/y", 0777));
    put("a/b/file", "text");
    SHOW(symlink("b/file", "a/relative") || symlink("a/b", "shortcut") || symlink("loop", "loop"));
    SHOW(symlink(strcat(strcpy(path, start), "/a/b/file"), "absolute") || symlink("gone", "dangling"));
    list(".");
    list("shortcut/..");

    SHOW(stat("a/relative", &status) ? -1 : status.st_size);
    SHOW(stat("absolute", &status) ? -1 : status.st_size);
    SHOW(lstat("a/relative", &status) ? -1 : S_ISLNK(status.st_mode) * status.st_size);
    SHOW(lstat("shortcut/", &status) ? -1 : S_ISDIR(status.st_mode));
    SHOW(stat("loop", &status));
    SHOW(stat("dangling", &status));
    SHOW(stat(memset(name, 'n', 299), &status));
    SHOW(open("absolute", O_RDONLY | O_NOFOLLOW));
    SHOW(open("dangling", O_WRONLY | O_CREAT | O_EXCL, 0600));
    SHOW(close(open("dangling", O_WRONLY | O_CREAT, 0600)) || access("gone", F_OK));
    SHOW(readlink("a/relative", path, 3));
    SHOW(readlink("a", path, 3));
    puts(realpath("shortcut/../relative", path) + prefix);

    int directory = open("a/b", O_RDONLY | O_DIRECTORY);
    SHOW(read(directory, path, 1));
    SHOW(chdir("shortcut"));
    SHOW(chdir("file"));
    SHOW(rename("../../a", "../../moved"));
    puts(getcwd(path, sizeof path) + prefix);
    SHOW(fstatat(directory, "file", &status, 0));
    SHOW(mkdirat(directory, "../c", 0700) || chdir(start) || access("moved/c", F_OK));
    SHOW(renameat2(directory, "file", AT_FDCWD, "gone", RENAME_NOREPLACE));
    SHOW(rename("moved", "moved/b/inside"));
    SHOW(rmdir("moved"));
    SHOW(unlink("moved"));
    SHOW(rmdir("gone"));
    SHOW(unlink("gone/"));
    SHOW(rename("gone", "new/"));
    SHOW(symlink("gone", "new/"));
    SHOW(link("gone", "new/"));
    SHOW(lchmod("gone", 0640) || stat("gone", &status) ? -1 : (long)status.st_mode);
    SHOW(lchmod("dangling", 0640));

    for (int i = 0; i < 1500; i++) {
        sprintf(path, "moved/c/a-name-of-some-length-%d", i);
        close(creat(path, 0600));
    }
    DIR *large = opendir("moved/c");
    readdir(large);
    long second = telldir(large);
    SHOW(count_entries(large));
    /* QEMU passes on the host's positions, which need 64 bits. */
    if (sizeof second == 8) {
        seekdir(large, second);
        SHOW(count_entries(large));
    }
    rewinddir(large);
    SHOW(count_entries(large));
    SHOW(nftw(".", remove_entry, 4, FTW_DEPTH | FTW_PHYS));
    list(".");
    return 0;
}
