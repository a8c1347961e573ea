/* The limits of docs/formats.md. */
#include "capped.h"

#include "../scale/workloads.h"
#include "base/limits.h"
#include "formats/pack/pack-format.h"
#include "history/builder.h"
#include "tar.h"

#include <zstd.h>

static void test_processes(void) {
    test_write_file("t.csv", "pid,type,peer\n0,W,1048576\n");
    assert_refused("info t.csv",
                   "t.csv:2: peer is '1048576', but must be a whole number from 0 to 1048575");
    test_write_file("t.csv", "pid,type,clew:facts\n0,U,processes 1048577\n");
    assert_refused("info t.csv", "t.csv:2: clew:facts is 'processes 1048577'");
    test_write_file("t.csv", "pid,type,peer\n0,W,1048575\n1048575,R,0\n");
    assert_prints("query t.csv -e 'match m = REMAINDER; print NPROCS'", "\n1048576\n");
    assert_prints("check t.csv", "0 errors");
}

static void test_archive_processes(void) {
    workload_write_archive((Workload){WORKLOAD_HALO, CLEW_MAX_PROCESSES + 1, 0}, "archive");
    assert_refused("info archive", "more than the limit of 1048576 ranks");
}

/* So many events would take 100 GB, so the builder is only told that it has them. */
static void test_events(void) {
    g_autoptr(ClewBuilder) builder = clew_builder_new("long", "test");
    g_autoptr(GError) error = NULL;
    clew_builder_peek(builder)->n_rows = CLEW_MAX_EVENTS;
    g_assert_cmpuint(clew_builder_add(builder, 0, CLEW_USER, &error), ==, CLEW_NONE);
    g_assert_cmpstr(error->message, ==, "long: more than the limit of 2000000000 events");
}

static void test_header(void) {
    write_many("t.csv", "pid,type", ",c#", 4094, "\n0,U\n");
    assert_prints("info t.csv", "1 User Event");
    write_many("t.csv", "pid,type", ",c#", 4095, "\n0,U\n");
    assert_refused("info t.csv", "t.csv:1: more than the limit of 4096 columns");
    write_many("t.csv", "", "title\n", 100, "pid,type\n0,U\n");
    assert_prints("info t.csv", "1 User Event");
    write_many("t.csv", "", "title\n", 101, "pid,type\n0,U\n");
    assert_refused("info t.csv", "t.csv:1: not a trace: an event table starts with a header");
}

static void test_lists_of_ranks(void) {
    write_many("t.csv", "pid,type,name,clew:neighbours\n", "0,C,neighbor_alltoall,{0..1048575}\n",
               1000, "");
    assert_refused("info t.csv", "t.csv:18: its lists of ranks are longer than the limit");
    write_many("t.csv", "pid,type,clew:facts\n", "0,U,comm 0..1048575 c#\n", 1000, "");
    assert_refused("info t.csv", "t.csv:16: its lists of ranks are longer than the limit");
}

static void test_endless_file(void) {
    assert_refused("info /dev/zero", "/dev/zero: too big for this machine's memory: a pipe may");
}

static void test_texts(void) {
    write_many("t.csv", "pid,type,note\n", "0,U,n#\n", 2000000, "");
    assert_prints("query t.csv -e 'match all = REMAINDER; print count(set(note(leaf)))'",
                  "\n2000000\n");
}

#define PROFILE "{\"schema_version\": 2, "
#define FRAMES "\"ranks\": [{\"frames\": [{\"regions\": {"
#define END_OF_FRAMES "}}]}]}"

static void write_regions(guint depth) {
    g_autoptr(GString) opened = append_many(g_string_new(PROFILE FRAMES), "\"r\": {", depth);
    write_many("p.json", opened->str, "}", depth, END_OF_FRAMES);
}

