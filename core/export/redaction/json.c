#include "export/redaction/json.h"

#include "base/io/encoding.h"
#include "base/text.h"
#include "export/literals.h"
#include "export/output.h"
#include "formats/json-walk.h"

/* Beyond what any reader takes. */
enum { DEEPEST = 256 };

typedef enum { KEEP, BLANK, HOST, FILTER } Treatment;

/* A key that is let through. For an array, the treatment is that of each element. */
typedef struct Key {
    const char *name;
    Treatment treatment;
    const struct Key *members; /* of an object that is filtered */
} Key;

static const Key no_keys[] = {{0}};
static const Key frame_keys[] = {{"scalars"}, {"regions"}, {0}};
static const Key rank_keys[] = {{"mpi_rank"}, {"n_frames"}, {"frames", FILTER, frame_keys}, {0}};
static const Key profile_keys[] = {
    {"schema_version"},
    {"n_mpi_ranks"},
    {"total_frames"},
    {"frame_metric_names"},
    {"region_paths"},
    {"ranks", FILTER, rank_keys},
    {"run_id", BLANK},
    {"metadata", FILTER, no_keys},
    {0},
};

static const Key place_keys[] = {{"host", HOST}, {"node"}, {0}};
static const Key measurement_keys[] = {
    {"kind"},           {"version"},   {"ranks", FILTER, place_keys}, {"latency"},
    {"latency_spread"}, {"bandwidth"}, {"bandwidth_spread"},          {0},
};

typedef struct {
    ClewRedactor *redactor;
    ClewJsonWalk walk;
    ClewOutput output;
} Copy;

static void copy_members(Copy *copy, const Key *keys);

static void copy_item(Copy *copy, const Key *key) {
    ClewJsonWalk *walk = &copy->walk;
    GString *out = copy->output.buffer;
    if (key->treatment == FILTER && clew_json_walk_open(walk, '{')) {
        copy_members(copy, key->members);
        return;
    }
    g_autoptr(json_object) value = clew_json_walk_value(walk);
    const char *text =
        json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
    ClewQuark host = text && key->treatment == HOST
                         ? clew_redact_host(copy->redactor, clew_intern_text(text, -1))
                         : 0;
    if (key->treatment == KEEP)
        g_string_append(out, json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
    else if (text)
        clew_append_json_string(out, host ? clew_quark_text(host) : "");
    else
        g_string_append(out, "null");
    if (!walk->error)
        clew_output_step(&copy->output, 0, 1, &walk->error);
}

/* A whole array as json-c objects would take many times its size. */
static void copy_value(Copy *copy, const Key *key) {
    if (!clew_json_walk_open(&copy->walk, '[')) {
        copy_item(copy, key);
        return;
    }
    g_string_append_c(copy->output.buffer, '[');
    for (const char *lead = ""; clew_json_walk_more(&copy->walk, ']'); lead = ",") {
        g_string_append(copy->output.buffer, lead);
        copy_item(copy, key);
    }
    g_string_append_c(copy->output.buffer, ']');
}

static void copy_members(Copy *copy, const Key *keys) {
    GString *out = g_string_append_c(copy->output.buffer, '{');
    const char *lead = "";
    for (char *name; (name = clew_json_walk_next_key(&copy->walk)); g_free(name)) {
        const Key *key = keys;
        while (key->name && !g_str_equal(key->name, name))
            key++;
        if (!key->name) {
            json_object_put(clew_json_walk_value(&copy->walk));
            continue;
        }
        g_string_append_printf(out, "%s\"%s\":", lead, name);
        copy_value(copy, key);
        lead = ",";
    }
    g_string_append(out, "}\n");
}

static gboolean copy_file(ClewRedactor *redactor, const Key *keys, const char *from, const char *to,
                          GError **error) {
    g_autoptr(GBytes) text = clew_load_text(from, error);
    if (!text)
        return FALSE;
    Copy copy = {redactor};
    ClewJsonWalk *walk = &copy.walk;
    clew_json_walk_init(walk, from, text, DEEPEST);
    if (clew_output_open(&copy.output, to, NULL, &walk->error) && clew_json_walk_open(walk, '{'))
        copy_members(&copy, keys);
    else
        clew_json_walk_refuse(walk, "an object belongs here");
    clew_json_walk_finish(walk);
    gboolean is_copied = !walk->error && clew_output_commit(&copy.output, &walk->error);
    if (!is_copied)
        g_propagate_error(error, g_steal_pointer(&walk->error));
    clew_output_clear(&copy.output);
    clew_json_walk_clear(walk);
    return is_copied;
}

gboolean clew_redact_profile(const char *from, const char *to, GError **error) {
    return copy_file(NULL, profile_keys, from, to, error);
}

gboolean clew_redact_measurement(ClewRedactor *redactor, const char *from, const char *to,
                                 GError **error) {
    return copy_file(redactor, measurement_keys, from, to, error);
}

void clew_redact_json_strings(const ClewRedactor *redactor, json_object *value) {
    if (json_object_is_type(value, json_type_string)) {
        const char *text = json_object_get_string(value);
        g_autofree char *redacted =
            redactor ? clew_redact_text(redactor, text) : clew_redact_paths(text);
        json_object_set_string(value, redacted);
    } else if (json_object_is_type(value, json_type_array)) {
        for (gsize i = 0; i < json_object_array_length(value); i++)
            clew_redact_json_strings(redactor, json_object_array_get_idx(value, i));
    } else if (json_object_is_type(value, json_type_object)) {
        json_object_iter member;
        json_object_object_foreachC(value, member) clew_redact_json_strings(redactor, member.val);
    }
}
