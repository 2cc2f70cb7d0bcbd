package send

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"
)

// Remedy says what can be done about a failure.
type Remedy int

const (
	// Retry: the same batch may succeed later.
	Retry Remedy = iota
	// Shrink: the batch took too long, so a smaller one may succeed later.
	Shrink
	// Split: the batch is too large, or holds an event that will never be taken.
	Split
	// Block: nothing will be taken until a person acts.
	Block
)

// Failure is a failed delivery, in words for a person.
type Failure struct {
	Remedy Remedy `json:"-"`
	// RetryAfter is how long the destination asked to be left alone.
	RetryAfter time.Duration `json:"-"`
	// Unsent says that the batch certainly did not leave.
	Unsent bool `json:"-"`

	Code    string `json:"code"`
	Message string `json:"message"`
	Mend    string `json:"mend"`
}

func (f *Failure) Error() string { return f.Message }

// The codes of failures.
const (
	CodeUnreachable  = "destination_unreachable"
	CodeTimeout      = "destination_timeout"
	CodeCertificate  = "destination_certificate"
	CodeBusy         = "destination_busy"
	CodeCredentials  = "destination_credentials"
	CodeAddress      = "destination_address"
	CodeSetup        = "destination_setup"
	CodeTooLarge     = "event_too_large"
	CodeEventRefused = "event_refused"
)

// The mends that several kinds of destination share.
const (
	MendWait        = "Events are kept, and shelfd keeps trying. If it lasts, look at the destination's own log."
	MendCredentials = "Correct the destination's credentials or its rights, then release it."
	MendEvent       = "Make the destination accept the event and release it, or skip the event."
)

// Explain describes any error as a Failure. What it does not know is retried.
func Explain(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	// A box that boots with the wrong date rejects good certificates for a while, so this is retried too.
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Failure{Code: CodeCertificate, Message: err.Error(),
			Mend: "Check the appliance's date. For a private authority, name its certificate in ca_file."}
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return unreachable(failed)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &Failure{Remedy: Shrink, Code: CodeTimeout, Message: "no answer in time", Mend: MendWait}
	}
	return unreachable(err)
}

func unreachable(err error) *Failure {
	return &Failure{Code: CodeUnreachable, Message: err.Error(),
		Mend: "Check the store's uplink and the destination's address. Events are kept, and shelfd keeps trying."}
}