static void test_profile(void) {
    static const char names[] = PROFILE "\"frame_metric_names\": [\"step\"";
    write_many("p.json", names, ", \"s#\"", 1023, "], " FRAMES END_OF_FRAMES);
    assert_prints("info p.json", "frame profile");
    write_many("p.json", names, ", \"s#\"", 1024, "], " FRAMES END_OF_FRAMES);
    assert_refused("info p.json", "p.json: more than the limit of 1024 scalars");
    write_regions(200);
    assert_prints("query p.json -e 'print count(r)'", "200\n");
    write_regions(201);
    assert_refused("info p.json", "p.json:1: regions are nested deeper than the limit of 200");
    g_autoptr(GString) parent = append_many(g_string_new(PROFILE FRAMES "\""), "long", 50000);
    write_many("p.json", g_string_append(parent, "\": {")->str, "\"#\": {},", 20000,
               "}" END_OF_FRAMES);
    assert_refused("info p.json", "p.json:1: a region's path is longer than the limit of 4096");
    write_many("p.json", PROFILE "\"region_paths\": [\"", "a/", 1000000,
               "\"], " FRAMES END_OF_FRAMES);
    assert_prints("info p.json", "frame profile");
}

static void test_profile_ranks(void) {
    write_many("p.json", PROFILE "\"ranks\": [", "{},", CLEW_MAX_PROCESSES, "{}]}");
    assert_refused("info p.json", "p.json:1: more than the limit of 1048576 ranks");
}

/* Each frame holds the headers of so many empty files. */
static void write_pack(guint64 stated_size, guint n_frames, guint n_files) {
    ClewPackLabel label = {CLEW_PACK_MAGIC, GUINT16_TO_LE(CLEW_PACK_VERSION),
                           GUINT64_TO_LE(stated_size)};
    g_autofree char *headers = g_malloc_n(n_files, CLEW_TAR_BLOCK);
    for (gsize i = 0; i < n_files; i++)
        test_tar_header(headers + i * CLEW_TAR_BLOCK, "file", AE_IFREG, NULL, 0);
    char frame[1 << 12];
    gsize size = ZSTD_compress(frame, sizeof frame, headers, (gsize)n_files * CLEW_TAR_BLOCK, 1);
    g_assert_false(ZSTD_isError(size));
    g_autoptr(GString) pack = g_string_new_len((const char *)&label, sizeof label);
    for (guint i = 0; i < n_frames; i++)
        g_string_append_len(pack, frame, (gssize)size);
    test_write_bytes("p.clewz", pack->str, pack->len);
}

static void test_pack_size(void) {
    write_pack(CLEW_PACK_MAX_BYTES + 1, 1, 1);
    assert_refused("info p.clewz", "p.clewz: unpacks to more than the limit of 64 GiB");
}

static void test_pack_files(void) {
    enum { IN_A_FRAME = 1024, N_FRAMES = CLEW_PACK_MAX_FILES / IN_A_FRAME + 1 };
    write_pack((guint64)N_FRAMES * IN_A_FRAME * CLEW_TAR_BLOCK, N_FRAMES, IN_A_FRAME);
    assert_refused("info p.clewz", "p.clewz: holds more than the limit of 4194304 files");
}

void add_trace_tests(void) {
    g_test_add_func("/limits/trace/events", test_events);
    g_test_add_func("/limits/table/header", test_header);
    g_test_add_func("/limits/profile/frames", test_profile);
    g_test_add_func("/limits/pack/size", test_pack_size);
    add_heavy_test("/limits/table/processes", test_processes);
    add_heavy_test("/limits/archive/processes", test_archive_processes);
    add_heavy_test("/limits/table/lists-of-ranks", test_lists_of_ranks);
    add_heavy_test("/limits/table/endless", test_endless_file);
    add_heavy_test("/limits/table/texts", test_texts);
    add_heavy_test("/limits/profile/ranks", test_profile_ranks);
    add_slow_test("/limits/pack/files", test_pack_files);
}
