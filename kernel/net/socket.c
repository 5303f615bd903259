#include "kernel/net/socket.h"

#include <errno.h>
#include <string.h>

#include "kernel/files/descriptor.h"
#include "kernel/net/protocol.h"

static const Protocol *protocol_of(const Socket *socket) {
    return socket->type == SOCK_STREAM ? &connection_protocol : &datagram_protocol;
}

Status protocol_take_error(Socket *socket) {
    Status error = socket->error;
    socket->error = STATUS_OK;
    return error;
}

Status protocol_wait(Socket *socket, const Message *message) {
    return stream_wait(&socket->file, message->flags & MSG_DONTWAIT ? 0 : stream_deadline(&socket->file));
}

Status socket_send(Socket *socket, Message *message) {
    MUTEX_GUARD(&stream_lock);
    Status status = protocol_of(socket)->send(socket, message);
    return message->transfer.count > 0 ? STATUS_OK : status;
}

Status socket_receive(Socket *socket, Message *message) {
    MUTEX_GUARD(&stream_lock);
    return protocol_of(socket)->receive(socket, message);
}

static Status transfer_by(Status (*operation)(Socket *, Message *), File *file, Transfer *transfer) {
    Message message = {.transfer = *transfer};
    Status status = operation((Socket *)file, &message);
    transfer->count = message.transfer.count;
    return status;
}

static Status read_socket(File *file, Transfer *transfer) {
    return transfer_by(socket_receive, file, transfer);
}

static Status write_socket(File *file, Transfer *transfer) {
    return transfer_by(socket_send, file, transfer);
}

static Status available(File *file, size_t *count) {
    MUTEX_GUARD(&stream_lock);
    *count = protocol_of((Socket *)file)->available((Socket *)file);
    return STATUS_OK;
}

static unsigned poll_socket(File *file) {
    const Socket *socket = (Socket *)file;
    return protocol_of(socket)->poll(socket) | (socket->error != STATUS_OK ? POLLERR : 0);
}

void protocol_free_socket(Socket *socket) {
    binding_remove(socket);
    byte_queue_clear(&socket->received);
    open_file_free(&socket->file);
}

static Status close_socket(File *file) {
    MUTEX_GUARD(&stream_lock);
    connection_close((Socket *)file);
    protocol_free_socket((Socket *)file);
    return STATUS_OK;
}

static const FileOperations operations = {
    .type = S_IFSOCK,
    .read = read_socket,
    .write = write_socket,
    .available = available,
    .poll = poll_socket,
    .close = close_socket,
};

Socket *socket_from(File *file) {
    return file->operations == &operations ? (Socket *)file : NULL;
}

size_t socket_address_size(const SocketAddress *address) {
    if (address->family != AF_UNIX)
        return sizeof address->internet;
    size_t length = strlen(address->local.sun_path);
    return sizeof address->family + (length == 0 ? 0 : length + 1);
}

Socket *protocol_create_socket(int family, int type) {
    Socket *socket = open_file_create(sizeof *socket, &operations, O_RDWR | (type & SOCK_NONBLOCK));
    if (socket != NULL) {
        socket->type = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
        socket->address.family = family;
        socket->options = options_default();
    }
    return socket;
}

static Status check_kind(int family, int type, int protocol) {
    type &= ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (family != AF_INET && family != AF_UNIX)
        return EAFNOSUPPORT;
    if (type != SOCK_STREAM && (type != SOCK_DGRAM || family == AF_UNIX))
        return ESOCKTNOSUPPORT;
    return protocol == 0 || protocol == (type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP) ? STATUS_OK
                                                                                          : EPROTONOSUPPORT;
}

Status socket_create(int family, int type, int protocol, int *descriptor) {
    RETURN_IF_FAILED(check_kind(family, type, protocol));
    Socket *socket = protocol_create_socket(family, type);
    return socket == NULL ? ENOBUFS : descriptor_install(&socket->file, 0, descriptor);
}

