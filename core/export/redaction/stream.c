#include "export/redaction/stream.h"

#include "base/error.h"
#include "base/io/files.h"
#include "base/memory.h"
#include "export/redaction/addresses.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/storage/compression.h"
#include "symbols/owners.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    ClewBytes numbers; /* from the rank to the clock's offset */
    ClewBytes host;
    ClewBytes command;
} Process;

static void append_bytes(GString *out, ClewBytes bytes) {
    g_string_append_len(out, (const char *)bytes.next, (gssize)clew_bytes_length(bytes));
}

static void append_number(GString *out, guint64 number) {
    guint8 digits[CLEW_NUMBER_BYTES];
    append_bytes(out, (ClewBytes){digits, clew_put(digits, number)});
}

static void append_text(GString *out, const char *text, gsize length) {
    append_number(out, length);
    g_string_append_len(out, text, (gssize)length);
}

/* Returns FALSE for damage before the command, which a reader does without. */
static gboolean read_process(ClewBytes *body, Process *process) {
    enum { N_NUMBERS = 5 };
    process->numbers = *body;
    for (int i = 0; i < N_NUMBERS; i++)
        clew_bytes_number(body);
    process->numbers.end = body->next;
    process->host = *body;
    clew_bytes_part(body);
    clew_bytes_part(body); /* the working folder */
    gboolean is_sound = !body->damaged;
    process->command = clew_bytes_part(body);
    return is_sound;
}

static char *name_program(ClewBytes command) {
    g_autofree char *first = g_strndup((const char *)command.next, clew_bytes_length(command));
    /* A program may have put its whole command in place of its name. */
    char *option = strstr(first, " -");
    if (option)
        *option = '\0';
    return *first ? g_path_get_basename(first) : NULL;
}

char *clew_stream_program_name(GBytes *start) {
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(start, &size);
    if (size < sizeof(ClewStreamHeader))
        return NULL;
    ClewRecords records = {.rest = {data + sizeof(ClewStreamHeader), data + size}};
    ClewBytes body;
    Process process;
    return clew_records_next(&records, &body) == CLEW_RECORD_PROCESS &&
                   read_process(&body, &process)
               ? name_program(process.command)
               : NULL;
}

/* This and the next leave `out` empty for a damaged record, which is then damaged still. */
static void redact_process(GString *out, ClewRedactor *redactor, ClewBytes body) {
    Process process;
    if (!read_process(&body, &process))
        return;
    const char *host = clew_quark_text(clew_redact_host(redactor, clew_bytes_quark(&process.host)));
    g_autofree char *program = name_program(process.command);
    append_bytes(out, process.numbers);
    append_text(out, host ? host : "", host ? strlen(host) : 0);
    append_text(out, "", 0);
    append_text(out, program ? program : "", program ? strlen(program) + 1 : 0);
}

const char *clew_redact_module(GHashTable *names, const char *path) {
    if (!g_hash_table_contains(names, path)) {
        g_autofree char *base = g_path_get_basename(path);
        g_hash_table_insert(names, g_strdup(path),
                            g_strdup_printf("module%u/%s", g_hash_table_size(names), base));
    }
    return g_hash_table_lookup(names, path);
}

static void redact_module(GString *out, GHashTable *names, ClewBytes body) {
    g_autofree char *path = clew_bytes_text(&body);
    ClewBytes build_id = clew_bytes_part(&body);
    if (body.damaged)
        return;
    g_autofree char *base = g_path_get_basename(path);
    const char *name = clew_bytes_length(build_id) > 0 ? base : clew_redact_module(names, path);
    append_text(out, name, strlen(name));
    append_text(out, (const char *)build_id.next, clew_bytes_length(build_id));
}

