// Package web serves the pages and the event routes, and guards every route.
package web

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"shelfd/internal/fault"
	"shelfd/internal/httpapi/reply"
	"shelfd/store"
)

// Options is what a Server needs.
type Options struct {
	Store *store.Store
	// Gate identifies callers. It may be nil if Demo is set.
	Gate Gate
	// Demo turns sign-in off.
	Demo bool
	// Hosts are public DNS names of the box. Its addresses and local names need no mention.
	Hosts []string
	// Routes are served beside the package's own.
	Routes []Route
	Log    *slog.Logger
}

// Server is the appliance's HTTP handler.
type Server struct {
	options        Options
	routes         []Route
	guarded, local chi.Router
	crossSite      *http.CrossOriginProtection
	streams        chan struct{}
	rooms          rooms
	feed           feed
}

// New builds the routes.
func New(options Options) (*Server, error) {
	if options.Log == nil {
		options.Log = slog.Default()
	}
	s := &Server{options: options, crossSite: http.NewCrossOriginProtection(), streams: make(chan struct{}, MaxStreams)}
	s.rooms = newRooms()
	s.guarded = s.newRouter()
	s.local = s.newRouter()
	s.feed.store = options.Store
	pages, err := s.pageRoutes()
	if err != nil {
		return nil, err
	}
	s.routes = slices.Concat(pages, s.eventRoutes(), options.Routes)
	for _, route := range s.routes {
		if route.Role < RolePublic || route.Role > RoleAdmin {
			return nil, fmt.Errorf("the route %s %s names no role", route.Method, route.Path)
		}
		s.guarded.Method(route.Method, route.Path, s.handler(s.guard(route)))
		s.local.Method(route.Method, route.Path, s.handler(route.Handler))
	}
	return s, nil
}

func (s *Server) handler(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			s.fail(w, r, err)
		}
	}
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	reply.Error(w, r, s.options.Log, err)
}

func (s *Server) newRouter() chi.Router {
	router := chi.NewRouter()
	router.Use(middleware.GetHead)
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		s.fail(w, r, fault.New(fault.NotFound, "not_found", "there is nothing at this address").
			WithFix("start at /, or see /api/v1/openapi.json for the routes"))
	})
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
			func(method string) bool { return !router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) })
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		s.fail(w, r, fault.New(fault.WrongMethod, "wrong_method", "this address does not take that method; use %s", strings.Join(allowed, " or ")))
	})
	return router
}

// Routes lists all that the server serves.
func (s *Server) Routes() []Route { return slices.Clone(s.routes) }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setSafetyHeaders(w.Header())
	limitRequest(w, r, strangerBodyTime)
	timed := newTimedWriter(w)
	defer timed.arm() // for the last flush, which follows the handler
	if err := s.checkOrigin(r); err != nil {
		s.fail(timed, r, err)
		return
	}
	s.guarded.ServeHTTP(timed, r)
}

// Local is the same routes for callers who can reach the data directory, and so are administrators.
func (s *Server) Local() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.local.ServeHTTP(w, withCaller(r, Caller{Kind: ByCommand, Role: RoleAdmin}))
	})
}
