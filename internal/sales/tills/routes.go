package tills

import (
	"context"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/internal/sales/tills/pos"
	"shelfd/web"
)

const testTimeout = 15 * time.Second

// List is every till's status.
type List struct {
	Tills []Status `json:"tills"`
}

// Test names the till to try.
type Test struct {
	Till config.Till `json:"till" doc:"A till's settings, saved or not, and perhaps with no location yet. A name alone means the saved one"`
}

// TestResult is what a test found.
type TestResult struct {
	OK        bool           `json:"ok"`
	Locations []pos.Location `json:"locations"`
	Fault     *fault.Error   `json:"fault,omitempty"`
}

// Routes serves the tills' state. Their settings are under /api/v1/settings/tills.
func (s *Service) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/tills", web.RoleAdmin, "Each till's state, last sale and fault", httpapi.NoInput(s.list)),
		httpapi.JSON("POST /api/v1/tills/test", web.RoleAdmin,
			"Sign in to a till, list its locations, and ask for the orders of the chosen one", httpapi.BodyOnly(s.test)),
		httpapi.Command("POST /api/v1/tills/{name}/products", web.RoleAdmin,
			"Start to fetch a till's products now", s.fetchProducts),
	}
}

func (s *Service) list(context.Context) (List, error) { return List{s.Statuses()}, nil }

func (s *Service) fetchProducts(_ context.Context, in httpapi.Name) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	l := s.find(in.Name)
	if l == nil {
		return fault.New(fault.NotFound, "not_found", "no till is called %.64q", in.Name).WithFix("list the tills to see their names")
	}
	if !l.keepsProducts {
		return fault.New(fault.Conflict, "sales_only", "only sales are taken from the till %s", in.Name).
			WithFix("turn its sales_only off, and that of every other till of its kind on")
	}
	l.hurryProducts()
	return nil
}

func (s *Service) test(ctx context.Context, test Test) (TestResult, error) {
	till, err := s.complete(test.Till)
	if err != nil {
		return TestResult{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	locations, err := try(ctx, till)
	return TestResult{OK: err == nil, Locations: append([]pos.Location{}, locations...), Fault: fault.From(err)}, nil
}

// complete fills a till in from the saved one of its name, whose secrets go to no other address.
func (s *Service) complete(till config.Till) (config.Till, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	saved, found := config.TillList.Find(s.settings.Lists, till.Name)
	if found && till.Kind == "" {
		return saved, nil
	}
	till, err := config.TillList.KeepSecrets(s.settings.Lists, till)
	if err != nil {
		return till, err
	}
	return till, till.CheckAccount()
}

func try(ctx context.Context, till config.Till) ([]pos.Location, error) {
	client := newClient(till, time.UTC)
	locations, err := client.Locations(ctx)
	if err != nil || till.Location == "" {
		return locations, err
	}
	if _, err := findLocation(locations, till.LocationID()); err != nil {
		return locations, err
	}
	_, err = vendorTime(ctx, client)
	return locations, err
}
