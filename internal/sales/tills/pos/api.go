package pos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"time"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/wait"
)

const (
	requestTimeout = 30 * time.Second
	maxAnswerBytes = 32 << 20
	// patience is how long one request waits out a rate limit, before that becomes the link's fault.
	patience = 20 * time.Second
)

// API is a vendor's server.
type API struct {
	// Vendor is its name in messages.
	Vendor string
	Base   string
	// Secrets are masked in messages.
	Secrets                       []string
	CredentialsFix, PermissionFix string
	// Reason finds the vendor's own words in the body of a refusal.
	Reason func(body []byte) string
}

// Request is a GET, or with a Body a POST.
type Request struct {
	Path   string
	Header http.Header
	Body   []byte
}

// Call makes a request and reads its JSON answer. It gives the vendor's time, since the box's own may be wrong.
func Call[Answer any](ctx context.Context, api *API, request Request) (answer Answer, now time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := api.send(ctx, request)
	if err != nil {
		return answer, now, api.unreachable(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	switch {
	case err != nil:
		return answer, now, api.unreachable(err)
	case response.StatusCode != http.StatusOK:
		return answer, now, api.refusal(response, body)
	case len(body) > maxAnswerBytes:
		return answer, now, api.Fault(CodeAnswer, fmt.Sprintf("the answer is larger than %d MiB", maxAnswerBytes>>20))
	case !json.Valid(body):
		return answer, now, api.Fault(CodeAddress, "the answer is not JSON")
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return answer, now, api.Fault(CodeAnswer, "the answer cannot be read: "+err.Error())
	}
	now, err = http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return answer, now, nil
}

func (a *API) send(ctx context.Context, given Request) (*http.Response, error) {
	method := http.MethodGet
	if given.Body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, a.Base+given.Path, bytes.NewReader(given.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "shelfd")
	// Every request may be repeated, so let net/http redial when a kept connection has closed. A nil value is not sent.
	request.Header["Idempotency-Key"] = nil
	maps.Copy(request.Header, given.Header)
	// A redirect would take the secrets along.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return client.Do(request)
}

func (a *API) refusal(response *http.Response, body []byte) error {
	status := response.StatusCode
	refusal := a.Fault(codeOf(status), fmt.Sprintf("%d %s. %s", status, http.StatusText(status), a.Reason(body)))
	// Shopify writes "2.0".
	seconds, err := strconv.ParseFloat(response.Header.Get("Retry-After"), 64)
	if err == nil && seconds > 0 {
		refusal.RetryAfter = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	}
	return refusal
}

// Patiently repeats a request while a rate limit refuses it, so that a long listing need not start again.
func Patiently(ctx context.Context, request func() error) error {
	var waited time.Duration
	for {
		err := request()
		if !fault.HasCode(err, CodeRateLimit) {
			return err
		}
		pause := max(fault.From(err).RetryAfter, waited, time.Second)
		waited += pause
		if waited > patience || !wait.For(ctx, pause) {
			return err
		}
	}
}

// Pages calls read with each cursor that the call before gave, from none, until it gives none.
func (a *API) Pages(read func(cursor string) (next string, err error)) error {
	asked := map[string]bool{}
	for cursor := ""; !asked[cursor]; {
		asked[cursor] = true
		next, err := read(cursor)
		if err != nil || next == "" {
			return err
		}
		cursor = next
	}
	return a.Fault(CodeAnswer, "its pages go round in a circle")
}
