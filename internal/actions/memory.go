package actions

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/store"
)

const memoryKey = "actions"

// Counts says what became of all that set an action off.
type Counts struct {
	Sent    int64 `json:"sent" doc:"Each of a group counts"`
	Late    int64 `json:"late" doc:"Dropped, because it had expired"`
	Failed  int64 `json:"failed" doc:"Refused by the receiver, or never answered"`
	Quiet   int64 `json:"quiet" doc:"Dropped in quiet hours"`
	Limited int64 `json:"limited" doc:"Dropped by the hourly limit"`
}

// Result is how one attempt ended.
type Result struct {
	Time  events.Time  `json:"time"`
	OK    bool         `json:"ok"`
	Test  bool         `json:"test,omitempty"`
	Fault *fault.Error `json:"fault,omitempty"`
}

// remembered is what one action keeps over edits and restarts. Its maps and lists are replaced, never changed.
type remembered struct {
	Counts Counts  `json:"counts"`
	Last   *Result `json:"last,omitempty"`
	// Marks has the latest time of each schedule that has been dealt with.
	Marks map[config.Trigger]time.Time `json:"marks,omitempty"`
	// Down names the readers that are known to have stayed down.
	Down []string `json:"down,omitempty"`
}

// memory is all that actions store.
type memory struct {
	mutex sync.Mutex
	state struct {
		// Epoch and Lineage are the archive's at the last run.
		Epoch   string                 `json:"epoch"`
		Lineage string                 `json:"lineage"`
		Actions map[string]*remembered `json:"actions"`
	}
	// stored is the text in the archive. Only the goroutine of Run uses it.
	stored string
}

func loadMemory(ctx context.Context, archive *store.Store) (m *memory, err error) {
	m = &memory{}
	m.state.Actions = map[string]*remembered{}
	if m.stored, err = archive.Setting(ctx, memoryKey); err != nil || m.stored == "" {
		return m, err
	}
	return m, json.Unmarshal([]byte(m.stored), &m.state)
}

// save writes nothing if nothing has changed, or in a store that has never had an action.
func (m *memory) save(ctx context.Context, archive *store.Store) error {
	m.mutex.Lock()
	text, err := json.Marshal(m.state)
	unused := m.stored == "" && len(m.state.Actions) == 0
	m.mutex.Unlock()
	if err != nil || unused || string(text) == m.stored {
		return err
	}
	if err := archive.Write(ctx, func(tx *store.Tx) error { return tx.SetSetting(memoryKey, string(text)) }); err != nil {
		return err
	}
	m.stored = string(text)
	return nil
}

// noteRun reports whether the power was cut since the last run: only that gives a new epoch in the same lineage.
func (m *memory) noteRun(epoch, lineage string) (powerCut bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	powerCut = m.state.Lineage == lineage && m.state.Epoch != epoch
	m.state.Epoch = epoch
	m.state.Lineage = lineage
	return powerCut
}

func (m *memory) keepOnly(names []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	maps.DeleteFunc(m.state.Actions, func(name string, _ *remembered) bool { return !slices.Contains(names, name) })
}

// record is one action's part of the memory.
type record struct {
	mutex *sync.Mutex
	held  *remembered
}

func (m *memory) recordOf(name string) record {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.state.Actions[name] == nil {
		m.state.Actions[name] = &remembered{}
	}
	return record{&m.mutex, m.state.Actions[name]}
}

func (r record) read() remembered {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return *r.held
}

func (r record) change(edit func(*remembered)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	edit(r.held)
}

// forgetFailure is for an edit, after which an old failure says nothing.
func (r record) forgetFailure() {
	r.change(func(held *remembered) {
		if held.Last != nil && !held.Last.OK {
			held.Last = nil
		}
	})
}
