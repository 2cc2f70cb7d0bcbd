package send

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
)

const (
	dialTimeout = 10 * time.Second
	// maxAnswerBytes is how much of an answer is read, and maxQuotedRunes how much of it is shown.
	maxAnswerBytes = 64 << 10
	maxQuotedRunes = 200
)

// HTTPOptions describes an HTTP destination.
type HTTPOptions struct {
	URL *url.URL
	// Token is sent as a bearer token, and Secret signs each request. Both are optional.
	Token, Secret string
	TLS           *tls.Config
}

// HTTP posts batches of events.
type HTTP struct {
	options HTTPOptions
	client  *http.Client
}

// NewHTTP returns a sender. It connects when first used.
func NewHTTP(options HTTPOptions) *HTTP {
	return &HTTP{options: options, client: &http.Client{
		Transport: &http.Transport{
			Proxy:           http.ProxyFromEnvironment,
			DialContext:     (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSClientConfig: options.TLS,
			IdleConnTimeout: time.Minute,
		},
		// A followed redirect turns the POST into a GET, whose 200 would lose the batch.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Connect does nothing, since each request finds its own connection.
func (h *HTTP) Connect(context.Context) error { return nil }

// Send posts the batch and returns nil if it was accepted.
func (h *HTTP) Send(ctx context.Context, batch []Message) error {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := h.request(ctx, encodeBatch(batch))
	if err != nil {
		return err
	}
	answer, err := h.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // the wrapper quotes the URL, whose path or query may be a secret
	}
	if err != nil {
		failure := Explain(err)
		failure.Unsent = !connected.Load()
		return failure
	}
	defer answer.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(answer.Body, maxAnswerBytes)) // the status alone decides
	if answer.StatusCode/100 == 2 {
		return nil
	}
	summary := strings.TrimSpace(fmt.Sprintf("answered %d %s", answer.StatusCode, http.StatusText(answer.StatusCode)))
	remedy, code, fix := explainStatus(answer.StatusCode)
	failure := Fail(remedy, code, summary+h.quote(text), fix)
	failure.Fault.RetryAfter = retryAfter(answer.Header, time.Now())
	return failure
}

// Close drops the connection.
func (h *HTTP) Close() { h.client.CloseIdleConnections() }

func (h *HTTP) request(ctx context.Context, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.options.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, Fail(Block, CodeAddress, "the url cannot be used", "Correct the url.")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "shelfd")
	// A repeat is harmless, so let net/http redial when a kept connection turns out to be closed. A nil value is not sent.
	request.Header["Idempotency-Key"] = nil
	if h.options.Token != "" {
		request.Header.Set("Authorization", "Bearer "+h.options.Token)
	}
	if h.options.Secret != "" {
		mac := hmac.New(sha256.New, []byte(h.options.Secret))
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
func (h *HTTP) quote(body []byte) string {
	text := string(body)
	password, _ := h.options.URL.User.Password()
	for _, secret := range []string{h.options.Token, h.options.Secret, password, h.options.URL.RawQuery} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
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
