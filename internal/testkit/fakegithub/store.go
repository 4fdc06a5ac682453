package fakegithub

import (
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
)

// Signature is in every signed URL, so that tests can look for it where it must not be.
const Signature = "MadeUpUrlSignature"

// signed has the characters that a client spoils if it encodes the URL again.
const signed = Signature + "+/="

func (s *Server) signedURL(u *upload) string {
	return fmt.Sprintf("%s/store/%d?sp=cw&sig=%s", s.store, u.ID, url.QueryEscape(signed))
}

// storeRefusal quotes the URL, as the real store's errors can.
func storeRefusal(r *http.Request, status int, code string) reply {
	return reply{status: status, body: fmt.Appendf(nil, "<Error><Code>%s</Code><Message>%s</Message></Error>",
		code, url.QueryEscape(r.URL.String()))}
}

// blobStore is the part of Azure Blob Storage that GitHub's signed URLs reach.
func (s *Server) blobStore(r *http.Request) reply {
	query := r.URL.Query()
	i := slices.IndexFunc(s.uploads, func(u *upload) bool { return fmt.Sprint(u.ID) == r.PathValue("id") })
	if r.Header.Get("Authorization") != "" {
		s.t.Errorf("a token was sent to the blob store")
	}
	if i < 0 || query.Get("sig") != signed {
		return storeRefusal(r, http.StatusForbidden, "AuthenticationFailed")
	}
	u := s.uploads[i]
	body, _ := io.ReadAll(r.Body)
	var refusal string
	switch {
	case r.Method == http.MethodGet:
		return ok(u.Data)
	case r.Method != http.MethodPut || r.ContentLength < 0 || r.Header.Get("X-Ms-Version") == "":
		refusal = "MissingRequiredHeader"
	case query.Get("comp") == "block":
		refusal = u.putBlock(query.Get("blockid"), body)
	case query.Get("comp") == "blocklist":
		refusal = u.commit(body)
	case r.Header.Get("X-Ms-Blob-Type") == "BlockBlob":
		u.Data = body
	default:
		refusal = "MissingRequiredHeader"
	}
	if refusal != "" {
		return storeRefusal(r, http.StatusBadRequest, refusal)
	}
	return reply{status: http.StatusCreated, body: []byte{}}
}

func (u *upload) putBlock(id string, block []byte) (refusal string) {
	if decoded, err := base64.StdEncoding.DecodeString(id); err != nil || len(decoded) == 0 || len(decoded) > 64 {
		return "InvalidBlockId"
	}
	for other := range u.blocks {
		if len(other) != len(id) {
			return "InvalidBlobOrBlock"
		}
	}
	u.blocks[id] = block
	return ""
}

func (u *upload) commit(body []byte) (refusal string) {
	var list struct {
		XMLName xml.Name `xml:"BlockList"`
		Latest  []string
	}
	if xml.Unmarshal(body, &list) != nil {
		return "InvalidXmlDocument"
	}
	data := []byte{}
	for _, id := range list.Latest {
		if u.blocks[id] == nil {
			return "InvalidBlockList"
		}
		data = append(data, u.blocks[id]...)
	}
	u.Data = data
	return ""
}
