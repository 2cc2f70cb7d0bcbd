package shelves

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/wait"
)

const (
	// A feed says something at least this often, so that a screen can tell a quiet shop from a dead link.
	pulseEvery = 5 * time.Second
	// lookEvery finds what changes with time alone, such as a tap that has been shown long enough.
	lookEvery = time.Second
	// A feed rests after each look, and the events of that time are sent as one.
	staffRest = 200 * time.Millisecond
	kioskRest = 30 * time.Millisecond
)

// Update is what changed on the shelves. The first has everything; what a later one leaves out is as it was.
type Update struct {
	Time      events.Time   `json:"time"`
	Order     []string      `json:"order,omitzero" doc:"Every shelf's id, when the shelves are not the same ones as before"`
	Shelves   []*Shelf      `json:"shelves,omitzero" doc:"The new and changed ones"`
	Recent    []RecentEvent `json:"recent,omitzero" doc:"The latest events, newest first"`
	Counts    *Counts       `json:"counts,omitempty"`
	TaskOrder []string      `json:"task_order,omitzero" doc:"Every listed task's id"`
	Tasks     []Task        `json:"tasks,omitzero" doc:"The new and changed ones"`

	encode func() ([]byte, error)
}

// Encoded gives the update as JSON.
func (u Update) Encoded() ([]byte, error) {
	if u.encode == nil {
		return json.Marshal(u)
	}
	return u.encode()
}

// latestStep is the last update that was made. Screens look at the same moments, so most can use it as it is.
type latestStep struct {
	mutex         sync.Mutex
	before, after *view
	update        Update
}

// between gives the zero Update if nothing differs.
func (l *latestStep) between(before, after *view, now time.Time) Update {
	if before == nil || before == after { // a first update is too large to keep
		return difference(before, after)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.before == before && l.after == after {
		return l.update
	}
	l.before = before
	l.after = after
	l.update = difference(before, after)
	if !reflect.ValueOf(l.update).IsZero() {
		l.update.Time = events.Time{Time: now}
		plain := l.update
		l.update.encode = sync.OnceValues(plain.Encoded)
	}
	return l.update
}

// Watch sends the shelves and then their changes, until ctx ends or send fails.
// A slow receiver gets fewer, larger updates: nothing is queued for it.
func (s *Service) Watch(ctx context.Context, send func(Update) error) error {
	if err := s.views.refreshProducts(ctx); err != nil {
		return err
	}
	var sent *view
	return s.feed(ctx, pace{rest: staffRest, onAlerts: true}, func(pulse bool) (bool, error) {
		current, err := s.liveView(ctx)
		if err != nil {
			return false, err
		}
		update := s.latestStep.between(sent, current, s.model.now())
		sent = current
		if !pulse && reflect.ValueOf(update).IsZero() {
			return false, nil
		}
		if update.Time.IsZero() {
			update.Time = events.Time{Time: s.model.now()}
		}
		return true, send(update)
	})
}

// WatchKiosk sends a kiosk's scene whenever it changes, and as a pulse, until ctx ends or send fails.
func (s *Service) WatchKiosk(ctx context.Context, audience Audience, send func(Scene) error) error {
	screen := &kiosk{service: s, audience: audience}
	var sent Scene
	return s.feed(ctx, pace{rest: kioskRest}, func(pulse bool) (bool, error) {
		scene, err := screen.look(ctx)
		if err != nil {
			return false, err
		}
		if s.BrandVersion != nil {
			scene.Brand = s.BrandVersion()
		}
		if !pulse && reflect.DeepEqual(scene, sent) {
			return false, nil
		}
		sent = scene
		return true, send(scene)
	})
}

type pace struct {
	rest time.Duration
	// onAlerts has the log wake the feed too, because alerts do not pass through the pipeline.
	onAlerts bool
}

// feed calls step whenever something may have changed. With pulse, step must send even if nothing has.
func (s *Service) feed(ctx context.Context, pace pace, step func(pulse bool) (sent bool, err error)) error {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	var lastSent time.Time
	for {
		changed := s.model.changed.Next()
		var logged <-chan struct{}
		if pace.onAlerts {
			logged = s.archive.Changed()
		}
		sent, err := step(time.Since(lastSent) >= pulseEvery)
		if err != nil {
			return err
		}
		if sent {
			lastSent = time.Now()
		}
		// Rests end on a common beat, so that screens look at the same view.
		if !wait.For(ctx, time.Until(time.Now().Truncate(pace.rest).Add(pace.rest))) {
			return nil
		}
		select {
		case <-changed:
		case <-logged:
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
	}
}

// difference is what a screen that shows before, which may be nil, needs in order to show after.
func difference(before, after *view) (update Update) {
	if before == after {
		return update
	}
	first := before == nil
	if first {
		before = &view{todo: func() Todo { return Todo{} }}
	}
	if order := shelfIDs(after.shelves); first || !slices.Equal(order, shelfIDs(before.shelves)) {
		update.Order = order
	}
	for _, shelf := range after.shelves {
		if before.byID[shelf.ID] != shelf {
			update.Shelves = append(update.Shelves, shelf)
		}
	}
	if first || !reflect.DeepEqual(before.recent, after.recent) {
		update.Recent = after.recent
	}
	old := before.todo()
	todo := after.todo()
	if first || old.Counts != todo.Counts {
		update.Counts = &todo.Counts
	}
	if order := taskIDs(todo.Tasks); first || !slices.Equal(order, taskIDs(old.Tasks)) {
		update.TaskOrder = order
	}
	update.Tasks = changedTasks(old.Tasks, todo.Tasks)
	return update
}

func changedTasks(before, after []Task) (changed []Task) {
	old := make(map[string]*Task, len(before))
	for i := range before {
		old[before[i].ID] = &before[i]
	}
	for i, task := range after {
		if !reflect.DeepEqual(old[task.ID], &after[i]) {
			changed = append(changed, task)
		}
	}
	return changed
}

func shelfIDs(shelves []*Shelf) []string {
	ids := make([]string, len(shelves))
	for i, shelf := range shelves {
		ids[i] = shelf.ID
	}
	return ids
}

func taskIDs(tasks []Task) []string {
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = task.ID
	}
	return ids
}
