package pos

import (
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/redact"
)

// The codes of a till's faults.
const (
	CodeUnreachable = "till_unreachable"
	CodeCertificate = "till_certificate"
	CodeBusy        = "till_busy"
	CodeRateLimit   = "till_rate_limit"
	CodeCredentials = "till_credentials"
	CodePermission  = "till_permission"
	CodeLocation    = "till_location"
	CodeAddress     = "till_address"
	CodeAccount     = "till_account"
	CodeAnswer      = "till_answer"
)

const maxQuotedRunes = 200

// Fault describes trouble with the service. The detail may be the service's own words, and so may hold a secret.
func (a *API) Fault(code, detail string) *fault.Error {
	words := strings.FieldsFunc(redact.Text(detail, a.Secrets...), func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) })
	return fault.New(fault.Remote, code, "%s: %.*s", a.Vendor, maxQuotedRunes, strings.Join(words, " ")).WithFix("%s", a.fix(code))
}

func (a *API) fix(code string) string {
	switch code {
	case CodeUnreachable:
		return "Check the store's internet connection. shelfd keeps trying, and catches up by itself."
	case CodeCertificate:
		return "Check the box's date, and that the network shows no sign-in page."
	case CodeBusy, CodeRateLimit:
		return "Wait. shelfd keeps trying, and catches up by itself."
	case CodeCredentials:
		return a.CredentialsFix
	case CodePermission:
		return a.PermissionFix
	case CodeLocation:
		return "Choose the store's location again on the Tills page."
	case CodeAddress:
		return "Check the till's address, and that the network shows no sign-in page."
	case CodeAccount:
		return "Sign in to " + a.Vendor + ", and see whether the account is paused or has an unpaid bill."
	}
	return "Check the till's settings. If they are right, update shelfd."
}

func (a *API) unreachable(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return a.Fault(CodeCertificate, err.Error())
	}
	return a.Fault(CodeUnreachable, err.Error())
}

func codeOf(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return CodeCredentials
	case status == http.StatusForbidden:
		return CodePermission
	case status == http.StatusPaymentRequired, status == http.StatusLocked:
		return CodeAccount
	case status == http.StatusTooManyRequests:
		return CodeRateLimit
	case status == http.StatusNotFound, status < http.StatusBadRequest:
		return CodeAddress
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return CodeBusy
	}
	return CodeAnswer
}
