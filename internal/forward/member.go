package forward

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync/atomic"
	"time"

	"github.com/pelletier/go-toml/v2"

	"shelfd/internal/config"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/send"
	"shelfd/store"
)

// member is one destination of a lane.
type member struct {
	config.Destination
	queue *queue.Queue

	// batch and err are those of the attempt under way.
	batch queue.Batch
	err   error
	// warned is the code of the backlog warning last logged.
	warned string

	drain    atomic.Pointer[drainStart]
	failures atomic.Int64
	lastSent atomic.Pointer[time.Time]
}

func openMember(ctx context.Context, archive *store.Store, d config.Destination) (*member, error) {
	q, err := queue.Open(ctx, archive, queue.Options{
		Name: d.Name, Kinds: d.Kinds, MaxBacklog: d.BacklogLimit(), FromNow: d.Start == config.StartNow,
	})
	if err != nil {
		return nil, err
	}
	m := &member{Destination: d, queue: q}
	// New settings are someone's try at a mend, so they get their chance. A person's own block stays.
	if was := q.Condition(); was.Settings != "" && was.Settings != m.digest() {
		err = q.SetCondition(ctx, queue.Condition{State: queue.Online, Since: time.Now()})
	}
	return m, err
}

func (m *member) digest() string {
	text, _ := toml.Marshal(m.Destination) // it was read from TOML or checked to fit
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// conditionAfter says what a failure makes of the member. A batch that can still be split changes nothing;
// size is that of the largest in the lane, so that a group comes to the refused event together.
func (m *member) conditionAfter(failure *send.Failure, size int, now time.Time) (condition queue.Condition, split bool) {
	condition = queue.Condition{State: queue.Offline, Since: now, Failure: failure.Fault}
	switch messages := m.batch.Messages; {
	case failure.Remedy == send.Split && size > 1:
		return condition, true
	case failure.Remedy == send.Split && len(messages) == 1:
		condition.Refused = messages[0].ID
		fallthrough
	case failure.Remedy == send.Split || failure.Remedy == send.Block:
		condition.State, condition.Settings = queue.Blocked, m.digest()
	}
	return condition, false
}
