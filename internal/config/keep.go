package config

import (
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/redact"
)

// CodeMaskedSecret is the code of an edit that would take a stored secret to a new address.
const CodeMaskedSecret = "masked_secret"

// client is an entry that signs in to a server. An entry with a Secret field that is sent anywhere must be one.
type client interface {
	credentials() credentials
}

// keeper is an entry that puts its masked secrets back by itself.
type keeper[E Entry] interface {
	keepSecrets(old E) (E, *Problem)
}

type credentials struct {
	// servers are those that get the entry's secrets.
	servers []URL
	// keyFile is the client's TLS key, if any.
	keyFile string
	// unsent names the keys of secrets that do not go to those servers.
	unsent []string
}

// maskInURL finds the mask in the place of a password or of a parameter's value.
var maskInURL = regexp.MustCompile(`[:=]` + redact.Mask + `([@&#]|$)`)

// KeepSecrets completes an edited entry from the one of its name in lists: each secret that comes back
// masked gets its stored value. A stored secret never goes to a new server, so that a mistyped address
// cannot give it away. It must then be given again, and the error's Field names it.
func (l List[E]) KeepSecrets(lists Lists, edited E) (E, error) {
	old, found := l.Find(lists, edited.Key())
	if !found {
		return edited, nil
	}
	if own, ok := any(edited).(keeper[E]); ok {
		kept, err := own.keepSecrets(old)
		if err != nil {
			return kept, err.In(l.Table)
		}
		return kept, nil
	}
	stored := map[string]reflect.Value{}
	eachSecret(reflect.ValueOf(old), "", func(key string, field reflect.Value) { stored[key] = field })

	// masked lists the keys of the secrets that were not given, and lost those that cannot be put back.
	var masked, lost []string
	eachSecret(reflect.ValueOf(&edited).Elem(), "", func(key string, field reflect.Value) {
		was, ok := stored[key]
		if !ok {
			return
		}
		switch shown := fmt.Sprint(was.Interface()); {
		case shown == was.String(): // nothing was hidden
		case shown == field.String():
			field.Set(was)
			masked = append(masked, key)
		case maskInURL.MatchString(field.String()):
			lost = append(lost, key)
		}
	})
	if err := checkStays(credentialsOf(old), credentialsOf(edited), masked, lost); err != nil {
		var none E
		return none, err.In(l.Table)
	}
	return edited, nil
}

func credentialsOf(entry Entry) credentials {
	if c, ok := entry.(client); ok {
		return c.credentials()
	}
	return credentials{}
}

func checkStays(old, edited credentials, masked, lost []string) *Problem {
	moved := slices.ContainsFunc(edited.servers, func(server URL) bool {
		return !slices.ContainsFunc(old.servers, server.sameServerAs)
	})
	for _, key := range masked {
		if moved && !slices.Contains(edited.unsent, key) {
			lost = append(lost, key)
		}
	}
	switch {
	case len(lost) > 0:
		return askAgain(lost[0]).WithFix("give the secret again, in place of %s", redact.Mask)
	case moved && old.keyFile != "" && edited.keyFile == old.keyFile:
		// A path is never masked, so one that was typed again looks like one that was left.
		return askAgain("key_file").WithFix("save the new address without cert_file and key_file, then name them again")
	}
	return nil
}

func askAgain(key string) *Problem {
	const message = "the address has changed, and what is stored was meant for the old one"
	return &Problem{Err: fault.New(fault.Unusable, CodeMaskedSecret, message).WithField(key)}
}

// sameServerAs reports whether u has old's host and port, and its scheme or that scheme with TLS.
func (u URL) sameServerAs(old URL) bool {
	now, err := url.Parse(string(u))
	was, oldErr := url.Parse(string(old))
	if err != nil || oldErr != nil {
		return u == old
	}
	return strings.EqualFold(now.Host, was.Host) && (now.Scheme == was.Scheme || now.Scheme == was.Scheme+"s")
}
