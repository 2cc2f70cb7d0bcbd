package forward

import (
	"context"
	"slices"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/twophase"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// Routes serves the destinations and the in-doubt transactions of the Upstream page.
func (s *Service) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/destinations", web.RoleStaff,
			"Each destination's state, backlog and last error", s.listDestinations),
		httpapi.JSON("GET /api/v1/destinations/choices", web.RoleAdmin,
			"The types of destination, and the kinds of event that one can be sent", listChoices),
		httpapi.JSON("POST /api/v1/destinations/test", web.RoleAdmin,
			"Try a destination before saving it; no event is sent", httpapi.BodyOnly(s.testUnsaved)),
		httpapi.JSON("POST /api/v1/destinations/{name}/test", web.RoleAdmin,
			"Try a saved destination; no event is sent", s.testSaved),
		httpapi.JSON("POST /api/v1/destinations/{name}/block", web.RoleAdmin,
			"Stop sending at once, until released", s.withStatus(s.Block)),
		httpapi.JSON("POST /api/v1/destinations/{name}/release", web.RoleAdmin,
			"End a block, or retry at once", s.withStatus(s.Release)),
		httpapi.JSON("POST /api/v1/destinations/{name}/skip", web.RoleAdmin,
			"Put a gap in place of the refused event, and release", s.withStatus(s.Skip)),
		httpapi.JSON("POST /api/v1/destinations/{name}/rewind", web.RoleAdmin,
			"Send again what is still kept, with the same delivery numbers", s.rewind),

		httpapi.JSON("GET /api/v1/transactions", web.RoleAdmin,
			"In-doubt transactions, as the SQL destinations and writable sources list them now", httpapi.NoInput(s.InDoubt)),
		httpapi.JSON("GET /api/v1/transactions/history", web.RoleAdmin,
			"What was done to transactions by hand, newest first", s.listResolved),
		httpapi.JSON("POST /api/v1/transactions/{id}/commit", web.RoleAdmin,
			"Commit an in-doubt transaction", s.resolveBy(twophase.Commit)),
		httpapi.JSON("POST /api/v1/transactions/{id}/rollback", web.RoleAdmin,
			"Roll back an in-doubt transaction", s.resolveBy(twophase.Rollback)),
		httpapi.JSON("POST /api/v1/transactions/{id}/forget", web.RoleAdmin,
			"Stop waiting for a server that is gone", s.resolveBy(twophase.Forget)),
	}
}

// DestinationList is every destination in the settings.
type DestinationList struct {
	Destinations []Status `json:"destinations"`
}

func (s *Service) listDestinations(ctx context.Context, _ httpapi.None) (DestinationList, error) {
	all, err := s.Statuses(ctx)
	return DestinationList{all}, err
}

type choices struct {
	Types []config.DestinationType `json:"types"`
	Kinds []events.Kind            `json:"kinds"`
}

func listChoices(context.Context, httpapi.None) (choices, error) {
	return choices{Types: config.DestinationTypes(), Kinds: events.Kinds()}, nil
}

// TestResult is the outcome of trying a destination.
type TestResult struct {
	OK    bool         `json:"ok"`
	Error *fault.Error `json:"error,omitempty"`
}

func (s *Service) testSaved(ctx context.Context, in httpapi.Name) (TestResult, error) {
	c := *s.config.Load()
	d, found := config.DestinationList.Find(c.Lists, in.Name)
	if !found {
		return TestResult{}, unknownDestination(in.Name)
	}
	result := s.test(ctx, c, d)
	status, err := s.Status(ctx, d.Name)
	if err == nil && result.OK && (status.Untried || status.State == queue.Offline) {
		err = s.retry(ctx, d.Name)
	}
	return result, err
}

func (s *Service) test(ctx context.Context, c config.Config, d config.Destination) TestResult {
	failure := Probe(ctx, c, d)
	if failure == nil {
		s.passedTest.Store(d.URL)
	}
	return TestResult{OK: failure == nil, Error: failure}
}

// testUnsaved refuses what saving would refuse.
func (s *Service) testUnsaved(ctx context.Context, d config.Destination) (TestResult, error) {
	c := *s.config.Load()
	d, err := config.DestinationList.KeepSecrets(c.Lists, d)
	if err != nil {
		return TestResult{}, err
	}
	others := slices.DeleteFunc(slices.Clone(c.Destinations), func(other config.Destination) bool {
		return other.Name == d.Name
	})
	c.Destinations = append(others, d)
	if err := c.Check(); err != nil {
		return TestResult{}, err
	}
	if err := Check(c); err != nil {
		return TestResult{}, err
	}
	return s.test(ctx, c, d), nil
}

// withStatus makes a handler that runs a command, and answers with the destination's new status.
func (s *Service) withStatus(
	command func(ctx context.Context, name string) error,
) func(context.Context, httpapi.Name) (Status, error) {
	return func(ctx context.Context, in httpapi.Name) (Status, error) {
		if err := command(ctx, in.Name); err != nil {
			return Status{}, err
		}
		return s.Status(ctx, in.Name)
	}
}

// Rewind is a request to send events again.
type Rewind struct {
	From int64 `json:"from" doc:"The first seq to send again. Zero means the oldest event kept"`
}

type rewindInput struct {
	Name string `path:"name"`
	Body Rewind `body:"optional"`
}

func (s *Service) rewind(ctx context.Context, in rewindInput) (Status, error) {
	from := in.Body.From
	if head := s.store.Head(); from < 0 || from > head {
		return Status{}, fault.New(fault.Unusable, "", "no event has the seq %d", from).
			WithFix("the newest is %d, and leaving it out means the oldest kept", head)
	}
	if err := s.Rewind(ctx, in.Name, from); err != nil {
		return Status{}, err
	}
	return s.Status(ctx, in.Name)
}

// TransactionHistory is what was done to in-doubt transactions by hand.
type TransactionHistory struct {
	Actions []twophase.Record `json:"actions"`
}

func (s *Service) listResolved(ctx context.Context, _ httpapi.None) (TransactionHistory, error) {
	actions, err := s.coordinator.History(ctx)
	return TransactionHistory{actions}, err
}

// Resolution is a request to end an in-doubt transaction.
type Resolution struct {
	Force bool `json:"force" doc:"Act even against the logged decision"`
}

type resolveInput struct {
	ID   string     `path:"id"`
	Body Resolution `body:"optional"`
}

func (s *Service) resolveBy(action twophase.Action) func(context.Context, resolveInput) (twophase.Record, error) {
	return func(ctx context.Context, in resolveInput) (twophase.Record, error) {
		return s.Resolve(ctx, in.ID, action, in.Body.Force)
	}
}