/* The script's name no longer tells whose it is, so that is added unless it is there. */
static void redact_script_frame(GString *out, ClewBytes body, gboolean has_caller) {
    ClewBytes kept = body;
    if (has_caller)
        clew_bytes_number(&body);
    clew_bytes_number(&body);
    clew_bytes_part(&body);
    kept.end = body.next;
    g_autofree char *path = clew_bytes_text(&body);
    guint64 owner = clew_bytes_length(body) ? clew_bytes_number(&body) : clew_owner_of_script(path);
    if (body.damaged)
        return;
    g_autofree char *name = g_path_get_basename(path);
    append_bytes(out, kept);
    append_text(out, name, strlen(name));
    append_number(out, owner);
}

static void copy_text(GString *out, ClewBytes *body) {
    ClewBytes text = clew_bytes_part(body);
    append_text(out, (const char *)text.next, clew_bytes_length(text));
}

static void redact_raising_frame(GString *out, ClewBytes *body) {
    append_number(out, clew_bytes_number(body));
    copy_text(out, body);
    g_autofree char *path = clew_bytes_text(body);
    g_autofree char *name = g_path_get_basename(path);
    guint64 owner = clew_bytes_number(body);
    append_text(out, name, strlen(name));
    append_number(out, owner ? owner : clew_owner_of_script(path) + 1);
}

/* The message may quote any of the program's data, so it goes. */
static void redact_exception(GString *out, ClewBytes body) {
    append_number(out, clew_bytes_number(&body));
    append_number(out, clew_bytes_number(&body));
    copy_text(out, &body);
    clew_bytes_part(&body);
    append_text(out, "", 0);
    while (body.next < body.end && !body.damaged)
        redact_raising_frame(out, &body);
    if (body.damaged)
        g_string_truncate(out, 0);
}

/* Only the counts of NaN and infinities stay, at address 0. */
static void redact_data(GString *out, ClewBytes body) {
    append_number(out, clew_bytes_number(&body));
    append_number(out, clew_bytes_number(&body));
    guint64 flags = clew_bytes_number(&body);
    append_number(out, flags & (CLEW_DATA_INCOMING | CLEW_DATA_FLOATING | CLEW_DATA_IRREGULAR));
    clew_bytes_number(&body);
    append_number(out, 0);
    if (flags & CLEW_DATA_DIGEST)
        clew_bytes_fixed(&body);
    for (int i = 0; flags & CLEW_DATA_IRREGULAR && i < 2; i++)
        append_number(out, clew_bytes_number(&body));
    for (int i = 0; flags & CLEW_DATA_VALUES && i < 3; i++)
        clew_bytes_fixed(&body);
    if (body.damaged)
        g_string_truncate(out, 0);
}

static void redact_address(GString *out, ClewBytes body, const guint8 *address) {
    append_bytes(out, (ClewBytes){body.next, address});
    body.next = address;
    append_number(out, clew_zigzag(clew_disguise_address(clew_bytes_signed(&body))));
    append_bytes(out, body);
}

typedef struct {
    ClewRedactor *redactor; /* NULL if the command is kept */
    GHashTable *module_names;
    ClewByteArray *out;
    const guint8 *copied; /* up to where the original has been dealt with */
    gboolean keeps_data;
    GString *body; /* of the record that is being rewritten */
} Copy;

static void copy_up_to(Copy *copy, const guint8 *end) {
    if (end > copy->copied)
        clew_byte_array_add(copy->out, copy->copied, (gsize)(end - copy->copied));
    copy->copied = end;
}

/* The record's type has been copied. `address` lies in its body, or is NULL. */
static void rewrite_record(Copy *copy, ClewRecord type, ClewBytes body, const guint8 *address) {
    GString *out = g_string_truncate(copy->body, 0);
    if (address)
        redact_address(out, body, address);
    else if (type == CLEW_RECORD_DATA)
        redact_data(out, body);
    else if (type == CLEW_RECORD_PROCESS)
        redact_process(out, copy->redactor, body);
    else if (type == CLEW_RECORD_MODULE)
        redact_module(out, copy->module_names, body);
    else if (type == CLEW_RECORD_SCRIPT_CALLER)
        redact_script_frame(out, body, TRUE);
    else
        redact_exception(out, body);
    clew_byte_array_add_number(copy->out, out->len);
    clew_byte_array_add(copy->out, out->str, out->len);
    copy->copied = body.end;
}

