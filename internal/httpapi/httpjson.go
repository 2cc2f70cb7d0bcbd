// Package httpapi reads and writes the API's JSON, and its problem+json errors.
package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"
)

// MaxBodyBytes bounds a JSON request.
const MaxBodyBytes = 1 << 20

// Problem is an error with its HTTP form (RFC 9457).
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	// Detail gives the cause and the mend.
	Detail string `json:"detail"`
	// Code lets a page translate the problem, and Field names the input at fault.
	Code  string `json:"code,omitempty"`
	Field string `json:"field,omitempty"`
	// Choices lists what the caller may choose from to mend it.
	Choices []string `json:"choices,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }

// Errorf makes a Problem.
func Errorf(status int, format string, args ...any) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

// Handler is a handler that may fail, as long as it has written nothing.
type Handler func(http.ResponseWriter, *http.Request) error

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		Fail(w, err)
	}
}

// Fail answers with an error. One that is no Problem gets status 500.
func Fail(w http.ResponseWriter, err error) {
	var problem *Problem
	var tooLarge *http.MaxBytesError
	if errors.As(err, &tooLarge) {
		problem = Errorf(http.StatusRequestEntityTooLarge, "the request is larger than %d bytes; send it in smaller parts", tooLarge.Limit)
	} else if !errors.As(err, &problem) {
		problem = Errorf(http.StatusInternalServerError, "%v", err)
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(problem.Status)
	_ = json.NewEncoder(w).Encode(problem) // the client has gone
}

// Write answers with status 200 and a JSON body.
func Write[T any](w http.ResponseWriter, body T) error { return WriteStatus(w, http.StatusOK, body) }

// WriteStatus answers with a status and a JSON body.
func WriteStatus[T any](w http.ResponseWriter, status int, body T) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n')) // the client has gone
	return nil
}

// NoContent answers with status 204, unless err is not nil.
func NoContent(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// Read decodes a request's body, and refuses fields that T lacks.
func Read[T any](w http.ResponseWriter, r *http.Request) (T, error) { return read[T](w, r, true) }

// ReadLoosely decodes a body from another system, ignoring fields that T lacks.
func ReadLoosely[T any](w http.ResponseWriter, r *http.Request) (T, error) {
	return read[T](w, r, false)
}

func read[T any](w http.ResponseWriter, r *http.Request, strict bool) (body T, err error) {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	if strict {
		decoder.DisallowUnknownFields()
	}
	if err = decoder.Decode(&body); err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return body, nil
		} else if err == nil {
			err = errors.New("more follows the first value")
		}
	}
	var tooLarge *http.MaxBytesError
	var wrongType *json.UnmarshalTypeError
	switch {
	case errors.As(err, &tooLarge):
		return body, err
	case errors.As(err, &wrongType) && wrongType.Field != "":
		problem := Errorf(http.StatusBadRequest, "%s cannot be a JSON %s; see /api/v1/openapi.json for its type", wrongType.Field, wrongType.Value)
		problem.Field = wrongType.Field
		return body, problem
	}
	return body, Errorf(http.StatusBadRequest, "the body cannot be read (%v); send one JSON object, as /api/v1/openapi.json describes", err)
}

// PathValue gives a route's parameter, unescaped: a shelf's id may hold a slash.
func PathValue(r *http.Request, name string) string {
	value := chi.URLParam(r, name)
	if r.URL.RawPath == "" { // chi routed on the decoded path
		return value
	}
	if plain, err := url.PathUnescape(value); err == nil {
		return plain
	}
	return value
}
