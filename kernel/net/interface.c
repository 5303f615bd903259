#include "kernel/net/interface.h"

#include <errno.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <string.h>
#include <sys/ioctl.h>

#define NAME "lo"
#define NETWORK_MASK 0xFF000000U

enum { INDEX = 1, LARGEST_PACKET = 65536 };

bool interface_is_loopback(in_addr_t host) {
    return (ntohl(host) & NETWORK_MASK) == (INADDR_LOOPBACK & NETWORK_MASK);
}

static void put_address(struct ifreq *request, uint32_t host) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(host)};
    memcpy(&request->ifr_addr, &address, sizeof address);
}

// Without a buffer, the caller is asking how large one must be.
static Status list_interfaces(struct ifconf *list) {
    bool fits = list->ifc_req != NULL && (size_t)list->ifc_len >= sizeof(struct ifreq);
    if (fits) {
        *list->ifc_req = (struct ifreq){.ifr_name = NAME};
        put_address(list->ifc_req, INADDR_LOOPBACK);
    }
    list->ifc_len = fits || list->ifc_req == NULL ? sizeof(struct ifreq) : 0;
    return STATUS_OK;
}

Status interface_control(unsigned long request, void *argument) {
    if (request == SIOCGIFCONF)
        return list_interfaces(argument);
    if (request < SIOCGIFNAME || request > SIOCGIFINDEX)
        return ENOTTY;
    struct ifreq *question = argument;
    if (strcmp(question->ifr_name, NAME) != 0)
        return ENODEV;
    switch (request) {
    case SIOCGIFFLAGS: question->ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING; break;
    case SIOCGIFADDR: put_address(question, INADDR_LOOPBACK); break;
    case SIOCGIFNETMASK: put_address(question, NETWORK_MASK); break;
    case SIOCGIFBRDADDR: put_address(question, INADDR_ANY); break;
    case SIOCGIFMTU: question->ifr_mtu = LARGEST_PACKET; break;
    case SIOCGIFINDEX: question->ifr_ifindex = INDEX; break;
    case SIOCGIFHWADDR: question->ifr_hwaddr = (struct sockaddr){.sa_family = ARPHRD_LOOPBACK}; break;
    default: return ENOTTY;
    }
    return STATUS_OK;
}