static gboolean is_rewritten(const Copy *copy, ClewRecord type) {
    if (type == CLEW_RECORD_PROCESS || type == CLEW_RECORD_MODULE ||
        type == CLEW_RECORD_SCRIPT_CALLER || type == CLEW_RECORD_EXCEPTION)
        return copy->redactor != NULL;
    return type == CLEW_RECORD_DATA && !copy->keeps_data;
}

static void copy_records(Copy *copy, ClewRecords *records) {
    const guint8 *first = records->rest.next;
    const guint8 *start = first;
    g_auto(ClewAddressFinder) finder = clew_address_finder_new();
    ClewBytes body;
    for (ClewRecord type; (type = clew_records_next(records, &body)); start = body.end) {
        if (start == first && type != CLEW_RECORD_PROCESS) {
            /* A reader leaves out a stream that does not start with its process. */
            copy_up_to(copy, start + 1);
            clew_byte_array_add(copy->out, "\0", 2);
            return;
        }
        const guint8 *address = copy->keeps_data ? NULL : clew_find_address(&finder, type, body);
        if (address || is_rewritten(copy, type)) {
            copy_up_to(copy, start + 1);
            rewrite_record(copy, type, body, address);
        }
    }
    copy_up_to(copy, start);
    /* A running rank's file may have grown beyond what was read. */
    if (!records->rest.damaged || clew_records_may_grow(records))
        clew_byte_array_add(copy->out, "", 1);
}

gboolean clew_redact_stream(ClewRedactor *redactor, GHashTable *module_names, gboolean keeps_data,
                            ClewRecords records, const char *path, GError **error) {
    g_autoptr(GString) body = g_string_new(NULL);
    g_auto(ClewByteArray) plain = {0};
    g_auto(ClewByteArray) stored = {0};
    Copy copy = {redactor, module_names, &plain, records.plain.data, keeps_data, body};
    if (records.rest.next)
        copy_records(&copy, &records);
    else if (records.plain.size >= sizeof records.header)
        copy_up_to(&copy, copy.copied + sizeof records.header);
    clew_stream_compress(clew_byte_array_bytes(&plain), &stored);
    if (plain.has_failed || stored.has_failed)
        return clew_fail(error, CLEW_ERROR_LIMIT, "%s: " CLEW_TOO_BIG, path);
    unlink(path); /* replacing a file would wait for the disk */
    return g_file_set_contents(path, (const char *)stored.data, (gssize)stored.size, error);
}

static void append_entry(GString *out, GHashTable *module_names, ClewAnswerEntry kind,
                         ClewBytes body) {
    g_autoptr(GString) redacted = g_string_new(NULL);
    if (kind == CLEW_ENTRY_MODULE)
        redact_module(redacted, module_names, body);
    else if (kind == CLEW_ENTRY_SCRIPT_LINE)
        redact_script_frame(redacted, body, FALSE);
    else if (kind <= CLEW_ENTRY_FRAMES_LEFT_OUT)
        append_bytes(redacted, body);
    append_number(out, kind);
    append_text(out, redacted->str, redacted->len);
}

gboolean clew_redact_answer(GHashTable *module_names, const ClewBundle *bundle, guint32 rank,
                            const char *path, GError **error) {
    g_auto(ClewAnswer) answer = {0};
    g_autoptr(GString) out = g_string_new(NULL);
    ClewBytes body;
    if (clew_answer_open(&answer, bundle, rank)) {
        for (ClewAnswerEntry kind; (kind = clew_answer_next(&answer, &body));)
            append_entry(out, module_names, kind, body);
        answer.header.checksum = GUINT64_TO_LE(
            clew_answer_checksum(CLEW_EMPTY_CHECKSUM, (const guint8 *)out->str, out->len));
        g_string_prepend_len(out, (const char *)&answer.header, sizeof answer.header);
    }
    unlink(path); /* replacing a file would wait for the disk */
    return g_file_set_contents(path, out->str, (gssize)out->len, error);
}
