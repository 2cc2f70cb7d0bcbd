// Package reply writes the API's answers. It is the one place where an error becomes HTTP.
package reply

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strconv"

	"shelfd/internal/fault"
)

var statuses = map[fault.Kind]int{
	fault.Internal:        http.StatusInternalServerError,
	fault.Invalid:         http.StatusBadRequest,
	fault.Unusable:        http.StatusUnprocessableEntity,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.WrongMethod:     http.StatusMethodNotAllowed,
	fault.Conflict:        http.StatusConflict,
	fault.Gone:            http.StatusGone,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.WrongType:       http.StatusUnsupportedMediaType,
	fault.TooMany:         http.StatusTooManyRequests,
	fault.Remote:          http.StatusBadGateway,
	fault.Unavailable:     http.StatusServiceUnavailable,
	fault.NoSpace:         http.StatusInsufficientStorage,
}

// Problem is an error on the wire (RFC 9457).
type Problem struct {
	Title   string   `json:"title"`
	Status  int      `json:"status"`
	Detail  string   `json:"detail" doc:"The cause, and what to do about it"`
	Code    string   `json:"code,omitempty"`
	Reason  string   `json:"reason,omitempty" doc:"Tells apart some errors that share a code"`
	Subject string   `json:"subject,omitempty" doc:"What the reason is about"`
	Field   string   `json:"field,omitempty" doc:"The input at fault"`
	Choices []string `json:"choices,omitempty" doc:"The values among which to choose"`
	Message string   `json:"message,omitempty" doc:"The cause alone, without its place in the settings"`
	Mend    string   `json:"mend,omitempty" doc:"What to do about it, alone"`
}

// Err turns a problem that a client received back into an error.
func (p Problem) Err() *fault.Error {
	err := &fault.Error{Code: p.Code, Field: p.Field, Message: p.Detail, Choices: p.Choices}
	for kind, status := range statuses {
		if status == p.Status {
			err.Kind = kind
		}
	}
	return err
}

// Error answers with err, and logs it if the fault is the box's own.
func Error(w http.ResponseWriter, r *http.Request, log *slog.Logger, err error) {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = fault.New(fault.TooLarge, "", "the request is larger than %d bytes", tooLarge.Limit).
			WithFix("send it in smaller parts")
	}
	known := fault.From(err)
	abandoned := r.Context().Err() != nil && errors.Is(err, context.Canceled)
	if known.Kind == fault.Internal && !abandoned {
		// The query is left out, because it can hold a token.
		log.Error("a request failed", "method", r.Method, "path", r.URL.Path, "error", err)
	}
	if known.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(known.RetryAfter.Seconds())))
	}
	status := statuses[known.Kind]
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	problem := Problem{
		Title: http.StatusText(status), Status: status, Detail: err.Error(),
		Code: known.Code, Field: known.Field, Choices: known.Choices,
		Message: known.Message, Mend: known.Fix, Reason: known.Reason, Subject: known.Subject,
	}
	_ = json.NewEncoder(w).Encode(problem) // the client has gone
}

// JSON answers with a status and a body. If it fails, it has written nothing.
func JSON[T any](w http.ResponseWriter, status int, body T) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n')) // the client has gone
	return nil
}
