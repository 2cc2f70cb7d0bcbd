package send

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strconv"

	"shelfd/events"
	"shelfd/internal/plumbing/version"
)

// Overview is the store as it is now.
type Overview struct {
	Name    string
	Shelves []ShelfState
	Readers []ReaderState
}

// ShelfState is one shelf of an Overview. While it is not Known, Quantity is only the last that was.
type ShelfState struct {
	ID, Name string
	Known    bool
	Quantity int
}

// ReaderState is one reader of an Overview. State is one of events.StateUp and its kin.
type ReaderState struct {
	Name  string `json:"name"`
	Label string `json:"label,omitempty"`
	State string `json:"state"`
}

// unknownState is the payload that Home Assistant shows as "Unknown".
const unknownState = "None"

// entity is a message of Home Assistant's MQTT discovery.
type entity struct {
	UniqueID          string        `json:"unique_id"`
	Name              string        `json:"name"`
	StateTopic        string        `json:"state_topic"`
	AvailabilityTopic string        `json:"availability_topic"`
	DeviceClass       string        `json:"device_class,omitempty"`
	StateClass        string        `json:"state_class,omitempty"`
	Category          string        `json:"entity_category,omitempty"`
	EventTypes        []events.Kind `json:"event_types,omitempty"`
	Device            device        `json:"device"`
}

type device struct {
	Identifiers []string `json:"identifiers"`
	Name        string   `json:"name"`
	Model       string   `json:"model"`
	Version     string   `json:"sw_version"`
}

// handling is the payload of a shelf's event entity. What follows its type becomes the entity's attributes.
type handling struct {
	Type     events.Kind `json:"event_type"`
	Product  string      `json:"product,omitempty"`
	SKU      string      `json:"sku,omitempty"`
	GTIN     string      `json:"gtin,omitempty"`
	Quantity int         `json:"quantity"`
}

func handlingKinds() []events.Kind {
	return []events.Kind{events.PickedUp, events.PutBack, events.Retracted}
}

// topics names a site's topics. Discovery allows only ASCII in them, so they hold digests of users' names.
type topics struct{ site string }

func digestOf(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:6])
}

func (t topics) node() string { return "shelfd_" + digestOf(t.site) }

func (t topics) config(component, object string) string {
	return "homeassistant/" + component + "/" + t.node() + "/" + object + "/config"
}

func (t topics) state(object string) string { return "shelfd/" + t.site + "/entities/" + object }

func handlingObject(shelf string) string { return "pickups_" + digestOf(shelf) }

// retained gives each topic that should hold a retained message, with that message.
func (t topics) retained(shop Overview) map[string]string {
	messages := map[string]string{}
	add := func(component, object, state string, e entity) {
		e.UniqueID = t.node() + "_" + object
		e.StateTopic = t.state(object)
		e.AvailabilityTopic = statusTopic(t.site)
		e.Device = device{Identifiers: []string{t.node()}, Name: cmp.Or(shop.Name, t.site), Model: "shelfd", Version: version.String()}
		config, _ := json.Marshal(e) // it holds only text
		messages[t.config(component, object)] = string(config)
		if state != "" {
			messages[e.StateTopic] = state
		}
	}
	for _, shelf := range shop.Shelves {
		stock := unknownState
		if shelf.Known {
			stock = strconv.Itoa(shelf.Quantity)
		}
		add("sensor", "stock_"+digestOf(shelf.ID), stock, entity{Name: shelf.Name + " stock", StateClass: "measurement"})
		add("event", handlingObject(shelf.ID), "", entity{Name: shelf.Name + " pick-ups", EventTypes: handlingKinds()})
	}
	for _, reader := range shop.Readers {
		state := cmp.Or(map[string]string{events.StateUp: "ON", events.StateDown: "OFF"}[reader.State], unknownState)
		add("binary_sensor", "reader_"+digestOf(reader.Name), state,
			entity{Name: cmp.Or(reader.Label, reader.Name) + " reader", DeviceClass: "connectivity", Category: "diagnostic"})
	}
	return messages
}
