package shelves

import (
	"context"
	"slices"

	"shelfd/events"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

const maxFindBytes = 600

// Routes serves the staff's pages and the kiosk.
func (s *Service) Routes() []httpapi.Route {
	const staff = web.RoleStaff
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/shelves", staff, "Every shelf, with its stock and what is in hand", s.listShelves),
		httpapi.JSON("GET /api/v1/shelves/{id}", staff, "One shelf", s.getShelf),
		httpapi.JSON("GET /api/v1/shelves/{id}/plan", staff, "What belongs on a shelf", s.getPlan),
		httpapi.JSON("PUT /api/v1/shelves/{id}/plan", staff, "Replace a shelf's plan", s.putPlan),
		httpapi.JSON("POST /api/v1/shelves/{id}/plan/take", staff,
			"Make what is on a shelf now, with what is in hand from it, its plan", s.takePlan),
		httpapi.Command("PUT /api/v1/shelves/{id}/count", staff,
			"Say how many of a product are on a scale, or on a shelf whose count is unconfirmed", s.putCount),
		httpapi.Command("PUT /api/v1/restocking", staff,
			"Start or end restocking mode, which keeps staff's handling out of the figures", s.putRestocking),
		httpapi.JSON("GET /api/v1/todo", staff, "What needs doing; up to 200 tasks of each kind", httpapi.NoInput(s.Todo)),
		httpapi.JSON("GET /api/v1/todo/counts", staff, "The number of tasks of each kind", httpapi.NoInput(s.Counts)),
		httpapi.Command("POST /api/v1/todo/dismiss", staff,
			"Dismiss missing items and acknowledge alerts, by id or all of a kind", s.dismissTasks),
		httpapi.JSON("GET /api/v1/find", staff, "Up to 50 products, and where they are", s.find),
		httpapi.JSON("GET /api/v1/whereabouts", staff,
			"Where a product is, and when each of up to 200 of its items was last seen", s.getWhereabouts),
		httpapi.Stream("GET /api/v1/floor/stream", staff,
			"The shelves, tasks and latest events, and then their changes, at least every six seconds", s.streamShelves),
		httpapi.Stream("GET /api/v1/kiosk/stream", web.RoleDisplay,
			"What a kiosk shows, at least every six seconds; a display gets only its own shelves", s.streamKiosk),
		httpapi.JSON("GET /api/v1/kiosk/fields", web.RoleAdmin,
			"The products' fields, and which of them kiosks show", httpapi.NoInput(s.listFields)),
		httpapi.Command("PUT /api/v1/kiosk/fields", web.RoleAdmin, "Show one field on kiosks, or hide it", s.chooseField),
	}
}

type shelfList struct {
	Shelves []*Shelf `json:"shelves"`
}

func (s *Service) listShelves(ctx context.Context, _ httpapi.None) (shelfList, error) {
	all, err := s.Shelves(ctx)
	return shelfList{all}, err
}

type shelfInput struct {
	ID string `path:"id" doc:"Write a slash as %2F"`
}

func (s *Service) getShelf(ctx context.Context, in shelfInput) (*Shelf, error) {
	return s.Shelf(ctx, in.ID)
}

type plan struct {
	Lines []PlanLine `json:"lines"`
}

func (s *Service) getPlan(ctx context.Context, in shelfInput) (plan, error) {
	shelf, err := s.Shelf(ctx, in.ID)
	if err != nil {
		return plan{}, err
	}
	return plan{shelf.Plan()}, nil
}

type planInput struct {
	ID   string `path:"id" doc:"Write a slash as %2F"`
	Body planChange
}

type planChange struct {
	Lines    []PlanLine `json:"lines" doc:"An empty list removes the plan"`
	Replaces string     `json:"replaces,omitempty" doc:"The shelf's plan_version. If that has changed, the answer is 409"`
}

func (s *Service) putPlan(ctx context.Context, in planInput) (plan, error) {
	if in.Body.Lines == nil {
		return plan{}, refuse(`the plan has no "lines"`).WithFix(`send "lines": [] to remove it`)
	}
	if err := s.replacePlan(ctx, in.ID, in.Body.Replaces, in.Body.Lines); err != nil {
		return plan{}, err
	}
	return s.getPlan(ctx, shelfInput{in.ID})
}

func (s *Service) takePlan(ctx context.Context, in shelfInput) (plan, error) {
	if err := s.TakePlan(ctx, in.ID); err != nil {
		return plan{}, err
	}
	return s.getPlan(ctx, in)
}

func (s *Service) dismissTasks(ctx context.Context, in httpapi.Body[Dismissal]) error {
	return s.Dismiss(ctx, in.Body)
}

type findInput struct {
	Text string `query:"q" doc:"Words of a name, or a SKU, barcode or tag"`
}

type foundList struct {
	Found []Found `json:"found" doc:"Products on the shelves come first"`
}

func (s *Service) find(ctx context.Context, in findInput) (foundList, error) {
	if len(in.Text) > maxFindBytes {
		return foundList{}, refuse("q is longer than %d bytes", maxFindBytes).WithFix("search for fewer words")
	}
	found, err := s.Find(ctx, in.Text)
	return foundList{found}, err
}

type whereaboutsInput struct {
	Product events.ProductKey `query:"product" doc:"A product's key; leave out for items of no known product"`
}

func (s *Service) getWhereabouts(ctx context.Context, in whereaboutsInput) (Whereabouts, error) {
	return s.Locate(ctx, in.Product)
}

func (s *Service) streamShelves(ctx context.Context, _ httpapi.None, send func(Update) error) error {
	return s.Watch(ctx, send)
}

type kioskInput struct {
	HTTP    httpapi.HTTP
	Shelves []string `query:"shelf" doc:"Only pick-ups from these shelves"`
}

func (s *Service) streamKiosk(ctx context.Context, in kioskInput, send func(Scene) error) error {
	caller := in.HTTP.Caller()
	s.kiosks.add(caller.ID, 1)
	defer s.kiosks.add(caller.ID, -1)
	watches := func(shelf string) bool {
		return caller.Sees(shelf) && (len(in.Shelves) == 0 || slices.Contains(in.Shelves, shelf))
	}
	chosen := slices.Concat(in.Shelves, caller.Shelves)
	return s.WatchKiosk(ctx, Audience{Sees: caller.Sees, Watches: watches, Chosen: chosen}, send)
}

// refuse is the error of a request that cannot be met as it stands.
func refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "", format, args...)
}
