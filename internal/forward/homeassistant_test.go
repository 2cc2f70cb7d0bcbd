package forward

import (
	"context"
	"encoding/json"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/send"
)

// hub follows a broker as Home Assistant does.
type hub struct {
	mutex  sync.Mutex
	topics map[string][]string
}

var discoveryTopic = regexp.MustCompile(`^homeassistant/\w+/[\w-]+/[\w-]+/config$`)

func newHub(t *testing.T, port int) *hub {
	h := &hub{topics: map[string][]string{}}
	token := testrig.NewPublisher(t, port).Subscribe("#", 1, func(_ mqtt.Client, m mqtt.Message) {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		h.topics[m.Topic()] = append(h.topics[m.Topic()], string(m.Payload()))
	})
	require.True(t, token.WaitTimeout(testrig.Patience))
	return h
}

// states gives each entity's payloads so far, by its name.
func (h *hub) states() map[string][]string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	states := map[string][]string{}
	for topic, payloads := range h.topics {
		var entity struct {
			Name       string
			StateTopic string `json:"state_topic"`
		}
		if discoveryTopic.MatchString(topic) && json.Unmarshal([]byte(payloads[len(payloads)-1]), &entity) == nil {
			states[entity.Name] = h.topics[entity.StateTopic]
		}
	}
	return states
}

func (h *hub) await(t *testing.T, name, state string) {
	t.Helper()
	testrig.WaitFor(t, name+" is "+state, func() bool {
		got := h.states()[name]
		return len(got) > 0 && got[len(got)-1] == state
	})
}

func TestHomeAssistantGetsThePresentAndLosesARemovedShelf(t *testing.T) {
	broker := testrig.StartMosquitto(t, "")
	home := newHub(t, broker.Port)
	var now atomic.Pointer[send.Overview]
	now.Store(&send.Overview{
		Shelves: []send.ShelfState{{ID: "phones", Name: "Phones", Known: true, Quantity: 4}, {ID: "茶/#+", Name: "Tea", Quantity: 9}},
		Readers: []send.ReaderState{{Name: "r1", Label: "Door", State: events.StateUp}},
	})
	s := openShop(t, t.TempDir(), "test", config.Destination{Name: "ha", URL: config.URL(broker.URL()), HomeAssistant: true})
	s.Overview = func(context.Context) (send.Overview, error) { return *now.Load(), nil }
	s.start()
	home.await(t, "Phones stock", "4")
	home.await(t, "Tea stock", "None")
	home.await(t, "Door reader", "ON")

	s.append(events.Event{Kind: events.PickedUp, Shelf: "phones", Time: events.Time{Time: time.Now().Add(-time.Hour)}})
	s.append(events.Event{Kind: events.PickedUp, Shelf: "phones", Time: events.Time{Time: time.Now().Add(time.Hour)}, Restocking: true})
	s.append(events.Event{Kind: events.PickedUp, Shelf: "phones", Time: events.Time{Time: time.Now().Add(time.Hour)}, Product: &events.Product{Name: "Aster"}})
	home.await(t, "Phones pick-ups", `{"event_type":"picked_up","product":"Aster","quantity":1}`)
	require.Len(t, home.states()["Phones pick-ups"], 1, "what is old, or staff's own, starts nothing")

	s.stop()
	now.Store(&send.Overview{
		Shelves: []send.ShelfState{{ID: "phones", Name: "Phones", Known: true, Quantity: 3}},
		Readers: []send.ReaderState{{Name: "r1", Label: "Door", State: events.StateDown}},
	})
	s.start()
	home.await(t, "Phones stock", "3")
	home.await(t, "Door reader", "OFF")
	testrig.WaitFor(t, "the removed shelf's entities go", func() bool { return len(home.states()) == 3 })
}
