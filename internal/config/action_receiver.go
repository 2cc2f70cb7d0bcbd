package config

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shelfd/internal/plumbing/redact"
)

// ReceiverSchemes lists what an action can send to.
func ReceiverSchemes() []string {
	return []string{
		"ntfy", "smtp", "slack", "telegram", "discord", "pushover", "gotify", "googlechat", "mattermost",
		"http", "https", "mqtt", "mqtts", "udp",
	}
}

// Receiver is an action's address. Like a URL it is masked when shown, but it may hold templates after its host.
type Receiver string

func (r Receiver) String() string {
	masked, _ := redact.Receiver(string(r))
	return masked
}

// MarshalJSON writes the masked address.
func (r Receiver) MarshalJSON() ([]byte, error) { return json.Marshal(r.String()) }

var receiverParts = regexp.MustCompile(`(?s)^([^/]*//[^/?]*)(.*)$`)

// Split gives the scheme, user and host, and then the rest as it is written. The first is empty if it cannot be read.
func (r Receiver) Split() (server *url.URL, rest string) {
	if parts := receiverParts.FindStringSubmatch(string(r)); parts != nil && !strings.Contains(parts[1], "#") {
		if server, err := url.Parse(parts[1]); err == nil {
			return server, parts[2]
		}
	}
	return &url.URL{}, ""
}

// Scheme is the address's, in lower case.
func (r Receiver) Scheme() string {
	server, _ := r.Split()
	return server.Scheme
}

func (r Receiver) check() error {
	server, rest := r.Split()
	switch {
	case len(r) > maxLineBytes:
		return Wrong("url", "it is %d bytes long", len(r)).WithFix("shorten it to %d", maxLineBytes).WithReason("too_long", "")
	case !slices.Contains(ReceiverSchemes(), server.Scheme) || !strings.HasPrefix(string(r), server.Scheme) || server.Hostname() == "":
		return Wrong("url", "%q is not an address that works here", r).
			WithFix("start it with %s:// and a fixed host, and percent-encode any special character in a password",
				strings.Join(ReceiverSchemes(), "://, ")).WithReason("bad_receiver", "")
	case server.Scheme == "udp" && (server.Port() == "" || strings.Trim(rest, "/") != ""):
		return Wrong("url", "%q is not a host and a port", r).WithFix("write it like udp://10.0.0.7:5000").WithReason("bad_receiver", "")
	}
	return nil
}

// Header is a line such as "X-Api-Key: abc". Its value is masked when shown, unless it is known to be no secret.
type Header string

func (h Header) String() string { return redact.Header(string(h)) }

// MarshalJSON writes the masked line.
func (h Header) MarshalJSON() ([]byte, error) { return json.Marshal(h.String()) }

// Split gives the name and the value.
func (h Header) Split() (name, value string) {
	name, value, _ = strings.Cut(string(h), ":")
	return name, strings.TrimSpace(value)
}

// keepSecrets is List.KeepSecrets for an action, whose headers have names and whose address has many forms.
func (a Action) keepSecrets(old Action) (Action, *Problem) {
	address, kept := a.URL.withSecretsOf(old.URL)
	if !kept {
		return Action{}, askAgain("url").WithFix("give the secret again, in place of %s", redact.Mask)
	}
	a.URL = address
	a.Headers = slices.Clone(a.Headers)
	for i, header := range a.Headers {
		name, value := header.Split()
		if value != redact.Mask {
			continue
		}
		at := slices.IndexFunc(old.Headers, func(other Header) bool {
			otherName, _ := other.Split()
			return strings.EqualFold(name, otherName)
		})
		if at < 0 || !a.URL.sameServerAs(old.URL) {
			return Action{}, askAgain("headers").WithFix("give the value of %.64s again, in place of %s", name, redact.Mask)
		}
		a.Headers[i] = old.Headers[at]
	}
	return a, nil
}

// withSecretsOf puts back what is masked. At the same server the rest may change, such as the recipients.
func (r Receiver) withSecretsOf(old Receiver) (whole Receiver, ok bool) {
	shown, stored := redact.Receiver(string(old))
	if string(r) == shown {
		return old, true
	}
	if _, given := redact.Receiver(string(r)); !slices.Contains(given, redact.Mask) {
		return r, true
	}
	if !r.sameServerAs(old) || len(stored) != 1 {
		return "", false
	}
	whole = Receiver(strings.Replace(string(r), redact.Mask, stored[0], 1))
	// The secret must land where it is masked again.
	_, hidden := redact.Receiver(string(whole))
	return whole, slices.Equal(hidden, stored)
}

func (r Receiver) sameServerAs(old Receiver) bool {
	now, _ := r.Split()
	was, _ := old.Split()
	return URL(now.String()).sameServerAs(URL(was.String()))
}
