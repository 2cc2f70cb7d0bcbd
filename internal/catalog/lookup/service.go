package lookup

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
)

const (
	maxAnswerBytes = 1 << 20
	maxRedirects   = 5
)

// service finds products with a GET that answers in JSON.
type service struct {
	settings config.Source
	names    []string
	client   *http.Client
}

func openService(settings config.Source) *service {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: Window,
		IdleConnTimeout:     time.Minute,
	}
	return &service{settings, settings.URLParameters(), &http.Client{Transport: transport, CheckRedirect: stayOnHost}}
}

// stayOnHost keeps the token from going anywhere but where it was meant to.
func stayOnHost(next *http.Request, before []*http.Request) error {
	first := before[0].URL
	if len(before) > maxRedirects || next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return http.ErrUseLastResponse
	}
	return nil
}

func (s *service) parameters() []string { return s.names }

func (s *service) close() { s.client.CloseIdleConnections() }

func (s *service) find(ctx context.Context, key events.ProductKey) ([]field, *fault.Error) {
	status, body, err := s.get(ctx, key)
	switch {
	case err != nil:
		return nil, unanswered(err)
	case status == http.StatusNotFound || status == http.StatusGone || status == http.StatusNoContent:
		return nil, nil
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, fault.New(fault.Remote, "bad_login", "the service answered %d", status).
			WithFix("Check the source's token and token_header.")
	case status != http.StatusOK:
		return nil, badAnswer("the service answered %d", status).
			WithFix("Check the source's url, and the service's own log.")
	case len(body) > maxAnswerBytes:
		return nil, badAnswer("the answer is larger than %d MiB", maxAnswerBytes>>20).
			WithFix("Use an address that gives one product.")
	case !gjson.ValidBytes(body):
		return nil, badAnswer("the answer is not JSON").WithFix("Use the address of the service's API, not of a page.")
	}
	return fieldsOf(gjson.ParseBytes(body), s.settings.Fields), nil
}

func (s *service) get(ctx context.Context, key events.ProductKey) (status int, body []byte, err error) {
	address := string(s.settings.URL)
	for _, name := range s.names {
		// This form is safe both in a path and in a query.
		escaped := strings.ReplaceAll(url.QueryEscape(argument(name, key)), "+", "%20")
		address = strings.ReplaceAll(address, "{"+name+"}", escaped)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "shelfd")
	token := string(s.settings.Token)
	if s.settings.TokenHeader != "" {
		request.Header.Set(s.settings.TokenHeader, token)
	} else if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	return response.StatusCode, bytes.TrimPrefix(body, []byte("\uFEFF")), err
}

// unanswered leaves the address out of the message, because it may hold a key.
func unanswered(err error) *fault.Error {
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case untrusted:
		return fault.New(fault.Remote, "untrusted_certificate", "%w", err).
			WithFix("Name the service as its certificate does, and install its authority on this device.")
	case isNetwork && network.Timeout():
		return fault.New(fault.Remote, "timed_out", "%w", err).
			WithFix("Check the server's load and the network, or ask for less.")
	case isNetwork || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return fault.New(fault.Remote, "unreachable", "%w", err).
			WithFix("Check the host and port in the URL, and that the server runs and accepts connections from this device.")
	}
	return fault.New(fault.Remote, "failed", "%w", err).WithFix("See the server's log.")
}

func badAnswer(format string, args ...any) *fault.Error {
	return fault.New(fault.Remote, "bad_answer", format, args...)
}

// fieldsOf reads the mapped paths, or with no mapping the plain values of the product's object.
func fieldsOf(document gjson.Result, paths map[string]string) (fields []field) {
	add := func(name string, value gjson.Result) {
		switch value.Type {
		case gjson.Number:
			fields = append(fields, field{name, value.Raw})
		case gjson.String, gjson.True, gjson.False:
			fields = append(fields, field{name, value.String()})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		add(name, document.Get(paths[name]))
	}
	if len(paths) > 0 {
		return fields
	}
	productIn(document).ForEach(func(name, value gjson.Result) bool {
		add(name.String(), value)
		return true
	})
	return fields
}

// productIn finds the first object with a name, at the top or in a usual wrapper.
func productIn(document gjson.Result) gjson.Result {
	for _, path := range []string{"@this", "0", "product", "data", "data.0", "products.0", "items.0", "results.0"} {
		object := document.Get(path)
		if object.Get("name").Exists() || object.Get("title").Exists() || object.Get("product_name").Exists() {
			return object
		}
	}
	return gjson.Result{}
}
