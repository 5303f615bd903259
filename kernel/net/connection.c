// Stream sockets. A connection is made at once, and however long the listener's backlog already is.
#include <errno.h>

#include "kernel/net/protocol.h"

void connection_join(Socket *first, Socket *second) {
    first->peer = second;
    second->peer = first;
    first->peer_address = second->address;
    second->peer_address = first->address;
    first->is_connected = second->is_connected = true;
}

static Status reach_listener(Socket *socket, const SocketAddress *destination, const SocketAddress *source) {
    Socket *listener = binding_find(SOCK_STREAM, destination, source);
    if (listener == NULL)
        return ECONNREFUSED;
    Socket *accepted = protocol_create_socket(destination->family, SOCK_STREAM);
    if (accepted == NULL)
        return ENOBUFS;
    accepted->options = listener->options;
    accepted->address = destination->family == AF_UNIX ? listener->address : *destination;
    socket->address = *source;
    connection_join(socket, accepted);
    list_append(&listener->backlog, &accepted->in_backlog);
    stream_notify(&listener->file);
    return STATUS_OK;
}

static Status connect_stream(Socket *socket, const SocketAddress *address) {
    if (socket->is_connected || socket->is_listening)
        return EISCONN;
    SocketAddress destination = *address;
    SocketAddress source;
    RETURN_IF_FAILED(binding_route(socket, &destination, &source));
    Status status = reach_listener(socket, &destination, &source);
    stream_notify(&socket->file);
    if (!(socket->file.flags & O_NONBLOCK) || destination.family == AF_UNIX)
        return status;
    // Programs count on Linux's loopback answering so, and then wait for the socket to be ready.
    socket->error = status;
    return EINPROGRESS;
}

void connection_end_output(Socket *socket) {
    socket->is_output_ended = true;
    if (socket->peer != NULL) {
        socket->peer->is_input_ended = true;
        stream_notify(&socket->peer->file);
    }
}

static void disconnect(Socket *socket, bool resets) {
    Socket *peer = socket->peer;
    if (peer == NULL)
        return;
    if (resets)
        peer->error = ECONNRESET;
    if (resets || socket->address.family == AF_UNIX)
        peer->is_output_ended = true;
    peer->peer = NULL;
    connection_end_output(socket);
    socket->peer = NULL;
}

void connection_close(Socket *socket) {
    const struct linger *linger = &socket->options.linger;
    disconnect(socket, socket->received.size > 0 || (linger->l_onoff && linger->l_linger == 0));
    for (ListNode *node; (node = list_take_first(&socket->backlog)) != NULL;) {
        Socket *waiting = CONTAINER_OF(node, Socket, in_backlog);
        disconnect(waiting, true);
        protocol_free_socket(waiting);
    }
}

static size_t capacity_from(const Socket *sender) {
    return (size_t)sender->options.values[SOCKET_SEND_BUFFER] +
           sender->peer->options.values[SOCKET_RECEIVE_BUFFER];
}

// Only with a third free, so that a sender which has filled the queue is not woken for every small read.
static bool has_ample_room(const Socket *sender) {
    return sender->peer->received.size <= capacity_from(sender) / 3 * 2;
}

static Status send_stream(Socket *socket, Message *message) {
    Transfer *transfer = &message->transfer;
    do {
        if (transfer->count == 0)
            RETURN_IF_FAILED(protocol_take_error(socket));
        if (!socket->is_connected || socket->is_output_ended)
            return EPIPE;
        Socket *peer = socket->peer;
        if (peer == NULL || ((message->flags & MSG_OOB) && !peer->options.values[SOCKET_URGENT_INLINE])) {
            // TCP learns of a closed peer only from the answer to what it sends next.
            socket->is_output_ended = peer == NULL && transfer->size > 0;
            transfer->count = transfer->size;
        } else if (peer->received.size >= capacity_from(socket)) {
            RETURN_IF_FAILED(protocol_wait(socket, message));
        } else {
            size_t count = MIN(capacity_from(socket) - peer->received.size, transfer->size - transfer->count);
            RETURN_IF_FAILED(
                byte_queue_append(&peer->received, (char *)transfer->buffer + transfer->count, count));
            transfer->count += count;
            stream_notify(&peer->file);
        }
    } while (transfer->count < transfer->size);
    return STATUS_OK;
}

static Status receive_stream(Socket *socket, Message *message) {
    Transfer *transfer = &message->transfer;
    while (socket->received.size == 0 && transfer->size > 0) {
        RETURN_IF_FAILED(protocol_take_error(socket));
        if (!socket->is_connected)
            return ENOTCONN;
        if (socket->is_input_ended)
            return STATUS_OK;
        RETURN_IF_FAILED(protocol_wait(socket, message));
    }
    if (message->address != NULL)
        *message->address = socket->peer_address;
    transfer->count = byte_queue_peek(&socket->received, 0, transfer->buffer, transfer->size);
    if (message->flags & MSG_PEEK)
        return STATUS_OK;
    bool was_full = socket->peer != NULL && !has_ample_room(socket->peer);
    byte_queue_drop(&socket->received, transfer->count);
    if (was_full && has_ample_room(socket->peer))
        stream_notify(&socket->peer->file);
    return STATUS_OK;
}

static size_t available_in_stream(const Socket *socket) {
    return socket->received.size;
}

static unsigned poll_stream(const Socket *socket) {
    if (socket->is_listening)
        return socket->backlog.first != NULL ? POLLIN : 0;
    if (!socket->is_connected)
        return POLLOUT | POLLHUP;
    return (socket->received.size > 0 || socket->is_input_ended ? POLLIN : 0) |
           (socket->peer == NULL || socket->is_output_ended || has_ample_room(socket) ? POLLOUT : 0) |
           (socket->is_input_ended && socket->is_output_ended ? POLLHUP : 0);
}

const Protocol connection_protocol = {connect_stream, send_stream, receive_stream, available_in_stream,
                                      poll_stream};
