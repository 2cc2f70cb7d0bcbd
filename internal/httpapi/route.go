// Package httpapi makes routes of typed functions, and the OpenAPI document of those routes.
//
// A handler's input is a struct. The tags of its fields say where each comes from:
//
//	type listInput struct {
//		Shelf string `path:"id"`
//		Limit int    `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"Rows in a page"`
//		Body  Plan   // JSON; `body:"optional"` allows none, and `body:"loose"` ignores unknown fields
//	}
//
// A parameter is a string, []string, bool, integer or encoding.TextUnmarshaler.
// A JSON Body may lower its limit with `maxBytes:"8192"`.
// A Body of type io.Reader is an upload: the request's body, or the first file of a form.
// A field of type HTTP is given the request and its writer.
package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strings"

	"shelfd/internal/httpapi/reply"
	"shelfd/web"
)

// None is the input of a handler that takes nothing.
type None struct{}

// Body is the input of a handler that takes only a JSON body.
type Body[T any] struct{ Body T }

// Name is the input of a handler that takes only the {name} in its path.
type Name struct {
	Name string `path:"name"`
}

// ID is the input of a handler that takes only the {id} in its path.
type ID struct {
	ID string `path:"id"`
}

// HTTP is for the handlers that need the caller, a cookie or a header of their own.
type HTTP struct {
	Writer  http.ResponseWriter
	Request *http.Request
}

// Caller says who makes the request.
func (h HTTP) Caller() web.Caller { return web.CallerOf(h.Request) }

// Route is an endpoint with its description. One with no summary, such as a page, is left out of the OpenAPI document.
type Route struct {
	web.Route

	summary       string
	input, output reflect.Type
	status        int
	contentType   string
}

// JSON makes a route that answers 200 with the handler's result. A pattern is such as "GET /api/v1/shelves/{id}".
func JSON[In, Out any](pattern string, role web.Role, summary string, handle func(context.Context, In) (Out, error)) Route {
	return jsonRoute(pattern, role, summary, http.StatusOK, handle)
}

// Created is JSON with the status 201.
func Created[In, Out any](pattern string, role web.Role, summary string, handle func(context.Context, In) (Out, error)) Route {
	return jsonRoute(pattern, role, summary, http.StatusCreated, handle)
}

func jsonRoute[In, Out any](
	pattern string, role web.Role, summary string, status int, handle func(context.Context, In) (Out, error),
) Route {
	route := Raw(pattern, role, summary, "application/json", func(w http.ResponseWriter, r *http.Request, in In) error {
		out, err := handle(r.Context(), in)
		if err != nil {
			return err
		}
		return reply.JSON(w, status, out)
	})
	route.status = status
	return Describe[Out](route)
}

// Command makes a route that answers 204.
func Command[In any](pattern string, role web.Role, summary string, handle func(context.Context, In) error) Route {
	route := Raw(pattern, role, summary, "", func(w http.ResponseWriter, r *http.Request, in In) error {
		if err := handle(r.Context(), in); err != nil {
			return err
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	})
	route.status = http.StatusNoContent
	return route
}

// Stream makes a route that sends each value as a server-sent event. After the first,
// a failure just ends the stream: the screen reconnects, and is then told of it.
func Stream[In, Out any](pattern string, role web.Role, summary string, watch func(context.Context, In, func(Out) error) error) Route {
	route := Raw(pattern, role, summary, "text/event-stream", func(w http.ResponseWriter, r *http.Request, in In) error {
		if r.Method == http.MethodHead {
			web.NewStream(w)
			return nil
		}
		var stream *web.Stream
		err := watch(r.Context(), in, func(value Out) error {
			data, err := encodeStreamed(value)
			if err != nil {
				return err
			}
			if stream == nil {
				stream = web.NewStream(w)
			}
			stream.Send("", "", data)
			return stream.Flush()
		})
		if stream != nil {
			return nil
		}
		return err
	})
	route.Stream = true
	return Describe[Out](route)
}

// encodeStreamed lets a value that many streams send be encoded once.
func encodeStreamed(value any) ([]byte, error) {
	if shared, ok := value.(interface{ Encoded() ([]byte, error) }); ok {
		return shared.Encoded()
	}
	return json.Marshal(value)
}

// Raw makes a route whose handler writes the answer, such as a file. It may fail only while it has written nothing.
func Raw[In any](
	pattern string, role web.Role, summary, contentType string, handle func(http.ResponseWriter, *http.Request, In) error,
) Route {
	method, path, _ := strings.Cut(pattern, " ")
	route := Route{summary: summary, input: reflect.TypeFor[In](), status: http.StatusOK, contentType: contentType}
	route.Route = web.Route{Method: method, Path: path, Role: role}
	route.Handler = func(w http.ResponseWriter, r *http.Request) error {
		var in In
		if err := readInput(w, r, reflect.ValueOf(&in).Elem()); err != nil {
			return err
		}
		return handle(w, r, in)
	}
	return route
}

// Describe names the type that a Raw route answers with, for the OpenAPI document.
func Describe[Out any](route Route) Route {
	route.output = reflect.TypeFor[Out]()
	return route
}

// ForTills opens a route to the till role too.
func ForTills(route Route) Route {
	route.Tills = true
	route.summary += ". The till role may call it too"
	return route
}

// NoInput makes a handler of a method that needs only a context.
func NoInput[Out any](get func(context.Context) (Out, error)) func(context.Context, None) (Out, error) {
	return func(ctx context.Context, _ None) (Out, error) { return get(ctx) }
}

// BodyOnly makes a handler of a method that takes the request's JSON body.
func BodyOnly[T, Out any](take func(context.Context, T) (Out, error)) func(context.Context, Body[T]) (Out, error) {
	return func(ctx context.Context, in Body[T]) (Out, error) { return take(ctx, in.Body) }
}
