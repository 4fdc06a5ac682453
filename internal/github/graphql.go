package github

import (
	"context"
	"errors"
	"net/http"
)

// query runs a GraphQL query. It takes partial data, because every caller checks
// what it got and has REST to fall back on.
func query[Data any](ctx context.Context, c *Client, text string, variables map[string]string) (*Data, error) {
	req, err := c.api.NewRequest(http.MethodPost, c.graphQLURL, struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables,omitempty"`
	}{text, variables})
	if err != nil {
		return nil, err
	}
	var reply struct{ Data *Data }
	if _, err := c.api.Do(ctx, req, &reply); err != nil {
		return nil, err
	}
	if reply.Data == nil {
		return nil, errors.New("GraphQL returned no data")
	}
	return reply.Data, nil
}
