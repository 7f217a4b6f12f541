/* Where tests and benchmarks find programs and public data. Results last for the next seven calls. */
#pragma once

/* A file in the build folder, such as "understudy". */
const char *path_built(const char *name);
/* A file under DATA, or NULL (after saying that the check is skipped) when it is missing. */
const char *path_data(const char *name);
/* A path in this process's own temporary folder, which is removed at exit. */
const char *path_scratch(const char *name);
