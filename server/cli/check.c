/* `understudy check`: compiles brain files as a match would, and prints the schema, the reference and the
 * shipped brains. */
#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/options.h"
#include "base/sys.h"
#include "brain/shelf.h"
#include "cli/commands.h"

typedef struct {
    json_t *files; /* path -> text: the ones to check */
    int status;
} job;

/* Names come from the files, and a terminal obeys control characters. */
static void print_line(FILE *to, const char *text) {
    for (; *text; text++)
        fputc((uint8_t)*text < ' ' || *text == 0x7f ? '?' : *text, to);
    fputc('\n', to);
}

static void report(job *j, const fault *err, int status) {
    print_line(stderr, err->message);
    j->status = status > j->status ? status : j->status;
}

static bool read_text(json_t *files, const char *path, fault *err) {
    buffer text = {0};
    bool good = file_read(path, LIMIT_BRAIN_BYTES, &text, err);
    if (good && memchr(text.data, 0, text.size))
        good = fail(err, "bad_brain", "%s:1:1: this is not UTF-8 text; save it as UTF-8", path);
    good = good && (json_object_set_new_nocheck(files, path,
                                                json_stringn_nocheck((char *)text.data, text.size)) == 0 ||
                    fail_memory(err));
    buffer_free(&text);
    return good;
}

static const embedded_file *find_shipped(const char *name) {
    char path[LIMIT_NAME_BYTES + 16];
    snprintf(path, sizeof path, "brains/%s.yaml", name);
    return embedded_find(path);
}

/* Adds the folder's brain files. With `only`, just the one of that name. */
static bool read_folder(json_t *files, const char *folder, const char *only, fault *err) {
    buffer entries = {0}, path = {0};
    bool good = folder_list(folder[0] ? folder : ".", &entries);
    for (size_t at = 0; good && at < entries.size; at += strlen((char *)entries.data + at) + 1) {
        const char *entry = (char *)entries.data + at;
        char name[LIMIT_NAME_BYTES + 1];
        if (entry[0] == '.' || !brain_name_from_path(entry, name) || strcmp(name, entry) == 0 ||
            (only && strcmp(name, only) != 0))
            continue;
        buffer_clear(&path);
        buffer_printf(&path, "%s%s%s", folder,
                      folder[0] && !strchr("/\\", folder[strlen(folder) - 1]) ? "/" : "", entry);
        good = path.failed ? fail_memory(err) : read_text(files, (char *)path.data, err);
    }
    buffer_free(&entries);
    buffer_free(&path);
    return good;
}

static void read_argument(job *j, const char *argument) {
    fault err = {0};
    buffer resolved = {0};
    size_t before = json_object_size(j->files);
    const embedded_file *shipped = path_resolve(argument, &resolved) ? NULL : find_shipped(argument);
    buffer_free(&resolved);
    if (shipped)
        json_object_set_new(j->files, argument, json_string(shipped->text));
    else if (!read_folder(j->files, argument, NULL, &err) &&
             (err.code || !read_text(j->files, argument, &err)))
        report(j, &err, strcmp(err.code, "bad_brain") == 0 ? EXIT_FINDING : EXIT_USAGE);
    else if (json_object_size(j->files) == before && !json_object_get(j->files, argument))
        fault_set(&err, "bad_usage", "%s holds no .yaml file", argument), report(j, &err, EXIT_USAGE);
}

static const char *find_named(json_t *files, const char *name) {
    const char *path;
    json_t *text;
    char other[LIMIT_NAME_BYTES + 1];
    json_object_foreach(files, path,
                        text) if (brain_name_from_path(path, other) && strcmp(other, name) == 0) return path;
    return NULL;
}

static bool find_parent_name(const json_t *text, char *name) {
    node_pool pool = {0};
    fault ignored;
    const tree_node *extends = tree_get(
        tree_parse(&pool, "", json_string_value(text), json_string_length(text), &ignored), "extends");
    bool found = extends && brain_name_from_path(extends->text, name);
    node_pool_free(&pool);
    return found;
}

/* Adds what the file extends: from beside it, as `serve --brains` would, or else from among the arguments. */
static void add_ancestors(const job *j, json_t *files, const char *path) {
    char parent[LIMIT_NAME_BYTES + 1], folder[4096];
    size_t length = strlen(path);
    while (length && !strchr("/\\", path[length - 1]))
        length--;
    snprintf(folder, sizeof folder, "%.*s", (int)length, path);
    while (path && find_parent_name(json_object_get(files, path), parent) && !find_named(files, parent)) {
        fault ignored;
        read_folder(files, folder, parent, &ignored);
        if (!(path = find_named(files, parent)) && (path = find_named(j->files, parent)))
            json_object_set_nocheck(files, path, json_object_get(j->files, path));
    }
}