Status socket_create_pair(int family, int type, int descriptors[2]) {
    RETURN_IF_FAILED(family == AF_UNIX ? check_kind(family, type, 0) : EOPNOTSUPP);
    File *pair[] = {(File *)protocol_create_socket(family, type),
                    (File *)protocol_create_socket(family, type)};
    if (pair[0] == NULL || pair[1] == NULL) {
        descriptor_release_held(&pair[0]);
        descriptor_release_held(&pair[1]);
        return ENOBUFS;
    }
    connection_join((Socket *)pair[0], (Socket *)pair[1]);
    return descriptor_install_pair(pair, descriptors);
}

// The name of a Unix-domain socket is held by an empty regular file, which the program deletes when it is
// done.
static Status create_name(const char *path) {
    int descriptor;
    Status status = file_open(path, O_WRONLY | O_CREAT | O_EXCL, 0777, &descriptor);
    if (status == STATUS_OK)
        file_close(descriptor);
    return status == EEXIST ? EADDRINUSE : status;
}

static Status identify_name(SocketAddress *address) {
    if (address->family != AF_UNIX)
        return STATUS_OK;
    struct stat attributes;
    RETURN_IF_FAILED(file_status(address->local.sun_path, &attributes));
    address->device = attributes.st_dev;
    address->file_number = attributes.st_ino;
    return STATUS_OK;
}

Status socket_bind(Socket *socket, const SocketAddress *address) {
    if (address->family != socket->address.family)
        return EAFNOSUPPORT;
    if (address->family == AF_UNIX)
        RETURN_IF_FAILED(create_name(address->local.sun_path));
    SocketAddress identified = *address;
    RETURN_IF_FAILED(identify_name(&identified));
    MUTEX_GUARD(&stream_lock);
    return binding_add(socket, &identified);
}

Status socket_listen(Socket *socket) {
    MUTEX_GUARD(&stream_lock);
    if (socket->type != SOCK_STREAM)
        return EOPNOTSUPP;
    if (socket->is_connected)
        return EINVAL;
    RETURN_IF_FAILED(binding_ensure(socket));
    socket->is_listening = true;
    return STATUS_OK;
}

static Status take_connection(Socket *socket, Socket **accepted) {
    MUTEX_GUARD(&stream_lock);
    while (socket->backlog.first == NULL) {
        if (!socket->is_listening)
            return EINVAL;
        RETURN_IF_FAILED(stream_wait(&socket->file, stream_deadline(&socket->file)));
    }
    *accepted = CONTAINER_OF(list_take_first(&socket->backlog), Socket, in_backlog);
    return STATUS_OK;
}

Status socket_accept(Socket *socket, SocketAddress *peer_address, int *descriptor) {
    Socket *accepted;
    RETURN_IF_FAILED(take_connection(socket, &accepted));
    *peer_address = accepted->peer_address;
    return descriptor_install(&accepted->file, 0, descriptor);
}

Status socket_connect(Socket *socket, const SocketAddress *address) {
    SocketAddress identified = *address;
    RETURN_IF_FAILED(identify_name(&identified));
    MUTEX_GUARD(&stream_lock);
    return protocol_of(socket)->connect(socket, &identified);
}

Status socket_shut_down(Socket *socket, int directions) {
    MUTEX_GUARD(&stream_lock);
    if (!socket->is_connected && !socket->is_listening)
        return ENOTCONN;
    if (socket->is_listening) {
        connection_close(socket);
        socket->is_listening = false;
    }
    if (directions != SHUT_WR)
        socket->is_input_ended = true;
    if (directions != SHUT_RD)
        connection_end_output(socket);
    stream_notify(&socket->file);
    return STATUS_OK;
}

Status socket_get_address(Socket *socket, bool of_peer, SocketAddress *address) {
    MUTEX_GUARD(&stream_lock);
    if (!socket->is_connected) {
        *address = socket->address;
        return of_peer ? ENOTCONN : STATUS_OK;
    }
    SocketAddress peer_address = socket->peer_address;
    if (!of_peer && socket->type == SOCK_DGRAM)
        return binding_route(socket, &peer_address, address);
    *address = of_peer ? peer_address : socket->address;
    return STATUS_OK;
}
