package httpapi

import (
	"net/http"
	"reflect"
	"regexp"

	"shelfd/internal/fault"
	"shelfd/internal/httpapi/reply"
	"shelfd/web"
)

// This file serves the routes that are not typed yet, and goes with the last of them.

// Problem is an error with an HTTP status.
type Problem = fault.Error

// Handler is a handler that may fail, as long as it has written nothing.
type Handler = func(http.ResponseWriter, *http.Request) error

// Untyped lists routes that have no description.
func Untyped(routes ...web.Route) []Route {
	var all []Route
	for _, route := range routes {
		var fields []reflect.StructField
		for _, name := range regexp.MustCompile(`\{(\w+)\}`).FindAllStringSubmatch(route.Path, -1) {
			fields = append(fields, reflect.StructField{Name: "P" + name[1], Type: reflect.TypeFor[string](), Tag: reflect.StructTag(`path:"` + name[1] + `"`)})
		}
		all = append(all, Route{Route: route, summary: route.Path, input: reflect.StructOf(fields), status: http.StatusOK})
	}
	return all
}

// Errorf makes a Problem.
func Errorf(status int, format string, args ...any) *Problem {
	return fault.New(reply.Problem{Status: status}.Err().Kind, "", format, args...)
}

// Write answers with status 200 and a JSON body.
func Write[T any](w http.ResponseWriter, body T) error { return reply.JSON(w, http.StatusOK, body) }

// WriteStatus answers with a status and a JSON body.
func WriteStatus[T any](w http.ResponseWriter, status int, body T) error {
	return reply.JSON(w, status, body)
}

// NoContent answers with status 204, unless err is not nil.
func NoContent(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// Read decodes a request's body, and refuses fields that T lacks.
func Read[T any](w http.ResponseWriter, r *http.Request) (body T, err error) {
	err = setJSON(reflect.ValueOf(&body).Elem(), http.MaxBytesReader(w, r.Body, MaxBodyBytes), false)
	return body, err
}

// ReadLoosely decodes a body from another system, ignoring fields that T lacks.
func ReadLoosely[T any](w http.ResponseWriter, r *http.Request) (body T, err error) {
	err = setJSON(reflect.ValueOf(&body).Elem(), http.MaxBytesReader(w, r.Body, MaxBodyBytes), true)
	return body, err
}

// PathValue gives a route's parameter.
func PathValue(r *http.Request, name string) string { return pathValue(r, name) }
