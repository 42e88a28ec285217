#pragma once
#include <bits/seek.h>
#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
off_t lseek(int, off_t, int);
int close(int);
int unlink(const char *);
int isatty(int);
_Noreturn void _exit(int);

extern char *optarg;
extern int optind, opterr, optopt;
int getopt(int, char *const *, const char *);
