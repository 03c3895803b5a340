/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/owners.h"

#include <stdlib.h>

#include "analysis/own/own_lines.h"

/* What owns the cost of a path if that is a library's. */
struct caller {
    struct path_owner owner; /* its path is PATH_NONE if there is none */
    bool is_own;             /* and within the component */
};

static struct path_owner owner_at(const struct owners *owners, uint32_t path, uint32_t callee)
{
    return (struct path_owner){
        path, {owners->frames.items[path].function, NOT_FOUND, 0, callee}, NOT_FOUND};
}

static struct library_role role_at(const struct owners *owners, uint32_t path)
{
    return owners->roles[owners->frames.items[path].function];
}

/* An allocator is a service even if its source is the user's. */
static struct caller caller_of(struct owners *owners, uint32_t number, struct caller caller)
{
    const struct profile *profile = owners->frames.profile;
    const struct own_frame *frames = owners->frames.items;
    struct path path = path_at(profile, number);
    struct frame frame = frame_at(profile, path.frame);
    if (frames[number].code != number)
        return frames[number].code != PATH_NONE ? (struct caller){caller.owner, false}
                                                : (struct caller){0};
    uint32_t below = frames[path.parent].code;
    if (below != PATH_NONE && role_at(owners, below).service == SERVICE_NONE) {
        if (frames[number].call == number)
            caller = (struct caller){
                {below, own_frames_caller(&owners->frames, number).line, NOT_FOUND}, true};
        else if (!caller.is_own && !frame.is_inlined && !role_at(owners, below).is_library)
            caller.owner = owner_at(owners, below, frame.function);
    }
    if (caller.owner.service_function == NOT_FOUND && !frame.is_inlined &&
        role_at(owners, number).service != SERVICE_NONE)
        caller.owner.service_function = frame.function;
    return caller;
}

static bool owns_itself(struct owners *owners, uint32_t path, struct caller caller)
{
    struct library_role role = role_at(owners, path);
    if (caller.owner.path == PATH_NONE)
        return true;
    return role.service == SERVICE_NONE && (own_frames_place(&owners->frames, path).path == path ||
                                            (!caller.is_own && !role.is_library));
}

static void find_owners(struct owners *owners)
{
    const struct profile *profile = owners->frames.profile;
    struct caller *callers = memory_zeroed(profile->paths.count + 1, sizeof *callers);
    owners->of_path = memory_zeroed(profile->paths.count + 1, sizeof *owners->of_path);
    for (uint32_t i = 1; i <= profile->paths.count; i++) {
        callers[i] = caller_of(owners, i, callers[path_at(profile, i).parent]);
        owners->of_path[i] =
            owns_itself(owners, i, callers[i]) ? owner_at(owners, i, NOT_FOUND) : callers[i].owner;
    }
    free(callers);
}

void owners_build(struct owners *owners, const struct profile *profile)
{
    *owners = (struct owners){0};
    own_frames_build(&owners->frames, profile, NULL);
    own_lines_gather(&owners->lines, &owners->frames);
    owners->roles = memory_zeroed(profile->function_ids.count, sizeof *owners->roles);
    for (uint32_t i = 0; i < profile->function_ids.count; i++) {
        struct function function = profile_function(profile, i);
        owners->roles[i] = function_is_code(function) ? library_role_of(function)
                                                      : (struct library_role){true, SERVICE_NONE};
    }
    if (owners->frames.items != NULL)
        find_owners(owners);
}

void owners_release(struct owners *owners)
{
    own_frames_release(&owners->frames);
    own_lines_release(&owners->lines);
    free(owners->roles);
    free(owners->of_path);
}
