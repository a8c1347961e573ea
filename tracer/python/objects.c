#include "python/objects.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, MOST_ELEMENTS = 1 << 26, MOST_UTF8_BYTES = 4 };

/* The kernel reads the new mask before it objects to the operation, so nothing changes. */
static bool is_readable(uintptr_t page) {
    enum { NO_OPERATION = -1, MASK_BYTES = 8 };
    int saved = errno;
    bool readable = page && syscall(SYS_rt_sigprocmask, NO_OPERATION, page, NULL, MASK_BYTES) &&
                    errno == EINVAL;
    errno = saved;
    return readable;
}

bool clew_python_probe(ClewPythonReader *reader, uintptr_t start, size_t size) {
    enum { N_KNOWN = sizeof reader->readable_pages / sizeof *reader->readable_pages };
    if (start < PAGE_BYTES || start + size < start)
        return false;
    for (uintptr_t page = start - start % PAGE_BYTES; page < start + size; page += PAGE_BYTES) {
        uintptr_t *known = &reader->readable_pages[page / PAGE_BYTES % N_KNOWN];
        if (*known != page && !is_readable(page))
            return false;
        *known = page;
    }
    return true;
}

static ClewPythonArray read_array(ClewPythonReader *reader, const void *object, size_t offset,
                                  size_t width) {
    size_t length = clew_python_field(reader, object, CLEW_PY_OBJECT_LENGTH, sizeof length);
    const uint8_t *data = (const uint8_t *)object + offset;
    bool is_sound = length <= MOST_ELEMENTS && clew_python_can_read(reader, data, length * width);
    return (ClewPythonArray){data, is_sound ? length : 0, width};
}

ClewPythonArray clew_python_bytes(ClewPythonReader *reader, const void *object) {
    if (clew_python_pointer(reader, object, CLEW_PY_OBJECT_TYPE) != reader->python->bytes_type)
        return (ClewPythonArray){0};
    return read_array(reader, object, reader->python->layout.at[CLEW_PY_BYTES_DATA], 1);
}

/* The characters follow the object, unless it is of a subclass, which points to them. */
ClewPythonArray clew_python_string(ClewPythonReader *reader, const void *object) {
    enum { WIDTH = 7, COMPACT = 8, ASCII = 16 };
    const ClewPythonLayout *layout = &reader->python->layout;
    uint64_t state =
        clew_python_field(reader, object, CLEW_PY_STRING_STATE, 4) >> layout->string_kind_bit;
    size_t width = state & WIDTH;
    if (width != 1 && width != 2 && width != 4)
        return (ClewPythonArray){0};
    size_t offset = layout->at[CLEW_PY_STRING_DATA];
    if (!(state & ASCII) || !(state & COMPACT))
        offset += (layout->version < 12 ? 3 : 2) * sizeof(void *);
    if (!(state & COMPACT))
        offset = clew_python_number(reader, object, offset, sizeof(void *)) - (uintptr_t)object;
    return read_array(reader, object, offset, width);
}

static uint32_t character_at(ClewPythonArray string, size_t index) {
    uint32_t character = 0;
    for (size_t i = 0; i < string.width; i++)
        character |= (uint32_t)string.data[index * string.width + i] << (8 * i);
    /* A lone surrogate stands for a byte of a file's name that was not text. */
    bool is_text = character && character <= 0x10ffff && (character < 0xd800 || character > 0xdfff);
    return is_text ? character : 0xfffd;
}

static size_t encoded_size(uint32_t character) {
    return character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
}

void clew_python_copy_start(ClewPythonArray string, char *text, size_t room) {
    static const uint8_t lead[MOST_UTF8_BYTES + 1] = {0, 0, 0xc0, 0xe0, 0xf0};
    for (size_t i = 0; i < string.length; i++) {
        uint32_t character = character_at(string, i);
        size_t size = encoded_size(character);
        if (size >= room)
            break;
        for (size_t k = size - 1; k > 0; k--, character >>= 6)
            text[k] = (char)(0x80 | (character & 0x3f));
        text[0] = (char)(lead[size] | character);
        text += size;
        room -= size;
    }
    *text = '\0';
}

void clew_python_copy_end(ClewPythonArray string, char *text, size_t room) {
    size_t first = string.length;
    for (size_t used = 0; first > 0; first--) {
        used += encoded_size(character_at(string, first - 1));
        if (used >= room)
            break;
    }
    string.data += first * string.width;
    string.length -= first;
    clew_python_copy_start(string, text, room);
}
