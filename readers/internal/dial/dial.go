// Package dial connects to a device or broker over TCP or TLS, and tells in plain words why it could not.
package dial

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"shelfd/internal/plumbing/tlsconfig"
	"shelfd/readers/internal/device"
)

// Timeout bounds a connection attempt, and a request made over it.
const Timeout = 5 * time.Second

// Target is a parsed reader URL.
type Target struct {
	// Address is host:port.
	Address            string
	Username, Password string
}

// Parse reads a URL. Its errors never repeat the URL, which may hold a password.
func Parse(raw, defaultPort string) (Target, error) {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Hostname() == "" {
		return Target{}, errors.New("the address is not a URL with a host: " +
			"write SCHEME://HOST or SCHEME://USER:PASSWORD@HOST:PORT, with signs in a password percent-encoded")
	}
	address := net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), defaultPort))
	password, _ := parsed.User.Password()
	return Target{Address: address, Username: parsed.User.Username(), Password: password}, nil
}

// Open connects, with TLS if config is not nil.
func Open(ctx context.Context, address string, config *tls.Config) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: Timeout}
	if config == nil {
		return dialer.DialContext(ctx, "tcp", address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, "tcp", address)
}

// ParseFingerprint reads a SHA-256 in hex, with or without colons.
func ParseFingerprint(text string) ([]byte, error) {
	sum, err := hex.DecodeString(strings.ReplaceAll(text, ":", ""))
	if err != nil || len(sum) != sha256.Size {
		return nil, errors.New("fingerprint must be the certificate's SHA-256: 64 hex digits")
	}
	return sum, nil
}

// TLS loads the reader's certificates. It is called for each connection, so that renewed files are used.
func TLS(spec device.Spec) (*tls.Config, error) {
	config, err := tlsconfig.Client(spec.CAFile, spec.CertFile, spec.KeyFile)
	if unusable, ok := errors.AsType[*tlsconfig.FileError](err); ok {
		return nil, &device.Fault{
			Code:    "certificate_file",
			Message: fmt.Sprintf("The reader's %s cannot be used: %v.", unusable.Key, err),
			Mend:    "Name a PEM file that shelfd may read.",
		}
	}
	if spec.Fingerprint != "" {
		return config, pin(config, spec.Fingerprint)
	}
	return config, nil
}

// pin trusts exactly one certificate, in place of the usual chain and name checks.
func pin(config *tls.Config, fingerprint string) error {
	want, err := ParseFingerprint(fingerprint)
	if err != nil {
		return err
	}
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if got := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(got[:], want) {
			return &tls.CertificateVerificationError{
				UnverifiedCertificates: state.PeerCertificates,
				Err:                    errors.New("it is not the one that fingerprint names"),
			}
		}
		return nil
	}
	return nil
}

// Fault words a failure to reach what, which is "reader" or "broker".
func Fault(what, address string, err error) *device.Fault {
	if fault, ok := errors.AsType[*device.Fault](err); ok {
		return fault
	}
	untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if ok && len(untrusted.UnverifiedCertificates) > 0 {
		fingerprint := sha256.Sum256(untrusted.UnverifiedCertificates[0].Raw)
		return &device.Fault{
			Code:    "certificate_untrusted",
			Message: fmt.Sprintf("The certificate of the %s at %s is not trusted: %v.", what, address, untrusted.Err),
			Mend: fmt.Sprintf(`Give its authority as ca_file or, if the certificate is the %s's own, set fingerprint = "%x".`,
				what, fingerprint),
		}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return &device.Fault{
			Code:    "unknown_host",
			Message: fmt.Sprintf("The name of the %s at %s is not known on this network.", what, address),
			Mend:    "Check its spelling, or use the IP address.",
		}
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		// The standard library has no type for an alert from the other side.
		if cause.Op == "remote error" && strings.Contains(cause.Err.Error(), "certificate") {
			return &device.Fault{
				Code: "certificate_refused",
				Message: fmt.Sprintf("The %s at %s wants a client certificate that it trusts (%v).",
					what, address, cause.Err),
				Mend: "Give this reader a cert_file and key_file from the authority that it trusts.",
			}
		}
		err = cause.Err
	}
	return &device.Fault{
		Code:    "unreachable",
		Message: fmt.Sprintf("The %s at %s cannot be reached: %v.", what, address, err),
		Mend:    "Check that it is on and connected, and that the address, the port and the choice of TLS are right.",
	}
}
