package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/config/settings"
	"shelfd/internal/forward"
	"shelfd/internal/forward/send"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

const destinationsPath = "/api/v1/destinations"

// DestinationList is the answer of GET /api/v1/destinations.
type DestinationList struct {
	Destinations []forward.Status `json:"destinations"`
}

// DestinationTest is the result of trying a destination.
type DestinationTest struct {
	OK    bool          `json:"ok"`
	Error *send.Failure `json:"error,omitempty"`
}

// Rewind is the body of a request to rewind. From is a seq; zero means the oldest event kept.
type Rewind struct {
	From int64 `json:"from"`
}

func (s *Services) destinationRoutes() []web.Route {
	post := func(path string, handler httpapi.Handler) web.Route {
		return web.Route{Method: http.MethodPost, Path: destinationsPath + path, Role: web.RoleAdmin, Handler: handler}
	}
	return []web.Route{
		{Method: http.MethodGet, Path: destinationsPath, Role: web.RoleStaff, Handler: s.getDestinations},
		post("/test", s.testNewDestination),
		post("/{name}/test", s.testDestination),
		post("/{name}/block", s.destinationCommand((*forward.Service).Block)),
		post("/{name}/release", s.destinationCommand((*forward.Service).Release)),
		post("/{name}/skip", s.destinationCommand((*forward.Service).Skip)),
		post("/{name}/rewind", s.rewindDestination),
	}
}

func (s *Services) getDestinations(w http.ResponseWriter, r *http.Request) error {
	all, err := s.Forwarder.Statuses(r.Context())
	if err != nil {
		return err
	}
	return httpapi.Write(w, DestinationList{all})
}

// destinationCommand runs a command and answers with the destination's status.
func (s *Services) destinationCommand(command func(*forward.Service, context.Context, string) error) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		name := httpapi.PathValue(r, "name")
		if err := command(s.Forwarder, r.Context(), name); err != nil {
			return destinationProblem(name, err)
		}
		all, err := s.Forwarder.Statuses(r.Context())
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(all, func(status forward.Status) bool { return status.Name == name }); at >= 0 {
			return httpapi.Write(w, all[at])
		}
		return destinationProblem(name, forward.ErrUnknown)
	}
}

func (s *Services) rewindDestination(w http.ResponseWriter, r *http.Request) (err error) {
	var rewind Rewind
	if r.ContentLength != 0 {
		if rewind, err = httpapi.Read[Rewind](w, r); err != nil {
			return err
		}
	}
	if head := s.Store.Head(); rewind.From < 0 || rewind.From > head {
		return httpapi.Errorf(http.StatusUnprocessableEntity, "no event has the seq %d; the newest is %d, and leaving it out means the oldest kept", rewind.From, head)
	}
	return s.destinationCommand(func(forwarder *forward.Service, ctx context.Context, name string) error {
		return forwarder.Rewind(ctx, name, rewind.From)
	})(w, r)
}

func (s *Services) testDestination(w http.ResponseWriter, r *http.Request) error {
	name := httpapi.PathValue(r, "name")
	destination, found := settings.Find(s.Settings, config.DestinationList, name)
	if !found {
		return destinationProblem(name, forward.ErrUnknown)
	}
	return s.probeDestination(w, r, destination)
}

func (s *Services) testNewDestination(w http.ResponseWriter, r *http.Request) error {
	destination, err := httpapi.Read[config.Destination](w, r)
	if err != nil {
		return err
	}
	c := s.Settings.Current()
	destination, err = config.DestinationList.KeepSecrets(c.Lists, destination)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(c.Destinations), func(other config.Destination) bool { return other.Name == destination.Name })
	c.Destinations = append(others, destination)
	for _, check := range []settings.Check{config.Config.Check, forward.Check} {
		if err := check(c); err != nil {
			return err
		}
	}
	return s.probeDestination(w, r, destination)
}

func (s *Services) probeDestination(w http.ResponseWriter, r *http.Request, destination config.Destination) error {
	failure := forward.Probe(r.Context(), s.Settings.Current(), destination)
	return httpapi.Write(w, DestinationTest{OK: failure == nil, Error: failure})
}

func destinationProblem(name string, err error) error {
	switch {
	case errors.Is(err, forward.ErrUnknown):
		return httpapi.Errorf(http.StatusNotFound, "%s: %v", name, err)
	case errors.Is(err, forward.ErrNothingRefused):
		problem := httpapi.Errorf(http.StatusConflict, "%s: %v", name, err)
		problem.Code = "nothing_refused"
		return problem
	}
	return err
}

// DestinationWarnings names the destinations that need a person: one that a fault has blocked, or that is about to lose events.
func (s *Services) DestinationWarnings() (all []Warning) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	statuses, _ := s.Forwarder.Statuses(ctx) // a failing archive has a warning of its own
	for _, status := range statuses {
		if status.BlockedByFault() {
			all = append(all, Warning{"destination_blocked", fmt.Sprintf("Sending to %s has stopped, and its events are being kept.", status.Name),
				"An administrator can see why on the Upstream page, or with shelfd destination list."})
		}
		if warning := status.Warning; warning != nil {
			all = append(all, Warning{warning.Code, fmt.Sprintf("%s is far behind: %s.", status.Name, warning.Message), warning.Mend})
		}
	}
	return all
}
