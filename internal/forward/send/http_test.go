package send

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/config"
	"shelfd/store"
)

func post(t *testing.T, d config.Destination, handler http.HandlerFunc) error {
	server := httptest.NewServer(handler)
	defer server.Close()
	d.URL = config.URL(server.URL + "/events")
	sender, err := NewHTTP(d)
	require.NoError(t, err)
	return sender.Send(t.Context(), []Message{{store.Record{Body: []byte(`{"id":"a-1"}`)}, 7}})
}

func TestARequestIsNumberedAndSigned(t *testing.T) {
	var header http.Header
	var body []byte
	require.NoError(t, post(t, config.Destination{Token: "t0ken", HMACSecret: "s3cret"}, func(w http.ResponseWriter, r *http.Request) {
		header = r.Header
		body, _ = io.ReadAll(r.Body)
		w.WriteHeader(http.StatusNoContent)
	}))
	require.JSONEq(t, `{"events":[{"id":"a-1","delivery":7}]}`, string(body))
	require.Equal(t, "Bearer t0ken", header.Get("Authorization"))
	mac := hmac.New(sha256.New, []byte("s3cret"))
	mac.Write(body)
	require.Equal(t, fmt.Sprintf("sha256=%x", mac.Sum(nil)), header.Get("X-Shelfd-Signature"))
}

func TestEachStatusHasItsRemedy(t *testing.T) {
	for remedy, statuses := range map[Remedy][]int{
		Retry: {302, 307, 429, 500, 503}, Shrink: {408, 504}, Split: {400, 413, 422}, Block: {301, 401, 403, 404, 405},
	} {
		for _, status := range statuses {
			err := post(t, config.Destination{Token: "t0ken"}, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/events" { // anywhere else, as after a redirect, says 200
					w.Header().Set("Location", "/sign-in")
					http.Error(w, "no\nto "+r.Header.Get("Authorization"), status)
				}
			})
			require.Error(t, err, status)
			require.Equal(t, remedy, Explain(err).Remedy, status)
			require.Contains(t, err.Error(), fmt.Sprint(status, " ", http.StatusText(status), ": no to Bearer xxxxx"))
		}
	}
}

func TestAFailureDoesNotQuoteTheURL(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	sender, err := NewHTTP(config.Destination{URL: config.URL(server.URL + "/hook/s3cret?key=s3cret")})
	require.NoError(t, err)
	failure := Explain(sender.Send(t.Context(), nil))
	require.Equal(t, CodeUnreachable, failure.Fault.Code)
	require.NotContains(t, failure.Fault.Message, "s3cret")
}

func TestRetryAfterIgnoresOurOwnClock(t *testing.T) {
	wrongNow := time.Unix(0, 0)
	require.Equal(t, 7*time.Second, retryAfter(http.Header{"Retry-After": {"7"}}, wrongNow))
	dated := http.Header{"Retry-After": {"Sun, 01 Mar 2026 12:00:09 GMT"}, "Date": {"Sun, 01 Mar 2026 12:00:00 GMT"}}
	require.Equal(t, 9*time.Second, retryAfter(dated, wrongNow))
}

func FuzzRetryAfter(f *testing.F) {
	for _, seed := range []string{"-1", "4294967295", "soon", "Sun, 01 Mar 1926 12:00:09 GMT"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		require.GreaterOrEqual(t, retryAfter(http.Header{"Retry-After": {value}}, time.Unix(0, 0)), time.Duration(0))
	})
}
