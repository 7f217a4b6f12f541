/* Records every match of a server into a folder. A match's own thread only copies bytes; one thread of the
 * folder's compresses and writes them. Whatever goes wrong stops that recording, with a line in the log, and
 * leaves the match running. */
#pragma once
#include "net/server.h"

enum { RECORD_DEFAULT_MEGABYTES = 10240 };

/* Texts are borrowed for the folder's life. */
typedef struct {
    const char *path;    /* made if it is missing, though not its parents */
    long long megabytes; /* the most that all recordings in it may take; 0 for the default */
    /* Optional. The server's first match is then NAME.urec, and the others NAME-2.urec and so on. A file that
     * exists is never written to. */
    const char *name;
} record_options;

typedef struct record_folder record_folder;

/* Before the server runs. NULL on a fault. */
record_folder *record_folder_open(server *s, const record_options *options, fault *err);
/* After the server has stopped, and before server_destroy(). Waits for the last writes. False if any
 * recording is incomplete. */
bool record_folder_close(record_folder *folder);
