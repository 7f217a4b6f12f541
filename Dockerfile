# The server, the sample games and the load generator. docs/deploy.md shows how to run it.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
COPY tools/install-packages tools/packages/build.txt /packages/
RUN /packages/install-packages /packages/build.txt
COPY . .
RUN make install PREFIX=/built && strip /built/bin/*

FROM ${BASE}
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends \
        libuv1 libmsgpackc2 libyaml-0-2 libjansson4 libexpat1 zlib1g libzstd1 \
        libwebsockets17 libwebsockets-evlib-uv libsodium23 libpng16-16 librecast1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin understudy \
    && install -d -o understudy /data
COPY --from=build /built/bin/ /usr/local/bin/
COPY deploy/entrypoint /usr/local/bin/understudy-entrypoint
USER 10001
WORKDIR /data
EXPOSE 7411 7412
HEALTHCHECK --interval=10s --timeout=3s --start-period=5s CMD ["understudy-entrypoint", "health"]
ENTRYPOINT ["understudy-entrypoint"]
CMD ["serve"]
