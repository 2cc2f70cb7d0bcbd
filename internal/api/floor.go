package api

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/httpapi"
	"shelfd/internal/shelves"
	"shelfd/web"
)

const maxFindBytes = 600

func (s *Services) floorRoutes() []web.Route {
	return []web.Route{
		{Method: http.MethodGet, Path: "/api/v1/shelves", Role: web.RoleStaff, Handler: s.listFloorShelves},
		{Method: http.MethodGet, Path: "/api/v1/shelves/{id}", Role: web.RoleStaff, Handler: s.getFloorShelf},
		{Method: http.MethodGet, Path: "/api/v1/shelves/{id}/plan", Role: web.RoleStaff, Handler: s.getPlan},
		{Method: http.MethodPut, Path: "/api/v1/shelves/{id}/plan", Role: web.RoleStaff, Handler: s.putPlan},
		{Method: http.MethodPost, Path: "/api/v1/shelves/{id}/plan/take", Role: web.RoleStaff, Handler: s.takePlan},
		{Method: http.MethodPut, Path: "/api/v1/restocking", Role: web.RoleStaff, Handler: s.putRestocking},
		{Method: http.MethodGet, Path: "/api/v1/todo", Role: web.RoleStaff, Handler: s.getTodo},
		{Method: http.MethodGet, Path: "/api/v1/todo/counts", Role: web.RoleStaff, Handler: s.getTodoCounts},
		{Method: http.MethodPost, Path: "/api/v1/todo/dismiss", Role: web.RoleStaff, Handler: s.dismissTasks},
		{Method: http.MethodGet, Path: "/api/v1/find", Role: web.RoleStaff, Handler: s.findOnFloor},
		{Method: http.MethodGet, Path: "/api/v1/whereabouts", Role: web.RoleStaff, Handler: s.getWhereabouts},
		{Method: http.MethodGet, Path: "/api/v1/floor/stream", Role: web.RoleStaff, Handler: s.streamFloor, Stream: true},
		{Method: http.MethodGet, Path: "/api/v1/kiosk/stream", Role: web.RoleDisplay, Handler: s.streamKiosk, Stream: true},
	}
}

func floorProblem(err error) error {
	var refusal shelves.Refusal
	switch {
	case errors.Is(err, shelves.ErrNoShelf):
		problem := httpapi.Errorf(http.StatusNotFound, "%v; it may have been removed, so choose one from the list of shelves", err)
		problem.Code = "no_shelf"
		return problem
	case errors.As(err, &refusal):
		return httpapi.Errorf(http.StatusBadRequest, "%v", refusal)
	}
	return err
}

func floorAnswer[T any](w http.ResponseWriter, body T, err error) error {
	if err != nil {
		return floorProblem(err)
	}
	return httpapi.Write(w, body)
}

func (s *Services) listFloorShelves(w http.ResponseWriter, r *http.Request) error {
	all, err := s.Floor.Shelves(r.Context())
	return floorAnswer(w, struct {
		Shelves []*shelves.Shelf `json:"shelves"`
	}{all}, err)
}

func (s *Services) getFloorShelf(w http.ResponseWriter, r *http.Request) error {
	shelf, err := s.Floor.Shelf(r.Context(), httpapi.PathValue(r, "id"))
	return floorAnswer(w, shelf, err)
}

type planBody struct {
	Lines []shelves.PlanLine `json:"lines"`
}

func (s *Services) getPlan(w http.ResponseWriter, r *http.Request) error {
	shelf, err := s.Floor.Shelf(r.Context(), httpapi.PathValue(r, "id"))
	if err != nil {
		return floorProblem(err)
	}
	return httpapi.Write(w, planBody{shelf.Plan()})
}

