// Host names. Without a network, only "localhost" and numeric addresses resolve.
#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "kernel/libc/exports.h"
#include "kernel/net/interface.h"

typedef struct {
    struct addrinfo information;
    struct sockaddr_in address;
} Answer;

static int libc_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                            struct addrinfo **result) {
    struct addrinfo wanted = hints == NULL ? (struct addrinfo){0} : *hints;
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(service == NULL ? 0 : strtoul(service, NULL, 10))};
    if (name == NULL || strcasecmp(name, INTERFACE_HOST_NAME) == 0)
        address.sin_addr.s_addr =
            htonl(name == NULL && (wanted.ai_flags & AI_PASSIVE) ? INADDR_ANY : INADDR_LOOPBACK);
    else if (inet_pton(AF_INET, name, &address.sin_addr) != 1)
        return EAI_NONAME;
    if (wanted.ai_family != AF_UNSPEC && wanted.ai_family != AF_INET)
        return EAI_FAMILY;
    Answer *answer = malloc(sizeof *answer);
    if (answer == NULL)
        return EAI_MEMORY;
    *answer = (Answer){
        {.ai_family = AF_INET,
         .ai_socktype = wanted.ai_socktype ?: SOCK_STREAM,
         .ai_addrlen = sizeof address,
         .ai_addr = (struct sockaddr *)&answer->address,
         .ai_canonname = interface_is_loopback(address.sin_addr.s_addr) ? INTERFACE_HOST_NAME : NULL},
        address};
    *result = &answer->information;
    return 0;
}

static int libc_getnameinfo(const struct sockaddr_in *address, UNUSED socklen_t size, char *name,
                            socklen_t name_size, char *service, socklen_t service_size, int flags) {
    if (address->sin_family != AF_INET)
        return EAI_FAMILY;
    bool has_name = !(flags & NI_NUMERICHOST) && address->sin_addr.s_addr == htonl(INADDR_LOOPBACK);
    if (!has_name && (flags & NI_NAMEREQD))
        return EAI_NONAME;
    char digits[INET_ADDRSTRLEN];
    if (name != NULL)
        snprintf(name, name_size, "%s",
                 has_name ? INTERFACE_HOST_NAME
                          : inet_ntop(AF_INET, &address->sin_addr, digits, sizeof digits));
    if (service != NULL)
        snprintf(service, service_size, "%u", ntohs(address->sin_port));
    return 0;
}

static const char *libc_gai_strerror(int error) {
    switch (error) {
    case EAI_NONAME: return "Name or service not known, and there is no network to ask";
    case EAI_FAMILY: return "ai_family not supported";
    case EAI_MEMORY: return "Memory allocation failure";
    default: return "Unknown error";
    }
}

static int libc_gethostname(char *name, size_t size) {
    return libc_result((size_t)snprintf(name, size, "%s", INTERFACE_HOST_NAME) < size ? STATUS_OK
                                                                                      : ENAMETOOLONG);
}

const Export resolver_exports[] = {
    EXPORT(getaddrinfo), BORROW_AS(freeaddrinfo, free),
    EXPORT(getnameinfo), EXPORT(gai_strerror),
    EXPORT(gethostname), BORROW(inet_pton),
    BORROW(inet_ntop),   BORROW(htons),
    BORROW(ntohs),       BORROW(htonl),
    BORROW(ntohl),       {0},
};
