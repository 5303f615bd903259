// Opening, reading, writing and positioning buffered streams.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/files/descriptor.h"
#include "kernel/files/devices.h"
#include "kernel/libc/exports.h"
#include "kernel/libc/stream.h"

static Stream standard_streams[3];
Stream *stdio_input = &standard_streams[0], *stdio_output = &standard_streams[1],
       *stdio_error = &standard_streams[2];

static Mutex list_lock;
static List streams;

static Stream *add_stream(Stream *stream, int descriptor, int buffering) {
    stream->descriptor = descriptor;
    stream->buffering = buffering;
    MUTEX_GUARD(&list_lock);
    list_append(&streams, &stream->node);
    return stream;
}

void libc_start_streams(void) {
    HOLD_FILE(output, 1);
    add_stream(stdio_input, 0, _IOFBF);
    add_stream(stdio_output, 1, output != NULL && devices_is_terminal(output) ? _IOLBF : _IOFBF);
    add_stream(stdio_error, 2, _IONBF);
}

static bool succeeds(Stream *stream, Status status) {
    stream->has_failed |= status != STATUS_OK;
    return libc_result(status) == 0;
}

static Status move(const Stream *stream, int64_t distance, int origin, int64_t *position) {
    HOLD_FILE(file, stream->descriptor);
    return file == NULL || file->operations->seek == NULL
               ? ESPIPE
               : file->operations->seek(file, distance, origin, position);
}

// Leaves the buffer empty, and the descriptor at the stream's own position if it has one.
static bool settle(Stream *stream) {
    size_t size = stream->end - stream->start;
    stream->start = stream->end = 0;
    int64_t position;
    if (size > 0 && !stream->is_writing)
        move(stream, -(int64_t)size, SEEK_CUR, &position);
    return size == 0 || !stream->is_writing ||
           succeeds(stream, file_write(stream->descriptor, stream->buffer, size));
}

static void set_direction(Stream *stream, bool is_writing) {
    if (stream->is_writing != is_writing)
        settle(stream);
    stream->is_writing = is_writing;
}

// Opening and closing

Stream *stdio_open_descriptor(int descriptor) {
    Stream *stream = calloc(1, sizeof *stream);
    if (stream == NULL)
        file_close(descriptor);
    return POINTER_OR_NULL(stream == NULL ? ENOMEM : STATUS_OK, add_stream(stream, descriptor, _IOFBF));
}

static Stream *libc_fopen(const char *path, const char *mode) {
    int access = mode[0] == 'r' ? O_RDONLY : O_WRONLY;
    int flags = (strchr(mode, '+') != NULL ? O_RDWR : access) | (mode[0] == 'w' ? O_CREAT | O_TRUNC : 0) |
                (mode[0] == 'a' ? O_CREAT | O_APPEND : 0) | (strchr(mode, 'x') != NULL ? O_EXCL : 0);
    int descriptor;
    Status status = strspn(mode, "rwa") == 0 ? EINVAL : file_open(path, flags, 0666, &descriptor);
    if (status == ENOENT && flags == O_RDONLY)
        status = libc_open_process_file(path, &descriptor);
    return POINTER_OR_NULL(status, stdio_open_descriptor(descriptor));
}

static bool flush(Stream *stream) {
    MUTEX_GUARD(&stream->lock);
    return settle(stream);
}

void libc_flush_streams(void) {
    MUTEX_GUARD(&list_lock);
    for (ListNode *node = streams.first; node != NULL; node = node->next)
        if (CONTAINER_OF(node, Stream, node)->is_writing) // a reader may be waiting with the lock
            flush(CONTAINER_OF(node, Stream, node));
}

static int libc_fflush(Stream *stream) {
    if (stream == NULL)
        libc_flush_streams();
    return stream == NULL || flush(stream) ? 0 : STDIO_END;
}

static int libc_fclose(Stream *stream) {
    int result = libc_fflush(stream);
    result |= libc_result(file_close(stream->descriptor));
    if ((uintptr_t)stream - (uintptr_t)standard_streams < sizeof standard_streams)
        return result;
    MUTEX_GUARD(&list_lock);
    list_remove(&streams, &stream->node);
    free(stream);
    return result;
}

