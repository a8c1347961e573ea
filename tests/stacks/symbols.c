/* The frames at return addresses of real programs, as each compiler and packager leaves them. */
#include "symbols/symbols.h"
#include "support.h"

#include <gio/gio.h>
#include <glib/gstdio.h>

static void run(const char *command) {
    g_autofree char *programs = test_source_path("tests/stacks/programs");
    g_auto(TestResult) result =
        test_spawn((const char *[]){"sh", "-ec", command, programs, NULL}, "");
    if (result.status != 0)
        g_error("%s: %s", command, result.err);
}

/* Makes ./program, and ./calls with its labels and addresses. */
static void build(const char *compiler, const char *source) {
    g_autofree char *command = g_strdup_printf(
        "[ -f note.o ] || gcc -c \"$0/frames-note.c\" -o note.o\n"
        "%s -fno-optimize-sibling-calls \"$0/%s\" note.o -o program; ./program >calls",
        compiler, source);
    run(command);
}

static gboolean lacks(const char *program) {
    g_autofree char *path = g_find_program_in_path(program);
    if (!path)
        g_test_skip_printf("needs %s", program);
    return !path;
}

static guint64 address_of(int label) {
    g_autofree char *calls = test_read_file("calls");
    g_autofree char *start = g_strdup_printf("%d ", label);
    return g_ascii_strtoull(strstr(calls, start) + 2, NULL, 16);
}

/* "function@place" for each frame, without offsets. One of the system's or runtime's is a word. */
static char *describe(ClewSymbols *symbols, guint64 address) {
    g_autoptr(GArray) frames = clew_symbols_frames(symbols, address);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < frames->len; i++) {
        const ClewStackFrame *frame = &g_array_index(frames, ClewStackFrame, i);
        const char *place = clew_quark_text(frame->place);
        g_string_append(text, i > 0 ? " " : "");
        if (frame->owner != CLEW_CODE_PROGRAM)
            g_string_append(text, frame->owner == CLEW_CODE_SYSTEM ? "system" : "runtime");
        else
            g_string_append_printf(text, "%s@%.*s",
                                   frame->function ? clew_quark_text(frame->function) : "",
                                   (int)strcspn(place, "+"), place);
    }
    return g_string_free(text, FALSE);
}

static void assert_frames(int label, const char *pattern) {
    g_autoptr(ClewSymbols) symbols = clew_symbols_open("program", NULL);
    g_autofree char *text = describe(symbols, address_of(label));
    if (!g_pattern_match_simple(pattern, text))
        g_assert_cmpstr(text, ==, pattern);
}

#define INLINED                                                                                    \
    "mesh::Grid::step@frames.cc:24 mesh::exchange@frames.cc:19 mesh::Grid::swap@frames.cc:12"

static void test_compiler(gconstpointer compiler) {
    g_autofree char *name = g_strndup(compiler, strcspn(compiler, " "));
    if (lacks(name))
        return;
    build(compiler, "frames.cc");
    assert_frames(1, INLINED);
    assert_frames(2, "(anonymous namespace)::relax<int>@frames.cc:31");
    assert_frames(3, "visit@frames.cc:37 system visit*::operator()@frames.cc:38");
    assert_frames(4, "share@*frames.cc:46");
}

static void test_without_lines(void) {
    build("g++ -O2 -fopenmp", "frames.cc");
    assert_frames(1, "mesh::Grid::step@mesh::Grid::step");
    assert_frames(2, "(anonymous namespace)::relax<int>@(anonymous namespace)::relax<int>");
    assert_frames(4, "share@share");
}

static void test_stripped(void) {
    build("g++ -O2 -rdynamic -s -fno-toplevel-reorder", "frames.cc");
    assert_frames(1, "mesh::Grid::step@mesh::Grid::step");
    for (int label = 2; label <= 4; label++)
        assert_frames(label, "@program");
}

