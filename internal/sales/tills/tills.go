// Package tills follows Square and Shopify: their sales within seconds, and their products hourly.
// It only ever asks, since nobody can call a box behind a shop's router.
package tills

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"shelfd/internal/catalog/importer"
	"shelfd/internal/config"
	"shelfd/internal/plumbing/wait"
	"shelfd/internal/sales"
	"shelfd/internal/sales/tills/pos"
	"shelfd/internal/sales/tills/shopify"
	"shelfd/internal/sales/tills/square"
	"shelfd/store"
)

// Sales takes each receipt once, however often it is handed in.
type Sales interface {
	Hear(context.Context, ...sales.Receipt) ([]sales.Outcome, error)
}

// Pipeline calls nothing missing while a till is unheard.
type Pipeline interface {
	SetSalesHeard(source string, heard bool)
}

// Catalog takes a till's products by the rules of an import.
type Catalog interface {
	Sync(context.Context, importer.Feed) (*importer.Report, error)
}

// Options are what a Service works with.
type Options struct {
	Store    *store.Store
	Sales    Sales
	Pipeline Pipeline
	Catalog  Catalog
	Log      *slog.Logger
}

// pace is how often a till is asked.
type pace struct {
	poll, longestRetry      time.Duration
	sweep                   time.Duration
	products, productsRetry time.Duration
}

// Service keeps one link to each till in the settings.
type Service struct {
	options Options
	pace    pace
	changed wait.Signal

	mutex    sync.Mutex
	settings config.Config
	links    []*link
}

// New makes a Service. It asks nothing before Run.
func New(options Options) *Service {
	return &Service{options: options, pace: pace{
		poll: 10 * time.Second, longestRetry: 30 * time.Second,
		sweep:    time.Hour,
		products: time.Hour, productsRetry: 5 * time.Minute,
	}}
}

func newClient(till config.Till, zone *time.Location) pos.Client {
	if till.Kind == config.Shopify {
		return shopify.New(till)
	}
	return square.New(till, zone)
}

// setup is all that a link depends on.
type setup struct {
	config.Till
	timeZone string
	// keepsProducts is true of one till of a kind at most, or each would undo the other's prices.
	keepsProducts bool
}

// Apply replaces the links whose settings have changed.
func (s *Service) Apply(c config.Config) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var links []*link
	for _, till := range c.Tills {
		keeper := slices.IndexFunc(c.Tills, func(other config.Till) bool { return other.Kind == till.Kind && !other.SalesOnly })
		wanted := setup{Till: till, timeZone: c.TimeZone, keepsProducts: keeper >= 0 && c.Tills[keeper] == till}
		old := s.find(till.Name)
		if old != nil && old.setup == wanted {
			links = append(links, old)
			continue
		}
		if old != nil {
			old.retire()
		}
		s.options.Pipeline.SetSalesHeard(till.Name, false)
		links = append(links, newLink(s, wanted, c.Location()))
	}
	for _, old := range s.links {
		if _, stays := config.TillList.Find(c.Lists, old.Name); !stays {
			old.retire()
			s.options.Pipeline.SetSalesHeard(old.Name, true)
		}
	}
	s.settings = c
	s.links = links
	s.changed.Fire()
}

// find needs the mutex.
func (s *Service) find(name string) *link {
	for _, l := range s.links {
		if l.Name == name {
			return l
		}
	}
	return nil
}

func (s *Service) current() []*link {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.links
}

// Run follows the tills until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	var started []*link
	for {
		changed := s.changed.Next()
		links := s.current()
		for _, l := range links {
			if !slices.Contains(started, l) {
				running.Go(func() { l.run(ctx) })
			}
		}
		started = links
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		}
	}
}
