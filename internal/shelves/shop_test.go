package shelves

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog/lookup"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/store"
)

const (
	phone   events.ProductKey = "sku:phone"
	tablet  events.ProductKey = "sku:tablet"
	cover   events.ProductKey = "sku:cover"
	charger events.ProductKey = "sku:charger"

	missingAfter = 10 * time.Minute
)

// shop is a real detector and archive on a clock that the test advances. Shelf n is antenna n of one on-change reader.
type shop struct {
	*Service
	t        testing.TB
	detector *events.Detector
	joiner   *lookup.Joiner
	moment   events.Moment
	shelves  []config.Shelf
	keys     map[string]events.ProductKey
}

// newShop gives the first shelves the roles.
func newShop(t testing.TB, shelves int, roles ...events.Role) *shop {
	s := &shop{t: t, moment: events.Moment{Wall: time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)}, keys: map[string]events.ProductKey{}}
	settings := events.Settings{
		MissingAfter: missingAfter, VisitGap: 30 * time.Second, Readers: []events.Reader{{Name: "r", Life: events.LifeWill}},
		KeyOf: func(tag string) events.ProductKey { return s.keys[tag] },
	}
	for n := 1; n <= shelves; n++ {
		id := fmt.Sprint("s", n)
		settings.Shelves = append(settings.Shelves, events.Shelf{ID: id, Antennas: []string{fmt.Sprint("r/", n)}})
		s.shelves = append(s.shelves, config.Shelf{ID: id, Name: fmt.Sprint("Shelf ", n)})
	}
	for i, role := range roles {
		settings.Shelves[i].Role = role
	}
	s.detector = events.NewDetector(s.moment, settings, events.State{})
	s.open(testrig.OpenStore(t))
	_, err := s.archive.AddProducts(t.Context(),
		events.Product{SKU: "phone", Name: "Aster 5", Category: "Phones", Brand: "Aster", Price: "499.00", Attributes: map[string]string{"colour": "Blue", "cost": "310"}},
		events.Product{SKU: "tablet", Name: "Slate", Category: "Phones", Price: "649.00"},
		events.Product{SKU: "cover", Name: "Cover for Aster 5", Category: "Covers", Price: "19.00"},
		events.Product{SKU: "charger", Name: "Charger", Category: "Power", Price: "25.00"})
	require.NoError(t, err)
	s.hear(events.Read{Kind: events.ReadAlive})
	return s
}

// open makes a Service that remembers nothing, as after a restart.
func (s *shop) open(archive *store.Store) {
	model, err := OpenModel(s.t.Context(), archive, func() time.Time { return s.moment.Wall })
	require.NoError(s.t, err)
	saved, err := archive.State(s.t.Context())
	require.NoError(s.t, err)
	model.Committed(events.Changes{State: saved})
	model.ShelvesChanged(s.detector.Shelves())
	log := slog.New(slog.DiscardHandler)
	s.joiner = lookup.New(archive, log)
	s.Service, err = Open(s.t.Context(), archive, model, shopPipeline{s}, s.joiner, log)
	require.NoError(s.t, err)
	s.Apply(config.Config{Lists: config.Lists{Shelves: s.shelves}})
}

type shopPipeline struct{ *shop }

func (p shopPipeline) LastSeen([]string) map[string]time.Time { return nil }

func (p shopPipeline) SetRestocking(_ context.Context, shelf string, length time.Duration) error {
	p.detector.SetRestocking(p.moment, shelf, length)
	p.commit(p.detector.Drain())
	return nil
}

func (p shopPipeline) StartRestocking(_ context.Context, by, shelf string, length time.Duration) error {
	p.detector.StartRestocking(p.moment, by, shelf, length)
	p.commit(p.detector.Drain())
	return nil
}

func (p shopPipeline) FinishRestocking(_ context.Context, by, shelf string) error {
	p.detector.FinishRestocking(p.moment, by, shelf)
	p.commit(p.detector.Drain())
	return nil
}

func (p shopPipeline) SetCount(_ context.Context, shelf string, products []events.ProductKey, quantity int) error {
	err := p.detector.SetCount(p.moment, shelf, products, quantity)
	p.commit(p.detector.Drain())
	return err
}

// commit stores and publishes changes, as the pipeline does.
func (s *shop) commit(changes events.Changes) {
	s.store(changes)
	s.model.ShelvesChanged(s.detector.Shelves())
	s.model.Committed(changes)
}

func (s *shop) store(changes events.Changes) {
	require.NoError(s.t, s.archive.Write(context.Background(), func(tx *store.Tx) error {
		if err := tx.Append(changes.Events); err != nil {
			return err
		}
		return tx.SaveState(changes.State)
	}))
}

// announce stores an event that the detector does not make.
func (s *shop) announce(event events.Event) {
	event.Time.Time = s.moment.Wall
	s.commit(events.Changes{Events: []events.Event{event}})
}

func (s *shop) pass(length time.Duration) {
	for ; length > 0; length -= time.Second {
		step := min(length, time.Second)
		s.moment = events.Moment{Elapsed: s.moment.Elapsed + step, Wall: s.moment.Wall.Add(step)}
		s.detector.Advance(s.moment)
	}
	s.commit(s.detector.Drain())
}

func (s *shop) hear(reads ...events.Read) {
	s.detector.Observe(s.moment, "r", reads)
	s.pass(10 * time.Millisecond)
}

func (s *shop) stock(shelf int, product events.ProductKey, tags ...string) {
	for _, tag := range tags {
		s.keys[tag] = product
	}
	s.put(shelf, tags...)
}

func (s *shop) say(kind events.ReadKind, shelf int, tags []string) {
	var reads []events.Read
	for _, tag := range tags {
		reads = append(reads, events.Read{Kind: kind, Tag: tag, Antenna: shelf})
	}
	s.hear(reads...)
}

func (s *shop) put(shelf int, tags ...string)  { s.say(events.ReadPresent, shelf, tags) }
func (s *shop) lift(shelf int, tags ...string) { s.say(events.ReadAbsent, shelf, tags) }

func (s *shop) sell(tag string) {
	s.detector.Sell(s.moment, events.Sale{ID: tag, Lines: []events.SaleLine{{Tag: tag, Quantity: 1}}})
	s.pass(10 * time.Millisecond)
}

func (s *shop) firstShelf() *Shelf {
	shelf, err := s.Shelf(s.t.Context(), "s1")
	require.NoError(s.t, err)
	return shelf
}

func (s *shop) todo() Todo {
	todo, err := s.Todo(s.t.Context())
	require.NoError(s.t, err)
	return todo
}

// tasks gives each task as a short line.
func (s *shop) tasks() (lines []string) {
	for _, task := range s.todo().Tasks {
		line := fmt.Sprint(task.Kind, " ", task.Query)
		if task.Product != nil {
			line += fmt.Sprint(task.Quantity, " ", task.Product.SKU, " at ", task.Shelf.ID)
		}
		for _, home := range task.Belongs {
			line += " to " + home.ID
		}
		lines = append(lines, line)
	}
	return lines
}
