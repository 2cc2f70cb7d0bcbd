package deliver

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"shelfd/internal/actions/render"
	"shelfd/internal/config"
	"shelfd/internal/plumbing/version"
)

const (
	maxReplyBytes = 64 << 10
	// idleFor is under the five seconds after which many servers close a connection, perhaps just as we use it.
	idleFor = 4 * time.Second
)

// request sends one HTTP request a message.
type request struct {
	client *http.Client
	method string
	// server is fixed, so that no value can send the request elsewhere.
	server  string
	path    *render.Template
	headers []header
	body    body
}

type header struct {
	name  string
	value *render.Template
}

func newRequest(action config.Action, c config.Config) (Sender, error) {
	secure, err := clientTLS(action, c)
	if err != nil {
		return nil, err
	}
	server, path := action.URL.Split()
	r := &request{client: newClient(secure), method: cmp.Or(action.Method, http.MethodPost), server: server.String()}
	if r.path, err = parse("url", path, render.URL); err != nil {
		return nil, err
	}
	place := jsonOr(render.Plain, action.Body)
	for _, line := range action.Headers {
		name, value := line.Split()
		template, err := parse("headers", value, render.Header)
		if err != nil {
			return nil, err
		}
		r.headers = append(r.headers, header{name, template})
		if strings.EqualFold(name, "Content-Type") && action.Body != "" {
			place = placeOfType(strings.ToLower(value), place)
		}
	}
	r.body, err = newBody(action.Body, place)
	return r, err
}

func placeOfType(contentType string, otherwise render.Place) render.Place {
	switch {
	case strings.Contains(contentType, "json"):
		return render.JSON
	case strings.Contains(contentType, "urlencoded"):
		return render.URL
	case strings.Contains(contentType, "xml"), strings.Contains(contentType, "html"):
		return render.XML
	}
	return otherwise
}

func newClient(secure *tls.Config) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSClientConfig: secure, IdleConnTimeout: idleFor, MaxResponseHeaderBytes: maxReplyBytes,
		},
		// A redirect would take the headers to a server that nobody chose.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (r *request) Send(ctx context.Context, m Message) (string, error) {
	path, err := fill(r.path, m)
	if err != nil {
		return "", err
	}
	var text string
	if r.method != http.MethodGet {
		if text, err = r.body.fill(m); err != nil {
			return "", err
		}
	}
	outgoing, err := http.NewRequestWithContext(ctx, r.method, r.server+strings.ReplaceAll(path, " ", "%20"), strings.NewReader(text))
	if err != nil {
		return "", fail(codeTemplate, err.Error())
	}
	for _, header := range r.headers {
		value, err := fill(header.value, m)
		if err != nil {
			return "", err
		}
		outgoing.Header.Add(header.name, value)
	}
	if outgoing.Header.Get("Content-Type") == "" && text != "" {
		outgoing.Header.Set("Content-Type", r.contentType())
	}
	outgoing.Host = cmp.Or(outgoing.Header.Get("Host"), outgoing.Host)
	return text, exchange(r.client, outgoing)
}

func (r *request) contentType() string {
	if r.body.place == render.JSON {
		return "application/json"
	}
	return "text/plain; charset=utf-8"
}

func (r *request) Close() { r.client.CloseIdleConnections() }

func exchange(client *http.Client, outgoing *http.Request) error {
	outgoing.Header.Set("User-Agent", cmp.Or(outgoing.UserAgent(), "shelfd/"+version.String()))
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	reply, err := client.Do(outgoing.WithContext(httptrace.WithClientTrace(outgoing.Context(), trace)))
	if err != nil {
		if !connected.Load() && !MayRetry(classify(err)) {
			return fail(codeUnreachable, err.Error())
		}
		return err
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes) // only so that the connection can be used again
	return judge(reply.StatusCode, "it answered "+reply.Status)
}

func judge(status int, message string) error {
	switch {
	case status < http.StatusMultipleChoices:
		return nil
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fail(codeCredentials, message)
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return fail(codeBusy, message)
	}
	return fail(codeRefused, message)
}
