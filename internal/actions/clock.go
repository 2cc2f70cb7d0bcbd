package actions

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/plumbing/wait"
)

const (
	tickEvery = time.Second
	// saveEvery spares the flash. A crash loses at most so much of the counts.
	saveEvery      = time.Minute
	defaultDownFor = 5 * time.Minute
	// A mark further ahead than wrongClock was made while the box had the wrong date.
	wrongClock = 8 * 24 * time.Hour
)

// due is an occurrence for one worker.
type due struct {
	worker     *worker
	occurrence *occurrence
}

// keepTime makes the occurrences that no event announces, until ctx ends.
func (s *Service) keepTime(ctx context.Context) {
	pending := s.afterPowerCut()
	s.save(ctx)
	saved := time.Now()
	for running := true; running; running = wait.For(ctx, tickEvery) {
		pending = append(pending, s.tick(ctx)...)
		// The marks are stored first, so that a crash repeats nothing.
		if len(pending) > 0 || time.Since(saved) >= saveEvery {
			s.save(ctx)
			saved = time.Now()
		}
		for _, each := range pending {
			each.worker.offer(each.occurrence)
		}
		pending = nil
	}
}

func (s *Service) afterPowerCut() (pending []due) {
	if !s.memory.noteRun(s.options.Store.Epoch(), s.options.Store.Lineage()) {
		return nil
	}
	for _, w := range *s.workers.Load() {
		if w.wants(config.PowerBack) {
			pending = append(pending, due{w, occurs(config.PowerBack, s.now())})
		}
	}
	return pending
}

func (s *Service) tick(ctx context.Context) (pending []due) {
	now := s.now()
	var readers []events.ReaderState
	for _, w := range *s.workers.Load() {
		found := w.dueSchedules(ctx, now)
		if w.wants(config.ReaderStaysDown) || w.wants(config.ReaderBack) {
			if readers == nil {
				readers = s.options.Readers()
			}
			found = append(found, w.readerNews(readers, now)...)
		}
		for _, o := range found {
			pending = append(pending, due{w, o})
		}
	}
	return pending
}

func (w *worker) dueSchedules(ctx context.Context, now time.Time) (found []*occurrence) {
	before := w.record.read().Marks
	marks := map[config.Trigger]time.Time{}
	for _, trigger := range w.action.On {
		schedule, timed := trigger.Schedule()
		if !timed || w.action.Off {
			continue
		}
		latest := schedule.Latest(now)
		mark, known := before[trigger]
		switch {
		case !known:
			mark = latest // a new schedule begins with its next time
		case latest.After(mark), mark.Sub(latest) > wrongClock && now.Sub(latest) < time.Minute:
			o, err := w.service.summarise(ctx, schedule, latest)
			if err != nil {
				w.service.options.Log.Warn("cannot make a summary; trying again", "action", w.action.Name, "error", err)
				break
			}
			found = append(found, o)
			mark = latest
		}
		marks[trigger] = mark
	}
	if !maps.EqualFunc(marks, before, time.Time.Equal) {
		w.record.change(func(r *remembered) { r.Marks = marks })
	}
	return found
}

// readerNews tells once of each reader that has stayed down, and once of its return.
func (w *worker) readerNews(readers []events.ReaderState, now time.Time) (found []*occurrence) {
	downFor := cmp.Or(w.action.DownFor.Duration, defaultDownFor)
	before := w.record.read().Down
	var down []string
	since := map[string]time.Time{}
	for _, reader := range readers {
		told := slices.Contains(before, reader.Name)
		var trigger config.Trigger
		if reader.State != events.StateUp {
			// The reader's own Since starts anew whenever a flapping link connects.
			since[reader.Name] = cmp.Or(w.downSince[reader.Name], time.Now())
		}
		switch {
		case reader.State == events.StateUp:
			if told {
				trigger = config.ReaderBack
			}
		case told:
			down = append(down, reader.Name)
		// In quiet hours it waits, since a reader that is still down in the morning is news then.
		case reader.State == events.StateDown && time.Since(since[reader.Name]) >= downFor && !w.action.QuietHours.Cover(now):
			down = append(down, reader.Name)
			trigger = config.ReaderStaysDown
		}
		if w.wants(trigger) {
			o := occurs(trigger, now)
			o.Reader = reader.Name
			o.Reason = reader.Reason
			if trigger == config.ReaderStaysDown {
				o.DownMinutes = int(time.Since(since[reader.Name]).Minutes())
			}
			found = append(found, o)
		}
	}
	w.downSince = since
	if !slices.Equal(down, before) {
		w.record.change(func(r *remembered) { r.Down = down })
	}
	return found
}
