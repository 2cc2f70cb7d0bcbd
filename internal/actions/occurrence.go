package actions

import (
	"encoding/json"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
)

// occurrence is something that sets actions off. Its JSON, which templates see, is an event's and a little more.
// Workers share it, so it is never changed.
type occurrence struct {
	events.Event
	// Products are those that a kiosk shows, oldest first.
	Products []events.Product `json:"products,omitempty"`
	Summary  *summary         `json:"summary,omitempty"`
	// DownMinutes is how long a reader has been down, at least.
	DownMinutes int  `json:"down_minutes,omitempty"`
	Test        bool `json:"test,omitempty"`
}

// kindSummary is the kind of a schedule's occurrence.
const kindSummary events.Kind = "summary"

func occurs(trigger config.Trigger, at time.Time) *occurrence {
	return &occurrence{Event: events.Event{Kind: events.Kind(trigger), Time: events.Time{Time: at}}}
}

// ofEvent gives an alert the shelf that its row names.
func ofEvent(event events.Event) *occurrence {
	if event.Kind == events.Alert && event.Shelf == "" {
		var row struct {
			Shelf string `json:"shelf"`
		}
		_ = json.Unmarshal(event.Row, &row) // a column of another type is no shelf
		event.Shelf = row.Shelf
	}
	return &occurrence{Event: event}
}

// isMovement reports whether a kind tells of a hand at a shelf, and so matters only in that moment.
func isMovement(kind events.Kind) bool {
	switch kind {
	case events.Appeared, events.PickedUp, events.Retracted, events.PutBack, events.Moved, events.Scanned,
		events.Left, events.TriedOn, events.Kind(config.Lift), events.Kind(config.Compare), events.Kind(config.Idle):
		return true
	default:
		return false
	}
}

// byStaff reports whether it is handling during restocking. Putting goods out is what appeared is for.
func (o *occurrence) byStaff() bool {
	return o.Restocking && isMovement(o.Kind) && o.Kind != events.Appeared
}

// tillDelay is how long a till may take to tell of a sale that is still news.
const tillDelay = 10 * time.Minute

// isPast reports whether shelfd has only now learnt of something older: across an outage, or from a file of sales.
func (o *occurrence) isPast() bool {
	lateSale := !o.Happened.IsZero() && o.Time.Sub(o.Happened.Time) > tillDelay
	return o.Unseen && isMovement(o.Kind) || o.DayOnly || lateSale
}