static void test_fortran(void) {
    build("gfortran -g -fopenmp", "frames.f90");
    assert_frames(1, "halo::exchange@frames.f90:11");
    assert_frames(2, "relax@frames.f90:17");
    assert_frames(3, "relax@frames.f90:19");
    assert_frames(4, "heat@frames.f90:27");
    assert_frames(5, "heat@frames.f90:29");
    run("strip -g program");
    assert_frames(1, "halo::exchange@halo::exchange");
    assert_frames(3, "relax@relax");
    assert_frames(5, "main@main");
    build("gfortran -g -O2", "frames.f90");
    assert_frames(1, "runtime heat@frames.f90:25 halo::exchange@frames.f90:11");
}

static void test_debug_link(gconstpointer compiler) {
    build(compiler, "frames.cc");
    run("objcopy --only-keep-debug --compress-debug-sections program program.dbg\n"
        "objcopy --strip-all --add-gnu-debuglink=program.dbg program");
    assert_frames(1, INLINED);
    run("mkdir -p .debug kept; mv program.dbg .debug; cp program kept/copy");
    g_autoptr(ClewSymbols) copy = clew_symbols_open_copy("kept/copy", "program", NULL);
    g_autofree char *text = describe(copy, address_of(1));
    g_assert_cmpstr(text, ==, INLINED);
    run("rm -r .debug kept; gcc -g -fPIC -shared \"$0/frames-note.c\" -o program.dbg");
    g_autoptr(ClewSymbols) mismatched = clew_symbols_open("program", NULL);
    g_assert_false(clew_symbols_have_lines(mismatched));
}

static void test_dwz(void) {
    if (lacks("dwz"))
        return;
    build("g++ -g -O2", "frames.cc");
    run("cp program twin; dwz -m common.dwz program twin");
    assert_frames(1, INLINED);
    assert_frames(3, "visit@frames.cc:37 system visit::{lambda}::operator()@frames.cc:38");
}

static void test_no_server(void) {
    g_autoptr(GSocket) server =
        g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
    g_autoptr(GSocketAddress) any_port = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    g_assert_true(g_socket_bind(server, any_port, FALSE, NULL) && g_socket_listen(server, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(server, NULL);
    g_autofree char *url = g_strdup_printf(
        "http://127.0.0.1:%u", g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)));
    g_setenv("DEBUGINFOD_URLS", url, TRUE);
    g_setenv("DEBUGINFOD_TIMEOUT", "1", TRUE);
    build("gfortran -s -Wl,--build-id", "frames.f90");
    assert_frames(1, "@program");
    g_assert_cmpint(g_socket_condition_check(server, G_IO_IN), ==, 0);
}

static void assert_owners(ClewCodeOwner (*owner_of)(const char *), ClewCodeOwner owner,
                          const char *names) {
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **name = list; *name; name++)
        if (owner_of(*name) != owner)
            g_error("%s has owner %d, not %d", *name, owner_of(*name), owner);
}

static void test_owners_of_modules(void) {
    assert_owners(clew_owner_of_module, CLEW_CODE_RUNTIME,
                  "/home/u/mpi/lib/libmpi.so.12,/usr/lib/libmpich.so.12.2.2,/o/libmpichfort.so.12,"
                  "/o/libmpi_usempif08.so.40,/o/libmpi_gnu_91.so.12,/o/openmpi/mca_pml_ob1.so,"
                  "/o/libopen-pal.so.40,/o/ucx/libuct_cma.so.0,/o/libfabric.so.1,/lib/libc.so.6,"
                  "/lib64/libc-2.17.so,/o/libstdc++.so.6.0.30,/o/libgomp-a34b3233.so.1.0.0,"
                  "/lib64/ld-linux-x86-64.so.2,linux-vdso.so.1,[vdso],/o/libasan.so.8,"
                  "/home/u/env/bin/python3.11,/o/libpython3.12.so.1.0,/o/libffi.so.8,"
                  "/e/site-packages/mpi4py/MPI.cpython-311-x86_64-linux-gnu.so,"
                  "/b/tracer/libclew-tracer-mpich.so");
    assert_owners(clew_owner_of_module, CLEW_CODE_SYSTEM,
                  "/usr/lib/x86_64-linux-gnu/libhdf5_mpich.so.103,/lib64/libz.so.1,/usr/bin/lmp,"
                  "/home/u/env/lib/python3.11/site-packages/numpy/core/_umath.so");
    assert_owners(clew_owner_of_module, CLEW_CODE_PROGRAM,
                  "/home/u/mpitest,/usr/src/app/mpi,/usr/local/bin/solver,/home/u/libmpitest.so,"
                  "/usr/local/lib/libmesh.so,/home/u/lib/libcomm.so,/home/u/python-driver,"
                  "/home/u/mpich/examples/cpi,/library/run,/home/\xff/run");
}

