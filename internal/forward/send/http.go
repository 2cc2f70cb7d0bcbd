package send

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"shelfd/internal/config"
	"shelfd/internal/plumbing/redact"
)

const (
	// maxAnswerBytes is how much of an answer is read, and maxQuotedRunes how much of it is shown.
	maxAnswerBytes = 1 << 20
	maxQuotedRunes = 200
)

// httpSender posts batches of events.
type httpSender struct {
	config.Destination
	client *http.Client
	// header is added to each request.
	header http.Header
}

// answer is what a receiver said.
type answer struct {
	status int
	header http.Header
	body   []byte
}

// NewHTTP returns the sender for http:// and https://.
func NewHTTP(d config.Destination) (Sender, error) { return newHTTPSender(d) }

func newHTTPSender(d config.Destination) (*httpSender, error) {
	secure, err := clientTLS(d)
	if err != nil {
		return nil, err
	}
	client := &http.Client{
		Transport: &http.Transport{
			Proxy:           http.ProxyFromEnvironment,
			DialContext:     (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSClientConfig: secure,
			IdleConnTimeout: time.Minute,
		},
		// A followed redirect turns the POST into a GET, whose 200 would lose the batch.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &httpSender{Destination: d, client: client}, nil
}

// Connect does nothing, since each request finds its own connection.
func (h *httpSender) Connect(context.Context) error { return nil }

// Send posts the batch and returns nil if it was accepted.
func (h *httpSender) Send(ctx context.Context, batch []Message) error {
	_, err := h.exchange(ctx, http.MethodPost, string(h.URL), encodeBatch(batch))
	return err
}

// Beat posts an empty batch with the store's health.
func (h *httpSender) Beat(ctx context.Context, health []byte) error {
	_, err := h.exchange(ctx, http.MethodPost, string(h.URL), fmt.Appendf(nil, `{"events":[],"health":%s}`, health))
	return err
}

// exchange makes one request. Any answer but a success also gives a Failure.
func (h *httpSender) exchange(ctx context.Context, method, address string, body []byte) (answer, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := h.request(ctx, method, address, body)
	if err != nil {
		return answer{}, err
	}
	response, err := h.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // the wrapper quotes the URL, whose path or query may be a secret
	}
	if err != nil {
		failure := Explain(err)
		failure.Unsent = !connected.Load()
		return answer{}, failure
	}
	defer response.Body.Close()
	got := answer{status: response.StatusCode, header: response.Header}
	got.body, _ = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes)) // the status alone decides
	if got.status/100 == 2 {
		return got, nil
	}
	summary := strings.TrimSpace(fmt.Sprintf("answered %d %s", got.status, http.StatusText(got.status)))
	remedy, code, fix := explainStatus(got.status)
	failure := Fail(remedy, code, summary+h.quote(got.body), fix)
	failure.Fault.RetryAfter = retryAfter(got.header, time.Now())
	return got, failure
}

// Close drops the connection.
func (h *httpSender) Close() { h.client.CloseIdleConnections() }

func (h *httpSender) request(ctx context.Context, method, address string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, Fail(Block, CodeAddress, "the url cannot be used", "Correct the url.")
	}
	maps.Copy(request.Header, h.header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "shelfd")
	// A repeat is harmless, so let net/http redial when a kept connection turns out to be closed.
	// A nil value is not sent.
	request.Header["Idempotency-Key"] = nil
	if h.Token != "" {
		request.Header.Set("Authorization", "Bearer "+string(h.Token))
	}
	if h.HMACSecret != "" {
		mac := hmac.New(sha256.New, []byte(h.HMACSecret))
		mac.Write(body)
		request.Header.Set("X-Shelfd-Signature", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	return request, nil
}

func encodeBatch(batch []Message) []byte {
	body := []byte(`{"events":[`)
	for i, message := range batch {
		if i > 0 {
			body = append(body, ',')
		}
		body = message.AppendJSON(body)
	}
	return append(body, "]}"...)
}

// quote makes one short line of an answer's body, less any secret that it echoes.
func (h *httpSender) quote(body []byte) string {
	address := h.Address()
	password, _ := address.User.Password()
	text := redact.Text(string(body), string(h.Token), string(h.HMACSecret), password, address.RawQuery)
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	if len(words) == 0 || strings.HasPrefix(words[0], "<") { // a page of HTML tells a person nothing
		return ""
	}
	line := []rune(strings.Join(words, " "))
	return ": " + string(line[:min(len(line), maxQuotedRunes)])
}

func explainStatus(status int) (remedy Remedy, code, fix string) {
	switch status {
	case http.StatusRequestEntityTooLarge:
		return Split, CodeTooLarge, "Raise the receiver's size limit and release the destination, or skip the event."
	case http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity:
		return Split, CodeEventRefused, FixEvent
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		return Block, CodeCredentials, FixCredentials
	case http.StatusMovedPermanently, http.StatusPermanentRedirect:
		return Block, CodeAddress, "The receiver has moved. Put its new address in url."
	case http.StatusRequestTimeout, http.StatusGatewayTimeout:
		return Shrink, CodeTimeout, FixWait
	case http.StatusLocked, http.StatusTooEarly, http.StatusTooManyRequests:
		return Retry, CodeBusy, FixWait
	}
	switch status / 100 {
	case 3:
		return Retry, CodeAddress, "Redirects are not followed. Check the url, and that the network shows no sign-in page."
	case 4:
		return Block, CodeAddress, "Check that the url takes a POST of JSON, then release the destination."
	}
	return Retry, CodeBusy, FixWait
}

// retryAfter reads a Retry-After header. A date is measured from the receiver's own clock, since ours may be wrong.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirs
	}
	return max(0, until.Sub(now))
}