static int libc_setvbuf(Stream *stream, UNUSED char *buffer, int buffering) {
    stream->buffering = buffering;
    return 0;
}

static void libc_setbuf(Stream *stream, char *buffer) {
    libc_setvbuf(stream, buffer, buffer == NULL ? _IONBF : _IOFBF);
}

// Writing

bool stdio_write(Stream *stream, const void *bytes, size_t size) {
    MUTEX_GUARD(&stream->lock);
    set_direction(stream, true);
    if (size > STDIO_BUFFER_SIZE - stream->end && !settle(stream))
        return false;
    if (size > STDIO_BUFFER_SIZE)
        return succeeds(stream, file_write(stream->descriptor, bytes, size));
    memcpy(stream->buffer + stream->end, bytes, size);
    stream->end += size;
    bool must_settle =
        stream->buffering == _IONBF || (stream->buffering == _IOLBF && memchr(bytes, '\n', size) != NULL);
    return !must_settle || settle(stream);
}

static size_t libc_fwrite(const void *items, size_t size, size_t count, Stream *stream) {
    return size > 0 && count > 0 && stdio_write(stream, items, size * count) ? count : 0;
}

static int libc_fputc(int character, Stream *stream) {
    return stdio_write(stream, &(uint8_t){character}, 1) ? (uint8_t)character : STDIO_END;
}

static int libc___overflow(Stream *stream, int character) {
    return libc_fputc(character, stream);
}

static int libc_putchar(int character) {
    return libc_fputc(character, stdio_output);
}

static int libc_fputs(const char *text, Stream *stream) {
    return stdio_write(stream, text, strlen(text)) ? 1 : STDIO_END;
}

static int libc_puts(const char *text) {
    return libc_fputs(text, stdio_output) == STDIO_END ? STDIO_END : libc_putchar('\n');
}

// Reading

static size_t read_descriptor(Stream *stream, char *buffer, size_t size) {
    size_t count;
    if (!succeeds(stream, file_read(stream->descriptor, buffer, size, &count)))
        return 0;
    stream->has_ended = count == 0;
    return count;
}

const char *stdio_read_ahead(Stream *stream) {
    set_direction(stream, false);
    stream->end -= stream->start;
    memmove(stream->buffer, stream->buffer + stream->start, stream->end);
    stream->start = 0;
    if (stream->end < STDIO_BUFFER_SIZE)
        stream->end += read_descriptor(stream, stream->buffer + stream->end, STDIO_BUFFER_SIZE - stream->end);
    stream->buffer[stream->end] = '\0';
    return stream->buffer;
}

// Stops after `delimiter`, unless that is STDIO_END.
static size_t read_until(Stream *stream, char *buffer, size_t size, int delimiter) {
    MUTEX_GUARD(&stream->lock);
    set_direction(stream, false);
    size_t done = 0;
    for (const char *found = NULL; done < size && found == NULL;) {
        if (stream->start == stream->end)
            stdio_read_ahead(stream);
        const char *unread = stream->buffer + stream->start;
        size_t count = MIN(stream->end - stream->start, size - done);
        if (count == 0)
            break;
        found = delimiter == STDIO_END ? NULL : memchr(unread, delimiter, count);
        count = found == NULL ? count : (size_t)(found + 1 - unread);
        memcpy(buffer + done, unread, count);
        stream->start += count;
        done += count;
    }
    return done;
}

static size_t libc_fread(void *items, size_t size, size_t count, Stream *stream) {
    return size == 0 ? 0 : read_until(stream, items, size * count, STDIO_END) / size;
}

static size_t libc___fread_chk(void *items, size_t capacity, size_t size, size_t count, Stream *stream) {
    libc_check_fit(size * count, capacity);
    return libc_fread(items, size, count, stream);
}

static int libc_fgetc(Stream *stream) {
    uint8_t byte;
    return libc_fread(&byte, 1, 1, stream) == 1 ? byte : STDIO_END;
}

static int libc_getchar(void) {
    return libc_fgetc(stdio_input);
}

static int libc_ungetc(int character, Stream *stream) {
    MUTEX_GUARD(&stream->lock);
    set_direction(stream, false);
    if (character == STDIO_END || (stream->start == 0 && stream->end == STDIO_BUFFER_SIZE))
        return STDIO_END;
    if (stream->start == 0)
        memmove(stream->buffer + ++stream->start, stream->buffer, stream->end++);
    stream->buffer[--stream->start] = (char)character;
    stream->has_ended = false;
    return (uint8_t)character;
}

