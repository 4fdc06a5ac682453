FROM golang:1.26-alpine AS build
ARG VERSION
WORKDIR /src
COPY . .
# There is no `go mod download`: it would fetch the tests' modules too, and GitHub
# builds this image afresh in every job.
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false \
      -ldflags "-s -w -X github.com/ruletrial/ruletrial/internal/version.Version=${VERSION}" \
      -o /root-fs/ruletrial ./cmd/ruletrial \
    && sh .github/scripts/notices linux >/root-fs/THIRD_PARTY_NOTICES \
    && mkdir -m 1777 /root-fs/tmp

# No shell, no git and no interpreter: nothing here could run a pull request's code.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /root-fs/ /
COPY LICENSE /
ENV RULETRIAL_CONTAINER=1
# The exec form matters: a shell would drop inputs such as INPUT_API-KEY, and the signal
# that cancels a job. The user stays root, since GitHub mounts the workspace for root.
ENTRYPOINT ["/ruletrial"]
