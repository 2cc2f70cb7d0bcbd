// Package web serves the pages, the event routes and sign-in, and guards every other route.
package web

import (
	"crypto/subtle"
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"

	"shelfd/events"
	"shelfd/internal/httpjson"
	"shelfd/store"
)

// Options is what a Server needs.
type Options struct {
	Store *store.Store
	// Token, if not empty, is an administrator's token.
	Token string
	// Demo turns sign-in off.
	Demo bool
	// Routes are served beside the package's own.
	Routes []Route
	Log    *slog.Logger
}

// Server is the appliance's HTTP handler.
type Server struct {
	options        Options
	guarded, local chi.Router
}

// New builds the routes.
func New(options Options) (*Server, error) {
	s := &Server{options: options, guarded: chi.NewRouter(), local: chi.NewRouter()}
	pages, err := s.pageRoutes()
	if err != nil {
		return nil, err
	}
	for _, route := range append(pages, options.Routes...) {
		s.guarded.Method(route.Method, route.Path, s.guard(route))
		s.local.Method(route.Method, route.Path, httpjson.Handler(route.Handler))
	}
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.guarded.ServeHTTP(w, r) }

// Local is the same routes for callers who can reach the data directory, and so are administrators.
func (s *Server) Local() http.Handler { return s.local }

// Preview shows screens events that are not yet stored. It does not keep the slice.
func (s *Server) Preview([]events.Event) {}

func (s *Server) guard(route Route) httpjson.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		known := s.options.Token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.options.Token)) == 1
		if !known && !s.options.Demo && route.Role != RolePublic {
			return httpjson.Errorf(http.StatusUnauthorized, "the token is missing or wrong; send Authorization: Bearer TOKEN")
		}
		return route.Handler(w, r)
	}
}