static char *libc_fgets(char *line, int size, Stream *stream) {
    size_t length = size > 0 ? read_until(stream, line, size - 1, '\n') : 0;
    if (length == 0 && size != 1)
        return NULL;
    line[length] = '\0';
    return line;
}

static char *libc___fgets_chk(char *line, size_t capacity, int size, Stream *stream) {
    libc_check_fit(size, capacity);
    return libc_fgets(line, size, stream);
}

static ssize_t libc_getdelim(char **line, size_t *capacity, int delimiter, Stream *stream) {
    enum { GROWTH = 120 };
    size_t length = 0;
    for (size_t count = 1; count > 0 && (length == 0 || (*line)[length - 1] != (char)delimiter);
         length += count) {
        if (*line == NULL || length + 1 >= *capacity) {
            char *grown = realloc(*line, (2 * length) + GROWTH);
            if (grown == NULL)
                return libc_result(ENOMEM);
            *line = grown;
            *capacity = (2 * length) + GROWTH;
        }
        count = read_until(stream, *line + length, *capacity - length - 1, (uint8_t)delimiter);
    }
    (*line)[length] = '\0';
    return length == 0 ? -1 : (ssize_t)length;
}

static ssize_t libc_getline(char **line, size_t *capacity, Stream *stream) {
    return libc_getdelim(line, capacity, '\n', stream);
}

// Position and state

static int libc_fseek(Stream *stream, long distance, int origin) {
    MUTEX_GUARD(&stream->lock);
    stream->has_ended = false;
    int64_t position;
    return settle(stream) ? libc_result(move(stream, distance, origin, &position)) : -1;
}

static long libc_ftell(Stream *stream) {
    MUTEX_GUARD(&stream->lock);
    long buffered = (long)(stream->end - stream->start);
    int64_t position;
    return RESULT_OR(move(stream, 0, SEEK_CUR, &position),
                     position + (stream->is_writing ? buffered : -buffered));
}

static void libc_clearerr(Stream *stream) {
    stream->has_ended = stream->has_failed = false;
}

static void libc_rewind(Stream *stream) {
    libc_fseek(stream, 0, SEEK_SET);
    libc_clearerr(stream);
}

static int libc_feof(const Stream *stream) {
    return stream->has_ended && stream->start == stream->end;
}

static int libc_ferror(const Stream *stream) {
    return stream->has_failed;
}

static int libc_fileno(const Stream *stream) {
    return stream->descriptor;
}

const Export stdio_exports[] = {
    BORROW_AS(stdin, &stdio_input),
    BORROW_AS(stdout, &stdio_output),
    BORROW_AS(stderr, &stdio_error),
    EXPORT_64(fopen),
    BORROW_AS(fdopen, stdio_open_descriptor),
    EXPORT(fflush),
    EXPORT(fclose),
    EXPORT_AS(endmntent, fclose),
    EXPORT(setvbuf),
    EXPORT(setbuf),
    EXPORT(fwrite),
    EXPORT(fputc),
    EXPORT_AS(putc, fputc),
    EXPORT(__overflow),
    EXPORT(putchar),
    EXPORT(fputs),
    EXPORT(puts),
    EXPORT(fread),
    EXPORT(__fread_chk),
    EXPORT(fgetc),
    EXPORT_AS(getc, fgetc),
    EXPORT_AS(__uflow, fgetc),
    EXPORT(getchar),
    EXPORT(ungetc),
    EXPORT(fgets),
    EXPORT(__fgets_chk),
    EXPORT(getdelim),
    EXPORT_AS(__getdelim, getdelim),
    EXPORT(getline),
    EXPORT(fseek),
    EXPORT_AS(fseeko, fseek),
    EXPORT_AS(fseeko64, fseek),
    EXPORT(ftell),
    EXPORT_AS(ftello, ftell),
    EXPORT_AS(ftello64, ftell),
    EXPORT(clearerr),
    EXPORT(rewind),
    EXPORT(feof),
    EXPORT(ferror),
    EXPORT(fileno),
    {0},
};
