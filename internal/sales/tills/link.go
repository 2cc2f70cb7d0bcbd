package tills

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/wait"
	"shelfd/internal/sales/tills/pos"
)

const (
	maxNamedLocations = 10
	firstProductsWait = time.Minute
)

// link follows one till, with one set of settings.
type link struct {
	setup
	options Options
	pace    pace
	zone    *time.Location
	client  pos.Client
	log     *slog.Logger
	retired chan struct{}
	// productsDue holds a wish to fetch the products at once.
	productsDue chan struct{}

	mutex  sync.Mutex
	status Status
}

func newLink(s *Service, wanted setup, zone *time.Location) *link {
	l := &link{
		setup: wanted, options: s.options, pace: s.pace, zone: zone,
		client: newClient(wanted.Till, zone), log: s.options.Log.With("till", wanted.Name),
		retired: make(chan struct{}), productsDue: make(chan struct{}, 1),
		status: Status{Name: wanted.Name, Kind: wanted.Kind, State: Connecting},
	}
	l.status.Products.Kept = wanted.keepsProducts
	return l
}

// retire ends the link. Once it returns, the link tells the pipeline nothing more.
func (l *link) retire() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	close(l.retired)
}

func (l *link) update(change func(*Status)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	select {
	case <-l.retired:
	default:
		change(&l.status)
	}
}

func (l *link) snapshot() Status {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.status
}

func (l *link) run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	tried := make(chan struct{})
	var work sync.WaitGroup
	work.Go(func() {
		l.awaitFirstProducts(ctx, tried)
		l.followSales(ctx)
	})
	if l.keepsProducts {
		work.Go(func() { l.followProducts(ctx, sync.OnceFunc(func() { close(tried) })) })
	}
	select {
	case <-l.retired:
	case <-ctx.Done():
	}
	cancel()
	work.Wait()
}

// awaitFirstProducts holds a new till's sales back a little, since a line with no code finds its product by name.
func (l *link) awaitFirstProducts(ctx context.Context, tried <-chan struct{}) {
	stored, err := loadProgress(ctx, l.options.Store, l.Place())
	if err != nil || !stored.began.IsZero() || !l.keepsProducts { // the first poll reports an error
		return
	}
	select {
	case <-tried:
	case <-time.After(firstProductsWait):
	case <-ctx.Done():
	}
}

func (l *link) followSales(ctx context.Context) {
	orders := &orders{link: l, taken: map[string]pos.Change{}}
	for pause := time.Duration(0); wait.For(ctx, pause); {
		err := orders.poll(ctx)
		if ctx.Err() != nil {
			return
		}
		l.noteOutcome(err)
		pause = l.pace.poll
		if err != nil {
			backedOff := min(pause*time.Duration(l.snapshot().failures), l.pace.longestRetry)
			pause = max(backedOff, fault.From(err).RetryAfter)
		}
	}
}

func (l *link) noteOutcome(err error) {
	l.update(func(s *Status) {
		l.options.Pipeline.SetSalesHeard(l.Name, err == nil)
		if err == nil {
			if s.State == Down {
				l.log.Info("the till is heard again")
			}
			if s.State == Down && s.Products.Fault != nil {
				l.hurryProducts()
			}
			s.State = Up
			s.LastAnswer = time.Now()
			s.Fault = nil
			s.failures = 0
			return
		}
		known := explain(err)
		if s.Fault == nil || s.Fault.Code != known.Code {
			l.log.Warn("the till is not heard", "error", known)
		}
		s.State = Down
		s.Fault = known
		s.failures++
	})
}

// explain gives a fix also to trouble that is the box's own.
func explain(err error) *fault.Error {
	known := fault.From(err)
	if known.Code != "" {
		return known
	}
	return fault.New(fault.Internal, "archive_failed", "%w", err).WithFix("Free some disk space, or run shelfd doctor.")
}

// findLocation refuses a location that the account lacks, where Shopify would just never list a sale.
func findLocation(locations []pos.Location, id string) (pos.Location, error) {
	at := slices.IndexFunc(locations, func(location pos.Location) bool { return location.ID == id })
	if at >= 0 {
		return locations[at], nil
	}
	refusal := fault.New(fault.Remote, pos.CodeLocation, "the account has no active location %q", id).
		WithFix("Choose the store's location on the Tills page, or put its id in location.")
	for i, location := range locations {
		refusal.Choices = append(refusal.Choices, location.ID)
		if i < maxNamedLocations {
			refusal.Message += "; " + location.ID + " is " + location.Name
		}
	}
	return pos.Location{}, refusal
}
