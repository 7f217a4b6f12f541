#include "net/address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool look_up(const char *host, const char *port, struct sockaddr_storage *out, fault *err) {
    uv_loop_t loop;
    uv_getaddrinfo_t request;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = uv_loop_init(&loop);
    if (status == 0) {
        status = uv_getaddrinfo(&loop, &request, NULL, host, port, &hints);
        uv_loop_close(&loop);
    }
    if (status != 0)
        return fail(err, "bad_address", "cannot find the host \"%s\": %s", host, uv_strerror(status));
    const struct addrinfo *best = request.addrinfo;
    for (const struct addrinfo *other = best->ai_next; other; other = other->ai_next)
        if (best->ai_family != AF_INET && other->ai_family == AF_INET)
            best = other;
    memcpy(out, best->ai_addr, best->ai_addrlen);
    uv_freeaddrinfo(request.addrinfo);
    return true;
}

bool address_resolve(const char *text, struct sockaddr_storage *out, fault *err) {
    const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : "";
    size_t digits = strspn(port, "0123456789"), length = colon ? (size_t)(colon - text) : 0;
    bool bracketed = length > 2 && text[0] == '[' && text[length - 1] == ']';
    char host[256];
    if (!length || length >= sizeof host || !digits || digits > 5 || port[digits] ||
        strtol(port, NULL, 10) > 65535 || (!bracketed && memchr(text, ':', length)))
        return fail(err, "bad_address", "\"%.200s\" is not HOST:PORT, such as 127.0.0.1:7411 or [::1]:7411",
                    text);
    snprintf(host, sizeof host, "%.*s", (int)length - 2 * bracketed, text + bracketed);
    *out = (struct sockaddr_storage){0};
    return look_up(host, port, out, err);
}

bool address_is_loopback(const struct sockaddr_storage *address) {
    if (address->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == 127;
    const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return address->ss_family == AF_INET6 &&
           (IN6_IS_ADDR_LOOPBACK(six) || (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == 127));
}

bool address_for_listening(const char *option, const char *text, const char *token,
                           struct sockaddr_storage *out, fault *err) {
    if (!address_resolve(text, out, err)) {
        fault_prefix(err, "%s: ", option);
        return false;
    }
    if (!address_is_loopback(out) && !(token && *token))
        return fail(
            err, "needs_token",
            "%s %s would let other machines in, so it needs a token: set UNDERSTUDY_TOKEN, or listen on "
            "127.0.0.1",
            option, text);
    return true;
}

address_text address_describe(const struct sockaddr_storage *address) {
    address_text described;
    char host[INET6_ADDRSTRLEN] = "";
    uv_ip_name((const struct sockaddr *)address, host, sizeof host);
    bool six = address->ss_family == AF_INET6;
    int port = ntohs(six ? ((const struct sockaddr_in6 *)address)->sin6_port
                         : ((const struct sockaddr_in *)address)->sin_port);
    snprintf(described.text, sizeof described.text, six ? "[%s]:%d" : "%s:%d", host, port);
    return described;
}
