#include "python/lines.h"

/* Lines are unsigned here, so that a table that is not one makes them wrap and no worse. */

/* Up to 3.9: pairs of the bytes until the line changes, and the change. */
static unsigned line_from_steps(ClewPythonArray table, unsigned line, int64_t instruction) {
    for (size_t i = 0; i + 1 < table.length; i += 2) {
        instruction -= table.data[i];
        if (instruction < 0)
            break;
        line += (unsigned)(int8_t)table.data[i + 1];
    }
    return line;
}

/* 3.10: pairs of a range's bytes and the change of line at its start. */
static unsigned line_from_ranges(ClewPythonArray table, unsigned line, int64_t instruction) {
    enum { NO_LINE = 0x80 };
    for (size_t i = 0; i + 1 < table.length; i += 2) {
        bool has_line = table.data[i + 1] != NO_LINE;
        line += has_line ? (unsigned)(int8_t)table.data[i + 1] : 0;
        instruction -= table.data[i];
        if (instruction < 0)
            return has_line ? line : 0;
    }
    return 0;
}

/* Six bits to a byte, the lowest first, and the lowest bit of all is the sign. */
static unsigned signed_number_at(ClewPythonArray table, size_t i) {
    enum { DIGIT = 0x3f, HAS_MORE = 0x40 };
    unsigned value = 0;
    for (int shift = 0; i < table.length && shift < 32; shift += 6, i++) {
        value |= (unsigned)(table.data[i] & DIGIT) << shift;
        if (!(table.data[i] & HAS_MORE))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* From 3.11: only an entry's first byte has the top bit. It holds a form and a range's length. */
static unsigned line_from_locations(ClewPythonArray table, unsigned line, int64_t instruction) {
    enum { SAME_LINE = 10, TWO_LINES_ON = 12, NO_COLUMNS = 13, LONG_FORM = 14, NO_LINE = 15 };
    for (size_t i = 0; i < table.length; i++) {
        if (!(table.data[i] & 0x80))
            continue;
        unsigned form = table.data[i] >> 3 & 15;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += signed_number_at(table, i + 1);
        else if (form >= SAME_LINE && form <= TWO_LINES_ON)
            line += form - SAME_LINE;
        instruction -= 2 * ((table.data[i] & 7) + 1);
        if (instruction < 0)
            return form == NO_LINE ? 0 : line;
    }
    return 0;
}

int clew_python_line_at(int version, ClewPythonArray table, int first_line, int instruction) {
    unsigned line = (unsigned)first_line;
    if (instruction >= 0)
        line = version < 10    ? line_from_steps(table, line, instruction)
               : version == 10 ? line_from_ranges(table, line, instruction)
                               : line_from_locations(table, line, instruction);
    return (int)line > 0 ? (int)line : 0;
}
