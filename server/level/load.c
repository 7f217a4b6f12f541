/* Opens a level file and hands it to the reader for its format, which is told by what the file holds and not
 * by its name. */
#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "level/draft.h"
#include "level/mesh.h"
#include "level/readers.h"
#include "level/text_grid.h"

static axes mesh_axes(const level_options *options) {
    return axes_unflipped(options->axes.dims == 3 ? options->axes : axes_3d(true, true));
}

static void read_saved(level *l, source *s, const json_t *root) {
    bool has_mesh = json_object_get(root, "mesh") || json_object_get(root, "navmesh");
    source_check(s, wire_read_saved(l, root,
                                    has_mesh || s->options.axes.dims == 3 ? mesh_axes(&s->options) : AXES_2D,
                                    s->err));
    snprintf(l->rule, sizeof l->rule, "as the saved level gives it");
}

/* Files that lie beside levels, and are easily taken for them. */
static const char *companion_of(const json_t *root) {
    if (doc_is(root, DOC_TAG, "project") || json_object_get(root, "levelPaths"))
        return "an Ogmo project; pass one of its levels (.oel or .json)";
    if (doc_is(root, DOC_TAG, "template") || doc_is(root, "type", "template"))
        return "a Tiled template; pass a map that uses it";
    if (doc_is(root, "type", "world") || json_object_get(root, "maps"))
        return "a Tiled world; pass one of its maps";
    if (doc_is(root, DOC_TAG, "tileset") || json_object_get(root, "tilecount"))
        return "a Tiled tileset; pass a map that uses it";
    if (json_object_get(root, DOC_TAG) && json_object_get(root, "ogmoVersion"))
        return "an Ogmo 3 level saved as XML, which is not read; save it as JSON";
    return NULL;
}

static void read_document(level *l, source *s, json_t *root) {
    draft d = {.source = s, .level = l};
    const json_t *layers = json_object_get(root, "layers");
    bool is_ldtk = json_object_get(root, "defs") || json_object_get(root, "layerInstances");
    if (companion_of(root))
        source_fail(s, "this is %s", companion_of(root));
    else if (is_ldtk)
        ldtk_read(&d, root);
    else if (json_object_get(root, "ogmoVersion") ||
             json_object_get(json_array_get(layers, 0), "gridCellWidth"))
        ogmo3_read(&d, root);
    else if (doc_is(root, DOC_TAG, "map") || layers)
        tiled_read(&d, root);
    else if (doc_is(root, DOC_TAG, "level"))
        ogmo2_read(&d, root);
    else
        source_fail(s, "this is not a level; expected a Tiled map, an LDtk project, an Ogmo level, or what "
                       "`understudy level --json` prints");
    if (!is_ldtk && s->options.name)
        level_note(l, "--level is not used: the file holds one level\n");
    draft_finish(&d);
    draft_free(&d);
}

static bool has_editor_ending(const char *path) {
    static const char *const endings[] = {".tmx", ".tmj", ".json", ".xml", ".ldtk", ".ldtkl", ".oel"};
    const char *dot = strrchr(path, '.');
    return dot && name_index(dot, endings, COUNT_OF(endings)) >= 0;
}

static void read_text(level *l, source *s, buffer *text) {
    const char *start = (const char *)text->data;
    if (doc_recognise(start)) {
        json_t *root = doc_parse(s, text);
        buffer_free(text);
        if (wire_recognise(root) && !json_object_get(root, DOC_TAG) && !companion_of(root))
            read_saved(l, s, root);
        else if (root)
            read_document(l, s, root);
        json_decref(root);
    } else if (godot_recognise(start)) {
        godot_read(l, s, start, mesh_axes(&s->options));
        snprintf(l->rule, sizeof l->rule, "everything off the NavigationMesh");
    } else if (obj_recognise(start)) {
        source_check(s, obj_read(l, start, mesh_axes(&s->options), s->err));
        snprintf(l->rule, sizeof l->rule, "every face of the mesh");
    } else if (*start && has_editor_ending(s->path.text)) {
        source_fail(s, "line 1: this is not XML or JSON, which start with '<' or '{'");
    } else if (number_grid_recognise(start, s->path.text)) {
        draft d = {.source = s, .level = l};
        number_grid_read(&d, start);
        draft_finish(&d);
        draft_free(&d);
    } else {
        source_check(s, text_grid_read(l, start, s->options.solid, s->err));
    }
    if (l->mesh.vertices.count && s->options.axes.dims == 2)
        source_fail(s, "a mesh needs a 3D world; set the world's `dims` to 3");
}

bool file_read_level(level *l, const char *path, const level_options *options, fault *err) {
    source s = {.options = *options, .err = err};
    if (s.options.solid && !*s.options.solid)
        s.options.solid = NULL;
    if (s.options.name && !*s.options.name)
        s.options.name = NULL;
    if (strlen(path) >= sizeof s.path.text)
        return fail(err, "over_limit", "the level's path is longer than %zu bytes", sizeof s.path.text - 1);
    if (options->root)
        s.path = source_beside(&s.path, path);
    else
        snprintf(s.path.text, sizeof s.path.text, "%s", path);
    buffer text = {0};
    if (source_read(&s, &s.path, &text)) {
        read_text(l, &s, &text);
        if (s.failed)
            fault_prefix(err, "%s: ", s.path.text);
    }
    buffer_free(&text);
    return !s.failed;
}

level *level_load(const char *path, const level_options *options, fault *err) {
    level_options given = options ? *options : (level_options){0};
    level *l = level_create(err);
    if (l && file_read_level(l, path, &given, err)) {
        float flip = (given.axes.dims ? given.axes : level_default_axes(l)).flip;
        if (level_apply_transform(l, (level_transform){.scale = v3(1, flip, 1)}, err) && level_finish(l, err))
            return l;
        fault_prefix(err, "%s: ", path);
    }
    level_destroy(l);
    return NULL;
}
