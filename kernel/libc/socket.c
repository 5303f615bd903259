// The socket calls.
#include "kernel/net/socket.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/files/descriptor.h"
#include "kernel/libc/exports.h"

// Declares `socket`, held until the function returns, or makes the function fail.
#define HOLD_SOCKET(descriptor)                               \
    HOLD_FILE(file, descriptor);                              \
    Socket *socket = file == NULL ? NULL : socket_from(file); \
    if (socket == NULL)                                       \
    return libc_result(file == NULL ? EBADF : ENOTSOCK)

// Short of the last byte, so that a path always has its NUL.
static SocketAddress *import_address(SocketAddress *address, const void *given, socklen_t size) {
    if (given == NULL)
        return NULL;
    memset(address, 0, sizeof *address);
    return memcpy(address, given, MIN(size, sizeof address->local - 1));
}

static int export_address(const SocketAddress *address, void *buffer, socklen_t *size) {
    if (buffer != NULL) {
        memcpy(buffer, address, MIN(*size, socket_address_size(address)));
        *size = socket_address_size(address);
    }
    return 0;
}

static int libc_socket(int family, int type, int protocol) {
    int descriptor;
    return RESULT_OR(socket_create(family, type, protocol, &descriptor), descriptor);
}

static int libc_socketpair(int family, int type, UNUSED int protocol, int descriptors[2]) {
    return libc_result(socket_create_pair(family, type, descriptors));
}

static int libc_bind(int descriptor, const void *given, socklen_t size) {
    HOLD_SOCKET(descriptor);
    SocketAddress address;
    return libc_result(socket_bind(socket, import_address(&address, given, size)));
}

static int libc_connect(int descriptor, const void *given, socklen_t size) {
    HOLD_SOCKET(descriptor);
    SocketAddress address;
    return libc_result(socket_connect(socket, import_address(&address, given, size)));
}

static int libc_listen(int descriptor, UNUSED int backlog) {
    HOLD_SOCKET(descriptor);
    return libc_result(socket_listen(socket));
}

static int libc_accept(int descriptor, void *buffer, socklen_t *size) {
    HOLD_SOCKET(descriptor);
    SocketAddress address;
    int accepted;
    return RESULT_OR(socket_accept(socket, &address, &accepted),
                     (export_address(&address, buffer, size), accepted));
}

static int libc_shutdown(int descriptor, int directions) {
    HOLD_SOCKET(descriptor);
    return libc_result(socket_shut_down(socket, directions));
}

static int get_address(int descriptor, bool of_peer, void *buffer, socklen_t *size) {
    HOLD_SOCKET(descriptor);
    SocketAddress address;
    return RESULT_OR(socket_get_address(socket, of_peer, &address), export_address(&address, buffer, size));
}

static int libc_getsockname(int descriptor, void *buffer, socklen_t *size) {
    return get_address(descriptor, false, buffer, size);
}

static int libc_getpeername(int descriptor, void *buffer, socklen_t *size) {
    return get_address(descriptor, true, buffer, size);
}

static int libc_getsockopt(int descriptor, int level, int number, void *value, socklen_t *size) {
    HOLD_SOCKET(descriptor);
    return libc_result(socket_get_option(socket, level, number, value, size));
}

static int libc_setsockopt(int descriptor, int level, int number, const void *value, socklen_t size) {
    HOLD_SOCKET(descriptor);
    return libc_result(socket_set_option(socket, level, number, value, size));
}

static ssize_t libc_sendto(int descriptor, const void *buffer, size_t size, int flags, const void *given,
                           socklen_t given_size) {
    HOLD_SOCKET(descriptor);
    SocketAddress address;
    Message message = {
        {(void *)buffer, size, AT_POSITION, 0}, flags, import_address(&address, given, given_size)};
    return RESULT_OR(socket_send(socket, &message), (ssize_t)message.transfer.count);
}

static ssize_t libc_recvfrom(int descriptor, void *buffer, size_t size, int flags, void *source,
                             socklen_t *source_size) {
    HOLD_SOCKET(descriptor);
    SocketAddress address = {0};
    Message message = {{buffer, size, AT_POSITION, 0}, flags, &address};
    return RESULT_OR(socket_receive(socket, &message),
                     (export_address(&address, source, source_size), (ssize_t)message.transfer.count));
}

static ssize_t libc_send(int descriptor, const void *buffer, size_t size, int flags) {
    return libc_sendto(descriptor, buffer, size, flags, NULL, 0);
}

static ssize_t libc_recv(int descriptor, void *buffer, size_t size, int flags) {
    return libc_recvfrom(descriptor, buffer, size, flags, NULL, NULL);
}

static ssize_t libc_sendmsg(int descriptor, const struct msghdr *header, int flags) {
    size_t size;
    char *joined = libc_allocate_for_parts(descriptor, true, header->msg_iov, header->msg_iovlen, &size);
    if (joined == NULL)
        return -1;
    libc_copy_parts(header->msg_iov, joined, size, false);
    ssize_t count = libc_sendto(descriptor, joined, size, flags, header->msg_name, header->msg_namelen);
    free(joined);
    return count;
}

static ssize_t libc_recvmsg(int descriptor, struct msghdr *header, int flags) {
    size_t size;
    char *joined = libc_allocate_for_parts(descriptor, false, header->msg_iov, header->msg_iovlen, &size);
    if (joined == NULL)
        return -1;
    ssize_t count = libc_recvfrom(descriptor, joined, size, flags, header->msg_name, &header->msg_namelen);
    libc_copy_parts(header->msg_iov, joined, MAX(count, 0), true);
    header->msg_controllen = 0;
    header->msg_flags = 0;
    free(joined);
    return count;
}

const Export socket_exports[] = {
    EXPORT(socket),     EXPORT(socketpair),  EXPORT(bind),
    EXPORT(connect),    EXPORT(listen),      EXPORT(accept),
    EXPORT(shutdown),   EXPORT(getsockname), EXPORT(getpeername),
    EXPORT(getsockopt), EXPORT(setsockopt),  EXPORT(sendto),
    EXPORT(recvfrom),   EXPORT(send),        EXPORT(recv),
    EXPORT(sendmsg),    EXPORT(recvmsg),     {0},
};
