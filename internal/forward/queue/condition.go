package queue

import (
	"context"
	"time"

	"shelfd/internal/fault"
)

// State says whether a destination is being sent to.
type State string

// The states. An offline destination is retried; a blocked one waits for a person.
const (
	Online  State = "online"
	Offline State = "offline"
	Blocked State = "blocked"
)

// Condition is a state and its cause.
type Condition struct {
	State State     `json:"state"`
	Since time.Time `json:"since,omitzero"`
	// Untried is set while the destination is online only because nothing has been tried that could fail.
	Untried bool `json:"untried,omitempty"`
	// Failure is nil while online, and when a person blocked the destination.
	Failure *fault.Error `json:"failure,omitempty"`
	// Refused is the id of the event that blocked the destination, if one did.
	Refused string `json:"refused,omitempty"`
	// Settings is a digest of the settings under which a failure blocked the destination.
	Settings string `json:"settings,omitempty"`
}

// Untried is the condition of a destination that is to be sent to, and has yet to answer.
func Untried(since time.Time) Condition {
	return Condition{State: Online, Since: since, Untried: true}
}

// Condition gives the queue's present condition. Any goroutine may ask.
func (q *Queue) Condition() Condition {
	return q.published.Load().Condition
}

// SetCondition changes the condition. It writes only when the state changes or is
// blocked, so that a week of retries does not wear the flash.
func (q *Queue) SetCondition(ctx context.Context, condition Condition) error {
	defer q.publish()
	was := q.progress.Condition
	if condition.State == was.State && condition.Untried == was.Untried && was.State != Blocked {
		q.progress.Condition.Failure = condition.Failure
		return nil
	}
	next := q.progress
	next.Condition = condition
	next.Reserved = q.offered.Delivery
	return q.save(ctx, next)
}
