/* Writes a measurement as JSON. docs/topology.md describes it. */
#include "probe.h"

#include <math.h>
#include <stdio.h>

static void write_text(FILE *file, const char *text) {
    fputc('"', file);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\')
            fprintf(file, "\\u%04x", *c);
        else
            fputc(*c, file);
    }
    fputc('"', file);
}

/* Both ranks of a pair time the same round trips, so the lower rank's figure serves both ways. */
static void write_matrix(FILE *file, int size, const double *figures, int figure) {
    static const char *const names[N_FIGURES] = {"latency", "latency_spread", "bandwidth",
                                                 "bandwidth_spread"};
    fprintf(file, ",\n\"%s\": [", names[figure]);
    for (size_t row = 0; row < (size_t)size; row++) {
        fputs(row ? "],\n [" : "\n [", file);
        for (size_t column = 0; column < (size_t)size; column++) {
            size_t pair = row < column ? row * (size_t)size + column : column * (size_t)size + row;
            double value = figures[pair * N_FIGURES + (size_t)figure];
            fputs(column ? ", " : "", file);
            if (row == column || !isfinite(value))
                fputs("null", file);
            else
                fprintf(file, "%.4g", value);
        }
    }
    fputs("]]", file);
}

bool write_report(const char *path, int size, const Rank *ranks, const double *figures) {
    FILE *file = fopen(path, "we");
    if (!file) {
        perror(path);
        return false;
    }
    fputs("{\"kind\": \"clew-topology\", \"version\": 1,\n\"ranks\": [", file);
    for (int rank = 0; rank < size; rank++) {
        fputs(rank ? ",\n {\"host\": " : "\n {\"host\": ", file);
        write_text(file, ranks[rank].host);
        fprintf(file, ", \"node\": %d, \"pid\": %d, \"time\": %.3f}", ranks[rank].node,
                ranks[rank].process_id, ranks[rank].time);
    }
    fputc(']', file);
    for (int figure = 0; figure < N_FIGURES; figure++)
        write_matrix(file, size, figures, figure);
    fputs("}\n", file);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed) {
        perror(path);
        return false;
    }
    return true;
}
