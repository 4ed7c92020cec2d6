/* Preloaded into the test cluster's JVMs. The shuffle service and the MapReduce application master
 * listen on every interface and have no setting for it; this moves them to loopback. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netinet/in.h>

int bind(int socket, __CONST_SOCKADDR_ARG address, socklen_t length) {
    int (*real_bind)(int, const void *, socklen_t) = dlsym(RTLD_NEXT, "bind");
    const struct sockaddr_in *asked = address.__sockaddr_in__;
    if (asked->sin_family != AF_INET || asked->sin_addr.s_addr != htonl(INADDR_ANY))
        return real_bind(socket, asked, length);
    struct sockaddr_in local = *asked;
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return real_bind(socket, &local, sizeof local);
}