static bool is_entered(const brain *b, uint32_t state) {
    const brain_state *s = &b->states.items[state];
    bool entered = s->rule || s->set[STATE_WEIGHT].count || state == b->default_state;
    for (uint32_t from = 0; from < b->states.count; from++) {
        setting next = b->states.items[from].set[STATE_NEXT];
        for (uint32_t i = 0; i < next.count; i++)
            entered |= from != state && b->clauses.items[next.index + i].value.index == state;
    }
    return entered;
}

static void describe(const char *path, const brain *b) {
    buffer line = {0};
    buffer_printf(&line, "%s: ok; states", path);
    for (uint32_t i = 0; i < b->states.count; i++)
        buffer_printf(
            &line, "%s %s%s", i ? "," : "", b->states.items[i].name,
            is_entered(b, i) ? "" : " (never entered: it has no when or weight, and no next leads to it)");
    for (uint32_t i = 0; i < b->actions.count; i++)
        buffer_printf(&line, "%s %s%s", i ? "," : "; buttons", b->actions.items[i].name,
                      b->actions.items[i].needed ? "" : " (optional)");
    print_line(stdout, line.failed ? path : (char *)line.data);
    buffer_free(&line);
}

static void check_file(job *j, const char *path, json_t *text) {
    vocabulary words;
    fault err;
    char name[LIMIT_NAME_BYTES + 1];
    json_t *files = json_object();
    brain_shelf *shelf = vocabulary_init(&words) ? brain_shelf_create(&words) : NULL;
    bool good = (shelf && json_object_set_nocheck(files, path, text) == 0) || fail_memory(&err);
    if (good)
        add_ancestors(j, files, path);
    struct shelf_entry *entry;
    const brain *b = good && brain_shelf_put(shelf, files, NULL, &err) && brain_name_from_path(path, name)
                         ? shelf_take(shelf, name, &entry, &err)
                         : NULL;
    if (b)
        describe(path, b);
    else
        report(j, &err, EXIT_FINDING);
    json_decref(files);
    brain_shelf_destroy(shelf);
    vocabulary_deinit(&words);
}

static int print_schema(void) {
    json_t *schema = brain_schema();
    bool good = json_dumpf(schema, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(7)) == 0 && puts("") >= 0;
    json_decref(schema);
    return good ? EXIT_FINE : EXIT_USAGE;
}

static int print_reference(void) {
    buffer text = {0};
    brain_reference(&text);
    bool good = !text.failed && fputs((char *)text.data, stdout) >= 0;
    buffer_free(&text);
    return good ? EXIT_FINE : EXIT_USAGE;
}

static int print_shipped(const char *name) {
    const embedded_file *file = find_shipped(name);
    if (file)
        return fputs(file->text, stdout) >= 0 ? EXIT_FINE : EXIT_USAGE;
    fprintf(stderr, "no such brain is shipped; expected one of");
    for (file = embedded_files; file->path; file++) {
        char shipped[LIMIT_NAME_BYTES + 1];
        if (brain_name_from_path(file->path, shipped) && find_shipped(shipped) == file)
            fprintf(stderr, " %s", shipped);
    }
    fputc('\n', stderr);
    return EXIT_USAGE;
}

int command_check(int argc, char **argv) {
    bool schema = false, reference = false;
    const char *print = NULL;
    const option options[] = {
        {"schema", NULL, "Print the JSON Schema of a brain file, for an editor", .flag = &schema},
        {"reference", NULL, "Print every key, word and behaviour", .flag = &reference},
        {"print", "NAME", "Print a shipped brain, to read or to copy", .text = &print},
    };
    command_line line = {
        "understudy check BRAIN...",
        "Validates brain files. Each BRAIN is a file, a folder of them or a shipped brain's name.\n"
        "Exits with 1 if one is wrong, and with 2 if one cannot be read.",
        options,
        COUNT_OF(options),
        0,
        1 << 20};
    job j = {0};
    if (!options_parse(&line, &argc, &argv, &j.status))
        return j.status;
    if (schema || reference || print)
        return schema ? print_schema() : reference ? print_reference() : print_shipped(print);
    if (!argc) {
        fprintf(stderr, "expected a brain file or a folder; see understudy check --help\n");
        return EXIT_USAGE;
    }
    j = (job){json_object(), EXIT_FINE};
    for (int i = 0; i < argc; i++)
        read_argument(&j, argv[i]);
    const char *path;
    json_t *text;
    json_object_foreach(j.files, path, text) check_file(&j, path, text);
    json_decref(j.files);
    return j.status;
}
