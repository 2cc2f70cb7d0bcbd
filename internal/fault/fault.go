// Package fault is the one type for trouble that a person can act on: what is wrong, and how to fix it.
package fault

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Kind says what sort of trouble an Error is. It decides the HTTP status.
type Kind int

// The kinds. The zero Kind is a fault of the box, not of the request.
const (
	Internal Kind = iota
	// Invalid input cannot be read, or has a wrong value.
	Invalid
	// Unusable input can be read, but cannot be acted on.
	Unusable
	Unauthenticated
	Forbidden
	NotFound
	WrongMethod
	Conflict
	Gone
	TooLarge
	WrongType
	TooMany
	// Remote is a fault of another server, which shelfd asked.
	Remote
	Unavailable
	NoSpace
)

// Error is trouble with its advice. A warning is an Error that is shown, not returned.
type Error struct {
	Kind Kind `json:"-"`
	// Code lets a page translate the error, and a caller tell it from others.
	Code string `json:"code"`
	// Reason tells apart the errors that share a Code, and Subject is what the error is about. Both are for a page's words.
	Reason  string `json:"reason,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Field names the input at fault.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"mend" doc:"What to do about it"`
	// Choices lists the values among which the caller can choose.
	Choices []string `json:"choices,omitempty"`
	// RetryAfter, if not zero, is how long the caller should wait before it asks again.
	RetryAfter time.Duration `json:"-"`

	cause error
}

// New formats the message as fmt.Errorf does, so %w keeps a cause.
func New(kind Kind, code, format string, args ...any) *Error {
	formatted := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Code: code, Message: formatted.Error(), cause: errors.Unwrap(formatted)}
}

// InvalidField refuses the value of one input.
func InvalidField(field, format string, args ...any) *Error {
	return New(Invalid, "invalid", format, args...).WithField(field)
}

// WithFix gives a copy that says what to do.
func (e Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return &e
}

// WithField gives a copy that names the input at fault.
func (e Error) WithField(field string) *Error {
	e.Field = field
	return &e
}

// WithReason gives a copy for which pages have words of their own, in which {subject} may stand.
func (e Error) WithReason(reason, subject string) *Error {
	e.Reason = reason
	e.Subject = subject
	return &e
}

// WithCause gives a copy in which errors.Is and errors.As find cause. The message stays as it is.
func (e Error) WithCause(cause error) *Error {
	e.cause = cause
	return &e
}

// Error gives the message, and then the fix.
func (e *Error) Error() string {
	switch {
	case e.Fix == "":
		return e.Message
	case strings.HasSuffix(e.Message, "."):
		return e.Message + " " + e.Fix
	}
	return e.Message + "; " + e.Fix
}

func (e *Error) Unwrap() error { return e.cause }

// From gives the Error that err is or wraps. Any other error becomes an Internal one, and nil stays nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return New(Internal, "", "%w", err)
}

// HasCode reports whether err is or wraps an Error with this code.
func HasCode(err error, code string) bool {
	return err != nil && From(err).Code == code
}

// Parts gives an error's message, with all that was wrapped around it, apart from its fix.
func Parts(err error) (message, fix string) {
	known := From(err)
	context, _ := strings.CutSuffix(err.Error(), known.Error())
	if known.Fix == "" || context == err.Error() {
		return err.Error(), ""
	}
	return context + known.Message, known.Fix
}
