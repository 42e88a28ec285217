/* Opening, reading, writing, seeking, resizing and describing files. */
#include "show.h"
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <sys/uio.h>

int main(void)
{
    char text[64] = "", tail[8] = "";
    char *volatile nowhere = (char *)8;
    struct stat status, other;
    umask(027);
    int file = open("data", O_RDWR | O_CREAT | O_EXCL, 0666);
    SHOW(open("data", O_RDWR | O_CREAT | O_EXCL, 0666));
    SHOW(open("absent", O_RDONLY));
    SHOW(open("data/below", O_RDONLY));
    SHOW(open("data/", O_RDONLY));
    SHOW(open("data", O_RDONLY | O_DIRECTORY));
    SHOW(open("", O_RDONLY));
    SHOW(open(".", O_WRONLY));
    SHOW(open("new/", O_WRONLY | O_CREAT, 0600));

    SHOW(write(file, "hello, world", 12));
    SHOW(lseek(file, -5, SEEK_END));
    SHOW(read(file, text, sizeof text));
    SHOW(read(file, text, sizeof text));
    SHOW(lseek(file, -13, SEEK_CUR));
    SHOW(pwrite(file, "J", 1, 0));
    SHOW(pwrite(file, "!", 1, 20));
    SHOW(lseek(file, 0, SEEK_CUR));
    struct iovec pieces[] = {{text, 5}, {NULL, 0}, {tail, 7}};
    SHOW(preadv(file, pieces, 3, 0));
    printf("%s|%s\n", text, tail);
    SHOW(writev(file, pieces, 3));
    SHOW(write(file, nowhere, 1));
    SHOW(write(99, text, 1));
    SHOW(read(open("data", O_WRONLY), text, 1));

    SHOW(fstat(file, &status));
    printf("mode %o, size %ld, links %d\n", status.st_mode, (long)status.st_size, (int)status.st_nlink);
    SHOW(link("data", "twin"));
    SHOW(stat("twin", &other));
    SHOW(other.st_ino == status.st_ino && other.st_dev == status.st_dev && other.st_nlink == 2);
    SHOW(chmod("twin", 0604) || fstat(file, &status) ? -1 : (long)status.st_mode);
    SHOW(fchmod(file, 0700) || access("data", X_OK));
    SHOW(access("absent", F_OK));
    SHOW(fchown(file, getuid(), -1));
    struct timespec times[] = {{1000, 5}, {2000, 7}};
    SHOW(utimensat(AT_FDCWD, "data", times, 0));
    times[0].tv_nsec = UTIME_OMIT, times[1].tv_sec = 3000;
    SHOW(futimens(file, times) || stat("data", &status));
    printf("accessed %ld, modified %ld\n", (long)status.st_atime, (long)status.st_mtime);
    struct statx extended;
    SHOW(statx(AT_FDCWD, "data", 0, STATX_BASIC_STATS, &extended));
    printf("mode %o, size %ld, modified %ld\n", extended.stx_mode, (long)extended.stx_size,
           (long)extended.stx_mtime.tv_sec);
    struct statvfs volume;
    SHOW(statvfs(".", &volume) ? -1 : (long)volume.f_namemax);

    SHOW(ftruncate(file, 5) || lseek(file, 0, SEEK_END) != 5);
    SHOW(truncate("data", 3) || lseek(file, 0, SEEK_END) != 3);
    SHOW(posix_fallocate(file, 0, 4) || lseek(file, 0, SEEK_END) != 4);
    int appender = open("data", O_WRONLY | O_APPEND | O_CLOEXEC);
    SHOW(write(appender, "end", 3));
    SHOW(lseek(appender, 0, SEEK_CUR));
    SHOW(fcntl(appender, F_GETFD));
    SHOW(fcntl(appender, F_GETFL) & (O_ACCMODE | O_APPEND));
    SHOW(fsync(appender));
    SHOW(flock(file, LOCK_EX));
    struct flock lock = {.l_type = F_WRLCK};
    SHOW(fcntl(file, F_SETLK, &lock) || fcntl(file, F_GETLK, &lock) ? -1 : lock.l_type == F_UNLCK);
    lock.l_type = F_WRLCK;
    SHOW(fcntl(file, F_SETLK, &(struct flock){.l_type = F_UNLCK}) || fcntl(file, F_OFD_SETLK, &lock));

    int copy = open("copy", O_RDWR | O_CREAT, 0600), waiting = 0;
    off_t offset = 4;
    SHOW(sendfile(copy, file, &offset, 100));
    SHOW(offset);
    SHOW(lseek(copy, 1, SEEK_SET) < 0 || ioctl(copy, FIONREAD, &waiting) ? -1 : waiting);
    SHOW(isatty(copy));
    SHOW(unlink("copy") || fstat(copy, &status) ? -1 : (long)status.st_nlink);
    SHOW(pread(copy, text, 9, 0));

    FILE *scratch = tmpfile();
    int number = 0;
    SHOW(fprintf(scratch, "1234") < 0 || fseek(scratch, 0, SEEK_SET) || fscanf(scratch, "%d", &number) != 1);
    SHOW(number);
    SHOW(read(open("/dev/zero", O_RDONLY), text, 9) + text[0]);
    SHOW(read(open("/dev/null", O_RDONLY), text, 9));
    SHOW(write(open("/dev/null", O_WRONLY | O_CREAT | O_TRUNC, 0666), text, 9));
    SHOW(read(open("/dev/urandom", O_RDONLY), text, 9));
    SHOW(read(open("/proc/self/exe", O_RDONLY), text, 4) == 4 && !memcmp(text, "\177ELF", 4));
    return 0;
}
