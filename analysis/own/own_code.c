/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_code.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/own/packages.h"
#include "base/text.h"
#include "nolibc/spelling.h"

/* Both paths are normalized. */
struct code {
    char *object;
    char *file;
};

/* False for a file that cannot be anyone's own. Release the code either way. */
static bool code_init(struct code *code, const char *object, const char *file)
{
    *code = (struct code){path_normalized(object), path_normalized(file)};
    return file[0] != '\0' && path_base(file)[0] != '<' && !text_equal(file, NAME_UNKNOWN) &&
           !path_is_algprofs(code->object) && !path_is_algprofs(code->file);
}

static void code_release(struct code *code)
{
    free(code->object);
    free(code->file);
}

static bool is_under(const char *path, const char *directory)
{
    const char *rest = text_after(path, directory);
    return rest != NULL && (rest[0] == '\0' || rest[0] == '/' || text_equal(directory, "/"));
}

static bool is_under_root(const struct own_code *own, const char *path)
{
    for (size_t i = 0; path != NULL && i < own->roots.count; i++) {
        if (is_under(path, own->roots.texts[i]))
            return true;
    }
    return false;
}

/* Takes over the path. */
static bool leads_under_root(const struct own_code *own, char *path)
{
    char *real = realpath(path, NULL);
    bool leads = is_under_root(own, real);
    free(real);
    free(path);
    return leads;
}

/* A relative name may start from the current directory, the chosen one, or any above that. */
static bool is_in_directory(const struct own_code *own, struct code code)
{
    if (is_under_root(own, code.file) || leads_under_root(own, text_copy(code.file)))
        return true;
    const char *root = own->roots.texts[0];
    for (size_t end = strlen(root); code.file[0] != '/' && end > 1; end--) {
        if ((root[end] == '\0' || root[end] == '/') &&
            leads_under_root(own, text_format("%.*s/%s", (int)end, root, code.file)))
            return true;
    }
    return false;
}

static void add_spellings(struct own_code *own)
{
    char *current = own->directory[0] != '/' ? realpath(".", NULL) : NULL;
    char *absolute = current ? path_join(current, own->directory) : text_copy(own->directory);
    char *real = realpath(own->directory, NULL);
    names_take(&own->roots, real != NULL ? real : path_normalized(absolute));
    names_take(&own->roots, path_normalized(absolute));
    names_take(&own->roots, path_normalized(own->directory));
    free(absolute);
    free(current);
}

static bool is_in_local_tree(const char *path)
{
    char *tree = path_local_tree(path);
    bool is_in_one = tree != NULL;
    free(tree);
    return is_in_one;
}

static bool is_own_by_default(const struct own_code *own, struct code code)
{
    if (path_is_packaged(code.file))
        return false;
    if (is_in_local_tree(code.file))
        return is_under_root(own, code.file);
    if (is_under_root(own, code.object) ||
        (!is_in_local_tree(code.object) && !path_is_packaged(code.object)))
        return true;
    /* An installed object names the directory that it was built in, which may be any. If that is
     * on this machine, the user has built it. */
    return code.file[0] == '/' && path_is_file(code.file);
}

/* The tree in /opt or /usr/local that this code shows to be a project and no package, or NULL. */
static char *project_of(struct code code)
{
    if (path_is_packaged(code.file) || path_is_packaged(code.object))
        return NULL;
    bool is_library = text_matches_any(code.object, PATTERNS("*/lib/*", "*/lib64/*"));
    char *tree = path_local_tree(code.file);
    if (tree == NULL)
        return is_library ? NULL : path_local_tree(code.object);
    /* A package's headers are compiled into the user's objects too. */
    bool is_compiled =
        spelling_is_unit(code.file) || text_matches_any(code.file, PATTERNS("*.C", "*.rs", "*.go"));
    if (is_compiled && (!is_in_local_tree(code.object) || is_under(code.object, tree) ||
                        (!is_library && path_is_file(code.file))))
        return tree;
    free(tree);
    return NULL;
}

static struct key key_of(const struct own_code *own, uint32_t function)
{
    struct key key = table_at(&own->profile->function_ids, function)->key;
    return (struct key){key.group, key.subject, 0};
}

/* Such trees are the user's if nothing else is, or if the user is working in one. */
static void add_projects(struct own_code *own)
{
    const struct profile *profile = own->profile;
    struct names projects = {0};
    struct table seen = {0};
    bool has_other = false;
    for (uint32_t i = 0; i < profile->function_ids.count; i++) {
        if (table_entry(&seen, key_of(own, i))->count++ > 0)
            continue;
        struct function function = profile_function(profile, i);
        struct code code;
        bool may_be_own = code_init(&code, function.object, function.file);
        char *project = may_be_own ? project_of(code) : NULL;
        if (project != NULL)
            names_take(&projects, project);
        has_other = has_other || (may_be_own && is_own_by_default(own, code));
        code_release(&code);
    }
    char *current = realpath(".", NULL);
    for (size_t i = 0; i < projects.count; i++) {
        if (!has_other || (current != NULL && is_under(current, projects.texts[i])))
            names_add(&own->roots, projects.texts[i]);
    }
    free(current);
    table_release(&seen);
    names_release(&projects);
}

void own_code_init(struct own_code *own, const struct profile *profile, const char *directory)
{
    *own = (struct own_code){.profile = profile, .directory = directory};
    if (directory != NULL)
        add_spellings(own);
    else
        add_projects(own);
}

void own_code_release(struct own_code *own)
{
    names_release(&own->roots);
    table_release(&own->answers);
}

bool own_code_has(struct own_code *own, uint32_t function, uint32_t file)
{
    uint32_t object = key_of(own, function).group;
    struct entry *answer = table_entry(&own->answers, (struct key){object, file, 0});
    if (answer->count == 0) {
        struct code code;
        bool is_own =
            code_init(&code, profile_name(own->profile, object),
                      profile_name(own->profile, file)) &&
            (own->directory != NULL ? is_in_directory(own, code) : is_own_by_default(own, code));
        answer->count = 1 + is_own;
        code_release(&code);
    }
    return answer->count > 1;
}
