// Package redact takes secrets out of addresses and messages that are to be shown.
package redact

import (
	"net/url"
	"regexp"
	"strings"
)

// Mask stands for a secret. It is the one that net/url uses.
const Mask = "xxxxx"

var (
	secretParameter = regexp.MustCompile(`(?i)([?&][^=&]*(?:pass|token|secret|key|sig|code|auth)[^=&]*=)[^&]*`)
	// placeholder is a source's parameter, as in ?barcode={gtin}. It says what is asked, and is no secret.
	placeholder = regexp.MustCompile(`^\{(gtin\d*|barcode|sku)\}$`)
)

// URL masks an address's password, and each query parameter whose name suggests a secret.
func URL(address string) string {
	return secretParameter.ReplaceAllStringFunc(Password(address), func(parameter string) string {
		name, value, _ := strings.Cut(parameter, "=")
		if placeholder.MatchString(value) {
			return parameter
		}
		return name + "=" + Mask
	})
}

// Password masks only the password before an address's host.
func Password(address string) string {
	parsed, err := url.Parse(address)
	if at := strings.LastIndex(address, "@"); err != nil && at >= 0 {
		return Mask + address[at:]
	}
	if err == nil && parsed.User != nil {
		return parsed.Redacted()
	}
	return address
}

// Text masks each secret in a message, whether it stands plain or percent-encoded.
func Text(message string, secrets ...string) string {
	var pairs []string
	for _, secret := range secrets {
		if secret == "" {
			continue
		}
		asPassword := strings.TrimPrefix(url.UserPassword("", secret).String(), ":")
		pairs = append(pairs, secret, Mask, asPassword, Mask, url.QueryEscape(secret), Mask)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
