#include "tests/support/paths.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char scratch[] = "/tmp/understudy-test-XXXXXX";
static pid_t scratch_owner;

static const char *join(const char *folder, const char *name) {
    static char paths[8][1024];
    static unsigned next;
    char *path = paths[next++ % 8];
    snprintf(path, sizeof paths[0], "%s/%s", folder, name);
    return path;
}

const char *path_built(const char *name) {
    const char *folder = getenv("UNDERSTUDY_BUILD");
    return join(folder ? folder : "build", name);
}

const char *path_data(const char *name) {
    const char *folder = getenv("UNDERSTUDY_DATA");
    const char *path = folder && *folder ? join(folder, name) : NULL;
    if (path && access(path, R_OK) == 0)
        return path;
    printf("skipped: %s is missing; pass DATA=the folder of public levels\n", name);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *where) {
    (void)info, (void)kind, (void)where;
    return remove(path);
}

static void remove_scratch(void) {
    if (scratch_owner == getpid())
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *path_scratch(const char *name) {
    if (!scratch_owner) {
        if (!mkdtemp(scratch))
            abort();
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return join(scratch, name);
}