func (s *Services) putPlan(w http.ResponseWriter, r *http.Request) error {
	body, err := httpapi.Read[planBody](w, r)
	if err != nil {
		return err
	}
	if body.Lines == nil {
		return httpapi.Errorf(http.StatusBadRequest, `the plan has no "lines"; send "lines": [] to remove it`)
	}
	if err := s.Floor.SetPlan(r.Context(), httpapi.PathValue(r, "id"), body.Lines); err != nil {
		return floorProblem(err)
	}
	return s.getPlan(w, r)
}

func (s *Services) takePlan(w http.ResponseWriter, r *http.Request) error {
	if err := s.Floor.TakePlan(r.Context(), httpapi.PathValue(r, "id")); err != nil {
		return floorProblem(err)
	}
	return s.getPlan(w, r)
}

func (s *Services) putRestocking(w http.ResponseWriter, r *http.Request) error {
	body, err := httpapi.Read[struct {
		Shelf   string `json:"shelf"`
		Minutes *int   `json:"minutes"`
	}](w, r)
	if err != nil {
		return err
	}
	if most := int(shelves.MaxRestocking.Minutes()); body.Minutes == nil || *body.Minutes < 0 || *body.Minutes > most {
		return httpapi.Errorf(http.StatusBadRequest, "give minutes from 1 to %d to start restocking, or 0 to end it", most)
	}
	return httpapi.NoContent(w, floorProblem(s.Floor.Restock(r.Context(), body.Shelf, time.Duration(*body.Minutes)*time.Minute)))
}

func (s *Services) getTodo(w http.ResponseWriter, r *http.Request) error {
	todo, err := s.Floor.Todo(r.Context())
	return floorAnswer(w, todo, err)
}

func (s *Services) getTodoCounts(w http.ResponseWriter, r *http.Request) error {
	counts, err := s.Floor.Counts(r.Context())
	return floorAnswer(w, counts, err)
}

func (s *Services) dismissTasks(w http.ResponseWriter, r *http.Request) error {
	body, err := httpapi.Read[shelves.Dismissal](w, r)
	if err != nil {
		return err
	}
	return httpapi.NoContent(w, floorProblem(s.Floor.Dismiss(r.Context(), body)))
}

func (s *Services) findOnFloor(w http.ResponseWriter, r *http.Request) error {
	text := r.URL.Query().Get("q")
	if len(text) > maxFindBytes {
		return httpapi.Errorf(http.StatusBadRequest, "q is longer than %d bytes; search for fewer words", maxFindBytes)
	}
	found, err := s.Floor.Find(r.Context(), text)
	return floorAnswer(w, struct {
		Found []shelves.Found `json:"found"`
	}{found}, err)
}

func (s *Services) getWhereabouts(w http.ResponseWriter, r *http.Request) error {
	whereabouts, err := s.Floor.Locate(r.Context(), events.ProductKey(r.URL.Query().Get("product")))
	return floorAnswer(w, whereabouts, err)
}

func (s *Services) streamFloor(w http.ResponseWriter, r *http.Request) error {
	return streamJSON(w, r, func(send func(shelves.Update) error) error { return s.Floor.Watch(r.Context(), send) })
}

func (s *Services) streamKiosk(w http.ResponseWriter, r *http.Request) error {
	caller, asked := web.CallerOf(r), r.URL.Query()["shelf"]
	audience := shelves.Audience{
		Sees: caller.Sees,
		Watches: func(shelf string) bool {
			return caller.Sees(shelf) && (len(asked) == 0 || slices.Contains(asked, shelf))
		},
	}
	return streamJSON(w, r, func(send func(shelves.Scene) error) error { return s.Floor.WatchKiosk(r.Context(), audience, send) })
}

// streamJSON sends each value that watch gives as one message. After the first,
// a failure just ends the stream: the screen reconnects, and is then told of it.
func streamJSON[T any](w http.ResponseWriter, r *http.Request, watch func(send func(T) error) error) error {
	if r.Method == http.MethodHead {
		web.NewStream(w)
		return nil
	}
	var stream *web.Stream
	err := watch(func(value T) error {
		data, err := json.Marshal(value)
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
}
