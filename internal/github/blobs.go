package github

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ruletrial/ruletrial/internal/document/textfile"
	"github.com/ruletrial/ruletrial/internal/repo"
)

const (
	// A query that takes GitHub ten seconds is cut off, so a batch is bounded both ways.
	batchBlobs = 100
	batchBytes = 2 << 20
	// largestText is about where GraphQL starts to truncate a blob's text.
	largestText = 500_000
)

// blobs is the [repo.Source] of every revision of a Client. A workflow's token has
// 1,000 requests an hour, so it reads each content once, and several at a time by GraphQL.
type blobs struct {
	client *Client

	mu        sync.Mutex
	byID      map[string][]byte
	noGraphQL bool
}

func newBlobs(c *Client) *blobs { return &blobs{client: c, byID: map[string][]byte{}} }

// Read implements [repo.Source].
func (b *blobs) Read(ctx context.Context, entries []repo.Entry) ([]repo.Blob, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, batch := range batches(b.missing(entries)) {
		if len(batch) > 1 && !b.noGraphQL {
			b.noGraphQL = !b.readBatch(ctx, batch)
		}
	}
	if err := b.readEach(ctx, b.missing(entries)); err != nil {
		return nil, err
	}
	result := make([]repo.Blob, len(entries))
	for i, e := range entries {
		result[i] = repo.Blob{Data: b.byID[e.ID], TooLarge: e.Size > textfile.MaxSize}
	}
	return result, nil
}

// missing returns one entry for each content that has to be fetched.
func (b *blobs) missing(entries []repo.Entry) []repo.Entry {
	var wanted []repo.Entry
	seen := map[string]bool{}
	for _, e := range entries {
		if _, have := b.byID[e.ID]; !have && !seen[e.ID] && e.Size <= textfile.MaxSize &&
			!hasID(nil, e.ID) && e.Kind != repo.Submodule {
			seen[e.ID] = true
			wanted = append(wanted, e)
		}
	}
	return wanted
}

// batches groups the entries that GraphQL can return whole.
func batches(entries []repo.Entry) [][]repo.Entry {
	var all [][]repo.Entry
	var size int64
	for _, e := range entries {
		if e.Size > largestText {
			continue
		}
		if len(all) == 0 || len(all[len(all)-1]) == batchBlobs || size+e.Size > batchBytes {
			all, size = append(all, nil), 0
		}
		all[len(all)-1] = append(all[len(all)-1], e)
		size += e.Size
	}
	return all
}

// readBatch reports whether GraphQL answered. GraphQL returns text, not bytes: none for a
// binary blob, and a conversion for other encodings. Only text that has the blob's id is kept.
func (b *blobs) readBatch(ctx context.Context, batch []repo.Entry) bool {
	var text strings.Builder
	text.WriteString("query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {")
	for i, e := range batch {
		fmt.Fprintf(&text, " b%d: object(oid: %q) { ... on Blob { text } }", i, e.ID)
	}
	text.WriteString(" } }")

	type reply struct {
		Repository map[string]struct{ Text string }
	}
	data, err := query[reply](ctx, b.client, text.String(),
		map[string]string{"owner": b.client.owner, "name": b.client.name})
	if err != nil || data.Repository == nil {
		return false
	}
	for i, e := range batch {
		if content := []byte(data.Repository[fmt.Sprint("b", i)].Text); hasID(content, e.ID) {
			b.byID[e.ID] = content
		}
	}
	return true
}

func (b *blobs) readEach(ctx context.Context, entries []repo.Entry) error {
	contents := make([][]byte, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, e := range entries {
		group.Go(func() (err error) {
			contents[i], err = b.readOne(ctx, e)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, e := range entries {
		b.byID[e.ID] = contents[i]
	}
	return nil
}

func (b *blobs) readOne(ctx context.Context, e repo.Entry) ([]byte, error) {
	c := b.client
	blob, _, err := c.api.Git.GetBlob(ctx, c.owner, c.name, e.ID)
	if err != nil {
		return nil, explain(err, "reading "+e.Path, readContents)
	}
	content, err := base64.StdEncoding.DecodeString(blob.GetContent())
	if err != nil || !hasID(content, e.ID) {
		return nil, fmt.Errorf("reading %s: GitHub sent content that is not blob %s", e.Path, e.ID)
	}
	return content, nil
}

// hasID reports whether git gives content this object id.
func hasID(content []byte, id string) bool {
	hash := sha1.New()
	if len(id) == hex.EncodedLen(sha256.Size) {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil)) == id
}
