package send

import (
	"context"
	"crypto/tls"
	"errors"
	"net"

	"shelfd/internal/fault"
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

// Failure is a failed delivery: what to tell a person, and what shelfd itself can do.
type Failure struct {
	Fault  *fault.Error
	Remedy Remedy
	// Unsent says that the batch certainly did not leave.
	Unsent bool
}

// Fail describes a failure.
func Fail(remedy Remedy, code, message, fix string) *Failure {
	return &Failure{Remedy: remedy, Fault: &fault.Error{Kind: fault.Remote, Code: code, Message: message, Fix: fix}}
}

func (f *Failure) Error() string { return f.Fault.Message }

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

// The fixes that several types of destination share.
const (
	FixWait        = "Events are kept, and shelfd keeps trying. If it lasts, look at the destination's own log."
	FixCredentials = "Correct the destination's credentials or its rights, then release it."
	FixEvent       = "Make the destination accept the event and release it, or skip the event."
)

// Explain describes any error as a Failure. What it does not know is retried.
func Explain(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	// A box that boots with the wrong date rejects good certificates for a while, so this is retried too.
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Fail(Retry, CodeCertificate, err.Error(),
			"Check the appliance's date. For a private authority, name its certificate in ca_file.")
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return unreachable(failed)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return Fail(Shrink, CodeTimeout, "no answer in time", FixWait)
	}
	return unreachable(err)
}

func unreachable(err error) *Failure {
	return Fail(Retry, CodeUnreachable, err.Error(),
		"Check the store's uplink and the destination's address. Events are kept, and shelfd keeps trying.")
}
