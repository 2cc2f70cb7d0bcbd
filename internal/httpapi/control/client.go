package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"shelfd/internal/httpapi/reply"
)

// Client calls the API as an administrator.
type Client struct {
	http   *http.Client
	served bool
}

// Connect gives a client if a process answers on the data directory's socket.
func Connect(ctx context.Context, dir string) (*Client, error) {
	conn, err := dial(ctx, dir)
	if err != nil {
		return nil, err
	}
	client := newClient(func(ctx context.Context) (net.Conn, error) { return dial(ctx, dir) })
	client.served = true
	return client, conn.Close()
}

// Served says whether a running serve answers, and not the command's own process.
func (c *Client) Served() bool { return c.served }

func newClient(dial func(context.Context) (net.Conn, error)) *Client {
	return &Client{http: &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
	}}}
}

// Stream sends a request and gives the reply's body, which the caller closes.
// A refusal comes back as a *fault.Error.
func (c *Client) Stream(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+path, body)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("reach shelfd: %w", errors.Unwrap(err))
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	problem := reply.Problem{
		Status: response.StatusCode,
		Detail: fmt.Sprintf("shelfd answered %s; if it was upgraded, restart it", response.Status),
	}
	_ = json.NewDecoder(response.Body).Decode(&problem) // another body leaves the words above
	return nil, problem.Err()
}

// Get decodes the reply to a GET.
func Get[Reply any](ctx context.Context, c *Client, path string) (Reply, error) {
	return decode[Reply](c.Stream(ctx, http.MethodGet, path, nil))
}

// Send sends JSON and decodes the reply, if there is one.
func Send[Reply, Body any](ctx context.Context, c *Client, method, path string, body Body) (answer Reply, err error) {
	text, err := json.Marshal(body)
	if err != nil {
		return answer, err
	}
	return decode[Reply](c.Stream(ctx, method, path, bytes.NewReader(text)))
}

func decode[Reply any](body io.ReadCloser, failure error) (answer Reply, err error) {
	if failure != nil {
		return answer, failure
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(&answer); err != nil && err != io.EOF {
		return answer, fmt.Errorf("read shelfd's answer: %w", err)
	}
	return answer, nil
}
