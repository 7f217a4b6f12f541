/* Wavefront .obj files, as raw geometry: the `v` and `f` lines, with everything else passed over. */
#include <ctype.h>
#include <string.h>

#include "level/mesh.h"

/* Passes blanks, and a backslash that joins two lines. */
static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t");
        if (at[0] != '\\' || (at[1] != '\n' && at[1] != '\r'))
            return at;
        at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
    }
}

static bool at_end(const char *at) {
    return strchr("\r\n#", *at) != NULL;
}

static const char *next_line(const char *at) {
    at += strcspn(at, "\r\n");
    at += *at == '\r';
    return at + (*at == '\n');
}

static bool has_keyword(const char *line, char keyword) {
    return line[0] == keyword && isblank((uint8_t)line[1]);
}

bool obj_recognise(const char *text) {
    for (; *text; text = next_line(text)) {
        const char *line = skip_blanks(text);
        if (has_keyword(line, 'v') && strspn(skip_blanks(line + 1), "+-.0123456789") > 0)
            return true;
    }
    return false;
}

static bool read_vertex(level_mesh *mesh, const char *at, axes a, fault *err) {
    double xyz[3];
    for (int i = 0; i < 3; i++) {
        char *end;
        at = skip_blanks(at);
        xyz[i] = strtod(at, &end);
        if (at_end(at) || end == at || !(isspace((uint8_t)*end) || at_end(end) || skip_blanks(end) != end))
            return fail_level(err, "expected three numbers after \"v\", with '.' as the decimal point");
        at = end;
    }
    return mesh_add_vertex(mesh, a, xyz, err);
}

static bool read_face(level_mesh *mesh, const char *at, fault *err) {
    uint32_t corners[MOST_CORNERS];
    size_t count = 0;
    long long known = mesh->vertices.count;
    for (at = skip_blanks(at); !at_end(at); at = skip_blanks(at + strcspn(at, " \t\r\n\\"))) {
        long long index = strtoll(at, NULL, 10);
        if (index == 0 || index > known || index < -known)
            return fail_level(err, "the face has the vertex index \"%.*s\"; expected 1 to %lld",
                              (int)minf((float)strcspn(at, "/ \t\r\n"), 20), at, known);
        if (count == MOST_CORNERS)
            return fail(err, "over_limit", "the face has more than %d corners; export it as triangles",
                        MOST_CORNERS);
        corners[count++] = (uint32_t)(index < 0 ? known + index : index - 1);
    }
    if (count < 3)
        return fail_level(err, "the face is degenerate: it has %zu corners; expected at least 3", count);
    return mesh_add_face(mesh, corners, count, err);
}

static bool has_too_many_faces(const char *text) {
    size_t faces = 0;
    for (; text && faces <= LIMIT_LEVEL_TRIANGLES; text = strchr(text + 1, '\n'))
        faces += text[1] == 'f';
    return faces > LIMIT_LEVEL_TRIANGLES;
}

bool obj_read(level *l, const char *text, axes a, fault *err) {
    if (*text && has_too_many_faces(text))
        return fail_limit(err, LEVEL_TRIANGLES, "the mesh has too many triangles");
    for (int number = 1; *text; text = next_line(text), number++) {
        const char *line = skip_blanks(text);
        if ((has_keyword(line, 'v') && !read_vertex(&l->mesh, line + 1, a, err)) ||
            (has_keyword(line, 'f') && !read_face(&l->mesh, line + 1, err))) {
            fault_prefix(err, "line %d: ", number);
            return false;
        }
    }
    return l->mesh.triangles.count || fail_level(err, "the file has vertices but no faces (\"f\" lines)");
}