static void test_owners_of_sources(void) {
    assert_owners(clew_owner_of_source, CLEW_CODE_RUNTIME,
                  "/usr/include/mpich/mpicxx.h,/o/include/openmpi/ompi/mpi/cxx/comm_inln.h");
    assert_owners(clew_owner_of_source, CLEW_CODE_SYSTEM,
                  "/usr/bin/../lib/gcc/x/12/../../../../include/stdio.h,"
                  "/opt/gcc/include/c++/13/vector,/opt/llvm/lib/clang/17/include/xmmintrin.h");
    assert_owners(clew_owner_of_source, CLEW_CODE_PROGRAM, "/usr/src/app/include/halo.h,mpi.c");
    assert_owners(clew_owner_of_routine, CLEW_CODE_RUNTIME, "_start,PMPI_Recv,MPIR_Wait,__asan_x");
    assert_owners(clew_owner_of_routine, CLEW_CODE_PROGRAM, "main,mpi_setup,start,MPIHelper::send");
    assert_owners(clew_owner_of_script, CLEW_CODE_RUNTIME,
                  "<frozen importlib._bootstrap>,<frozen runpy>,/usr/lib/python3.9/runpy.py,"
                  "/usr/lib/python3/dist-packages/mpi4py/util/pkl5.py");
    assert_owners(clew_owner_of_script, CLEW_CODE_SYSTEM,
                  "/opt/conda/lib/python3.12/threading.py,/e/site-packages/h5py/_hl/files.py");
    assert_owners(clew_owner_of_script, CLEW_CODE_PROGRAM,
                  "<string>,ring.py,/home/u/mpi4py/ring.py,/usr/src/app/runpy.py");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_data_func("/symbols/gcc", "g++ -g -O2 -fopenmp", test_compiler);
    g_test_add_data_func("/symbols/gcc-split", "g++ -g -O2 -fopenmp -gsplit-dwarf", test_compiler);
    g_test_add_data_func("/symbols/gcc-lto", "g++ -gdwarf-4 -O2 -flto -no-pie", test_compiler);
    g_test_add_data_func("/symbols/clang", "clang++ -g -O2", test_compiler);
    g_test_add_data_func("/symbols/clang-split", "clang++ -g -O2 -gsplit-dwarf", test_compiler);
    g_test_add_func("/symbols/without-lines", test_without_lines);
    g_test_add_func("/symbols/stripped", test_stripped);
    g_test_add_func("/symbols/fortran", test_fortran);
    g_test_add_data_func("/symbols/link-by-id", "g++ -g -O2 -Wl,--build-id", test_debug_link);
    g_test_add_data_func("/symbols/link-by-crc", "g++ -g -O2 -Wl,--build-id=none", test_debug_link);
    g_test_add_func("/symbols/dwz", test_dwz);
    g_test_add_func("/symbols/no-server", test_no_server);
    g_test_add_func("/symbols/owners-of-modules", test_owners_of_modules);
    g_test_add_func("/symbols/owners-of-sources", test_owners_of_sources);
    return test_run();
}
