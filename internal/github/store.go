package github

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	blockSize = 8 << 20
	// storeVersion is the version of Azure's Blob Storage protocol that these requests follow.
	storeVersion = "2023-11-03"
)

// put stores a zip at a signed URL, as blocks and then the list of them. The URL is
// extended as text, because parsing and encoding it again can spoil its signature.
func (r *Results) put(ctx context.Context, signedURL string, archive []byte) error {
	var list strings.Builder
	list.WriteString(`<?xml version="1.0" encoding="utf-8"?><BlockList>`)
	for i, block := range slices.Collect(slices.Chunk(archive, blockSize)) {
		id := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%06d", i))
		err := r.putPart(ctx, signedURL+"&comp=block&blockid="+url.QueryEscape(id), block,
			http.Header{"Content-Type": {"application/octet-stream"}})
		if err != nil {
			return err
		}
		fmt.Fprintf(&list, "<Latest>%s</Latest>", id)
	}
	list.WriteString("</BlockList>")
	return r.putPart(ctx, signedURL+"&comp=blocklist", []byte(list.String()),
		http.Header{"Content-Type": {"application/xml"}, "X-Ms-Blob-Content-Type": {"application/zip"}})
}

func (r *Results) putPart(ctx context.Context, address string, body []byte, header http.Header) error {
	header.Set("X-Ms-Version", storeVersion)
	resp, err := r.send(ctx, http.MethodPut, address, body, header)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return storeError(resp)
}

// get returns what a signed URL holds, up to limit bytes.
func (r *Results) get(ctx context.Context, signedURL string, limit int64) ([]byte, error) {
	resp, err := r.send(ctx, http.MethodGet, signedURL, nil, http.Header{})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if err := storeError(resp); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(resp.Body, limit))
}

// storeError leaves out the body, in which the store may quote the signature.
func storeError(resp *http.Response) error {
	if resp.StatusCode >= http.StatusMultipleChoices {
		return &serviceError{resp.StatusCode, "from its blob store"}
	}
	return nil
}
