package deliver

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"regexp"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/plumbing/redact"
)

// The codes of failures.
const (
	codeUnreachable = "action_unreachable"
	codeCertificate = "action_certificate"
	codeBusy        = "action_busy"
	codeTimeout     = "action_timeout"
	codeCredentials = "action_credentials"
	codeRefused     = "action_refused"
	codeTemplate    = "action_template"
)

var fixes = map[string]string{
	codeUnreachable: "Check the address, the store's network, and that the receiver is switched on.",
	codeCertificate: "Check the box's date. For a private authority, name its certificate in ca_file.",
	codeBusy:        "If it lasts, look at the receiver's own log.",
	codeTimeout:     "Check the receiver. The message may have arrived, so it is not sent again.",
	codeCredentials: "Correct the password or token.",
	codeRefused:     "Check the address, its password or token, and the message.",
	codeTemplate:    "Correct the template, and test the action.",
}

func fail(code, message string) *fault.Error {
	return &fault.Error{Kind: fault.Remote, Code: code, Message: message, Fix: fixes[code]}
}

// MayRetry reports whether the receiver has not acted on the message, and may take it later.
func MayRetry(failure *fault.Error) bool {
	return failure.Code == codeUnreachable || failure.Code == codeCertificate || failure.Code == codeBusy
}

// Explain describes a failed Send, without the action's secrets.
func Explain(err error, action config.Action) *fault.Error {
	failure := *classify(err)
	failure.Message = withoutSecrets(failure.Message, action)
	return &failure
}

func classify(err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fail(codeCertificate, err.Error())
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok && (failed.Op == "dial" || failed.Op == "proxyconnect") {
		return fail(codeUnreachable, failed.Error())
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fail(codeTimeout, "no answer in time")
	}
	return fail(codeRefused, err.Error())
}

const maxMessageRunes = 300

// requestURL is an address in a library's error, whose path may hold a token in a form that we do not know.
var requestURL = regexp.MustCompile(`(https?://)(?:[^/\s"]*@)?([^/\s"?]+)[^\s"]*`)

func withoutSecrets(message string, action config.Action) string {
	_, secrets := redact.Receiver(string(action.URL))
	for _, secret := range secrets {
		decoded, _ := url.PathUnescape(secret) // empty if it is not encoded, and then passed over
		secrets = append(secrets, decoded)
	}
	for _, header := range action.Headers {
		if _, value := header.Split(); header.String() != string(header) {
			secrets = append(secrets, value)
		}
	}
	runes := []rune(redact.Text(requestURL.ReplaceAllString(message, "$1$2"), secrets...))
	return string(runes[:min(len(runes), maxMessageRunes)])
}
