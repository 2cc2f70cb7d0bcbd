package forward

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pelletier/go-toml/v2"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/send"
)

// destination is a destination's settings, with its queue and how its deliveries fare.
type destination struct {
	config.Destination
	queue *queue.Queue

	// batch and err are those of the attempt under way.
	batch queue.Batch
	err   error
	// warned is the code of the backlog warning last logged.
	warned   string
	nextBeat time.Time

	drain     atomic.Pointer[drainStart]
	beatFault atomic.Pointer[fault.Error]
	failures  atomic.Int64
	lastSent  atomic.Pointer[time.Time]
}

func queueOptions(d config.Destination) queue.Options {
	kinds := d.Kinds
	if d.Format == config.FormatEPCIS && len(kinds) == 0 {
		kinds = send.EPCISKinds()
	}
	return queue.Options{
		Name: d.Name, Kinds: kinds, MaxBacklog: d.BacklogLimit(),
		FromNow: d.Start == config.StartNow, Settings: digest(d), Address: digest(config.Destination{URL: d.URL}),
	}
}

func digest(d config.Destination) string {
	text, _ := toml.Marshal(d) // it was read from TOML or checked to fit
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// conditionAfter says what a failure makes of the destination, when its batch cannot be split further.
func (d *destination) conditionAfter(failure *send.Failure, now time.Time) queue.Condition {
	condition := queue.Condition{State: queue.Offline, Since: now, Failure: failure.Fault}
	if failure.Remedy == send.Split || failure.Remedy == send.Block {
		condition.State = queue.Blocked
		condition.Settings = digest(d.Destination)
	}
	if failure.Remedy == send.Split && len(d.batch.Messages) == 1 {
		condition.Refused = d.batch.Messages[0].ID
	}
	return condition
}

func anyIn(destinations []*destination, states ...queue.State) bool {
	return slices.ContainsFunc(destinations, func(d *destination) bool {
		return slices.Contains(states, d.queue.Condition().State)
	})
}

func anyFailed(destinations []*destination) bool {
	return slices.ContainsFunc(destinations, func(d *destination) bool { return d.err != nil })
}
