#include "thread-stacks/answer.h"

#include "stream/writer.h"
#include "thread-stacks/scripts.h"

#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_ENDING CLEW_ANSWER_ENDING ".part"

enum { LARGEST_BODY = 2 * PATH_MAX + 256, BUFFER_BYTES = 1 << 16 };

static struct {
    int bundle;
    int rank;
    int file;
    bool has_failed;
    off_t offset;
    uint64_t checksum;
    uint16_t n_modules;
    uint16_t holders[CLEW_MOST_MAPPINGS]; /* a module's number + 1, or 0 */
    size_t n_buffered;
} answer;

static uint8_t buffer[BUFFER_BYTES];
static uint8_t body[LARGEST_BODY];

typedef struct {
    char text[sizeof CLEW_STREAM_PREFIX "2147483647" DRAFT_ENDING];
} Name;

static Name name_of(int rank, const char *ending) {
    Name name;
    snprintf(name.text, sizeof name.text, CLEW_STREAM_PREFIX "%d%s", rank, ending);
    return name;
}

void clew_answer_withdraw(int bundle, int rank) {
    unlinkat(bundle, name_of(rank, CLEW_ANSWER_ENDING).text, 0);
}

bool clew_answer_begin(int bundle, int rank) {
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
    answer = (__typeof__(answer)){bundle, rank,
                                  openat(bundle, name_of(rank, DRAFT_ENDING).text, flags, 0666),
                                  .offset = sizeof(ClewAnswerHeader), CLEW_EMPTY_CHECKSUM};
    if (answer.file < 0)
        clew_answer_withdraw(bundle, rank);
    return answer.file >= 0;
}

static void write_at(off_t offset, const void *bytes, size_t size) {
    answer.has_failed |= pwrite(answer.file, bytes, size, offset) != (ssize_t)size;
}

static void flush(void) {
    write_at(answer.offset, buffer, answer.n_buffered);
    answer.checksum = clew_answer_checksum(answer.checksum, buffer, answer.n_buffered);
    answer.offset += (off_t)answer.n_buffered;
    answer.n_buffered = 0;
}

static void add_entry(ClewAnswerEntry kind, const uint8_t *body_end) {
    if (answer.n_buffered + sizeof body + CLEW_FRAME_BYTES > sizeof buffer)
        flush();
    uint8_t *out = clew_put(buffer + answer.n_buffered, kind);
    out = clew_put_bytes(out, (const char *)body, (size_t)(body_end - body));
    answer.n_buffered = (size_t)(out - buffer);
}

static bool is_users(const char *path) {
    struct stat file;
    return strncmp(path, "/usr/", strlen("/usr/")) != 0 && stat(path, &file) == 0 &&
           file.st_uid == getuid();
}

/* Only `clew record` makes the folder, and only the first rank makes the link. */
static void link_module(int bundle, const ClewMapping *mapping) {
    char link[sizeof CLEW_MODULES_FOLDER "/" + CLEW_MAPPING_ID_BYTES] = CLEW_MODULES_FOLDER "/";
    if (!mapping->path || mapping == clew_mapping_at((uintptr_t)link_module) ||
        !is_users(mapping->path))
        return;
    clew_mapping_id(mapping, link + strlen(link));
    (void)!symlinkat(mapping->path, bundle, link);
}

void clew_link_users_modules(int bundle) {
    if (!clew_unwinding_begin())
        return;
    for (size_t i = 0; clew_mapping(i); i++)
        link_module(bundle, clew_mapping(i));
    clew_unwinding_end();
}

static uint64_t module_number(const ClewMapping *mapping) {
    uint16_t *holder = &answer.holders[clew_mapping_index(mapping)];
    char id[CLEW_MAPPING_ID_BYTES];
    if (!*holder) {
        clew_mapping_id(mapping, id);
        add_entry(CLEW_ENTRY_MODULE, clew_put_text(clew_put_text(body, mapping->path), id));
        *holder = ++answer.n_modules;
    }
    return *holder - 1U;
}

static void add_frame(const ClewShownFrame *frame) {
    ClewPythonLine line;
    if (frame->mapping) {
        uint8_t *out = clew_put(body, module_number(frame->mapping));
        add_entry(frame->kind, clew_put(out, frame->address - frame->mapping->base));
    } else if (frame->kind == CLEW_ENTRY_SCRIPT_LINE &&
               clew_read_script_line(&frame->script, &line)) {
        uint8_t *out = clew_put_text(clew_put(body, (uint64_t)line.line), line.function);
        add_entry(frame->kind, clew_put_text(out, line.file));
    } else {
        add_entry(CLEW_ENTRY_FRAMES_LEFT_OUT, body);
    }
}

void clew_answer_add(pid_t thread, bool has_faulted, const ClewShownStack *stack) {
    add_entry(has_faulted ? CLEW_ENTRY_FAULTED_THREAD : CLEW_ENTRY_THREAD,
              clew_put(body, (uint64_t)thread));
    for (size_t i = 0; i < stack->n_frames; i++)
        add_frame(&stack->frames[i]);
}

void clew_answer_finish(uint16_t n_asks, bool is_final) {
    Name draft = name_of(answer.rank, DRAFT_ENDING);
    flush();
    ClewAnswerHeader header = {CLEW_ANSWER_MAGIC, htole64(answer.checksum),
                               htole32((uint32_t)getpid()), htole16(n_asks), is_final};
    write_at(0, &header, sizeof header);
    if (close(answer.file) == 0 && !answer.has_failed &&
        renameat(answer.bundle, draft.text, answer.bundle,
                 name_of(answer.rank, CLEW_ANSWER_ENDING).text) == 0)
        return;
    unlinkat(answer.bundle, draft.text, 0);
    clew_answer_withdraw(answer.bundle, answer.rank);
}

static bool read_start(int bundle, Name name, void *start, size_t size) {
    int file = openat(bundle, name.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_read = read(file, start, size) == (ssize_t)size;
    close(file);
    return is_read;
}

bool clew_has_final_answer(int bundle, int rank) {
    ClewAnswerHeader header;
    return read_start(bundle, name_of(rank, CLEW_ANSWER_ENDING), &header, sizeof header) &&
           header.is_final;
}

bool clew_has_exited(int bundle, int rank) {
    ClewStreamHeader header;
    return read_start(bundle, name_of(rank, CLEW_STREAM_ENDING), &header, sizeof header) &&
           header.ending == CLEW_ENDING_EXIT;
}
