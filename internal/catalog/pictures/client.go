package pictures

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"shelfd/store"
)

const (
	fetchTime    = 20 * time.Second
	maxRedirects = 5
)

var (
	errPrivate   = errors.New("the address is private; to fetch from the store's own network, set allow_private_pictures under [catalog]")
	errRedirects = errors.New("the address redirects too often")
)

// isPublic says whether an address is on the internet, rather than in the store, this box or its host.
func isPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	// On a network with IPv6 alone, this prefix carries an IPv4 address.
	if raw := address.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(address) {
		address = netip.AddrFrom4([4]byte(raw[12:]))
	}
	if address.Is6() && !netip.MustParsePrefix("2000::/3").Contains(address) {
		return false
	}
	for _, special := range []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "2001::/32", "2002::/16"} {
		if netip.MustParsePrefix(special).Contains(address) {
			return false
		}
	}
	return address.IsGlobalUnicast() && !address.IsPrivate()
}

// newClient checks each address as it is dialled, so that neither a name nor a
// redirect can lead around the check. For the same reason it uses no proxy.
func newClient(allowed func(netip.AddrPort) bool) *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !allowed(target) {
			return errPrivate
		}
		return nil
	}}
	return &http.Client{
		Timeout:   fetchTime,
		Transport: &http.Transport{DialContext: dialer.DialContext, MaxIdleConns: 4, IdleConnTimeout: fetchTime, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects {
				return errRedirects
			}
			return nil
		},
	}
}

type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

func download(ctx context.Context, client *http.Client, address string) (store.Picture, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return store.Picture{}, err
	}
	request.Header.Set("User-Agent", "shelfd")
	request.Header.Set("Accept", "image/webp,image/jpeg,image/png,image/*")
	response, err := client.Do(request)
	if err != nil {
		return store.Picture{}, err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return store.Picture{}, statusError(response.StatusCode)
	case response.ContentLength > maxPhotoBytes:
		return store.Picture{}, errPhotoTooLarge
	}
	return read(ctx, response.Body)
}

// explain words a failure without its address, which may hold a secret, and says whether asking again could help.
func explain(err error) (reason string, passing bool) {
	for _, lasting := range []error{errPrivate, errRedirects, errTooLarge, errPhotoTooLarge, errTooManyPixels, errNotPicture} {
		if errors.Is(err, lasting) {
			return lasting.Error(), false
		}
	}
	if status, ok := errors.AsType[statusError](err); ok {
		return status.Error(), status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	if failure, ok := errors.AsType[*url.Error](err); ok && failure.Op == "parse" {
		return "the address is malformed", false
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "the server was too slow", true
	}
	return "the server could not be reached, or its certificate is not trusted", true
}
