package send

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"shelfd/internal/plumbing/wait"
)

const (
	refreshEvery = time.Second
	// freshFor is how old a pick-up may be and still start an automation.
	freshFor = 10 * time.Second
	// maxLeftovers is above the topics of the largest store.
	maxLeftovers = 50_000
)

// homeAssistant keeps a store's entities on a broker, for the length of one connection.
// It publishes the store's present state and not the log's, which after an outage would be old.
type homeAssistant struct {
	topics
	client   mqtt.Client
	overview func(context.Context) (Overview, error)
	changed  chan struct{}
	stop     func()

	mutex sync.Mutex
	// onBroker is the retained messages of ours that the broker is known to have.
	onBroker map[string]string
}

func startHomeAssistant(client mqtt.Client, who Identity) *homeAssistant {
	h := &homeAssistant{
		topics: topics{who.Site}, client: client, overview: who.Overview,
		changed: make(chan struct{}, 1), onBroker: map[string]string{},
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { h.run(ctx) })
	h.stop = func() {
		cancel()
		running.Wait()
	}
	return h
}

// wake says that the store may have changed.
func (h *homeAssistant) wake() {
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

func (h *homeAssistant) run(ctx context.Context) {
	// This finds the entities of shelves that were removed while there was no connection. A broker may refuse it.
	h.client.SubscribeMultiple(map[string]byte{h.config("+", "+"): 0, h.state("+"): 0}, h.noteLeftover)
	for {
		h.refresh(ctx)
		if !wait.For(ctx, refreshEvery) {
			return
		}
		select {
		case <-h.changed:
		case <-ctx.Done():
			return
		}
	}
}

func (h *homeAssistant) noteLeftover(_ mqtt.Client, message mqtt.Message) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if _, known := h.onBroker[message.Topic()]; message.Retained() && !known && len(h.onBroker) < maxLeftovers {
		h.onBroker[message.Topic()] = ""
		h.wake()
	}
}

// refresh gives up at a failure, since the next connection starts afresh.
func (h *homeAssistant) refresh(ctx context.Context) {
	shop, err := h.overview(ctx)
	if err != nil {
		h.wake()
		return
	}
	changes := h.adopt(h.retained(shop))
	for window := range slices.Chunk(slices.Sorted(maps.Keys(changes)), publishWindow) {
		var last mqtt.Token
		for _, topic := range window {
			last = h.client.Publish(topic, atLeastOnce, true, changes[topic])
		}
		if await(ctx, last) != nil {
			return
		}
	}
}

// adopt gives what must be published for the broker to hold just the wanted messages. An empty one removes its topic.
func (h *homeAssistant) adopt(wanted map[string]string) (changes map[string]string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	changes = maps.Clone(wanted)
	for topic, payload := range h.onBroker {
		if _, stays := wanted[topic]; !stays {
			changes[topic] = ""
		} else if wanted[topic] == payload {
			delete(changes, topic)
		}
	}
	h.onBroker = wanted
	return changes
}

// announce fires the shelves' event entities for what shoppers have just done.
func (h *homeAssistant) announce(batch []Message, now time.Time) {
	for _, message := range batch {
		if !slices.Contains(handlingKinds(), message.Kind) {
			continue
		}
		event, err := message.Event()
		if err != nil || now.Sub(event.Time.Time) > freshFor || event.Unseen || event.Restocking || !event.Role.OnFloor() {
			continue
		}
		fired := handling{Type: event.Kind, Quantity: max(event.Quantity, 1)}
		if product := event.Product; product != nil {
			fired = handling{event.Kind, product.Name, product.SKU, product.GTIN, fired.Quantity}
		}
		payload, _ := json.Marshal(fired) // it holds only text and a number
		h.client.Publish(h.state(handlingObject(event.Shelf)), 0, false, payload)
	}
}
