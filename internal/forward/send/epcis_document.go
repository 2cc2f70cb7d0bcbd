package send

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"shelfd/events"
	"shelfd/events/epc"
)

const (
	epcisContext = "https://ref.gs1.org/standards/epcis/2.0.0/epcis-context.jsonld"
	// ownURN starts the names that GS1 has none for.
	ownURN = "urn:shelfd:"
)

// EPCISKinds lists the kinds of event that have a form in EPCIS.
func EPCISKinds() []events.Kind {
	return []events.Kind{
		events.Appeared, events.PickedUp, events.Retracted, events.PutBack, events.Moved,
		events.Missing, events.Sold, events.Returned, events.Left, events.TriedOn,
	}
}

type epcisDocument struct {
	Context       []string    `json:"@context"`
	Type          string      `json:"type"`
	SchemaVersion string      `json:"schemaVersion"`
	CreationDate  events.Time `json:"creationDate"`
	Body          struct {
		Events []objectEvent `json:"eventList"`
	} `json:"epcisBody"`
}

type objectEvent struct {
	Type        string          `json:"type"`
	ID          string          `json:"eventID"`
	Time        events.Time     `json:"eventTime"`
	ZoneOffset  string          `json:"eventTimeZoneOffset"`
	Action      string          `json:"action"`
	EPCs        []string        `json:"epcList"`
	Quantities  []epcisQuantity `json:"quantityList,omitempty"`
	BizStep     string          `json:"bizStep"`
	Disposition string          `json:"disposition"`
	ReadPoint   epcisPlace      `json:"readPoint"`
	BizLocation epcisPlace      `json:"bizLocation,omitzero"`
}

type epcisQuantity struct {
	Class    string `json:"epcClass"`
	Quantity int    `json:"quantity"`
}

type epcisPlace struct {
	ID string `json:"id"`
}

// encodeEPCIS gives a document of those messages that EPCIS can say, and how many they are.
func encodeEPCIS(batch []Message, zone *time.Location, now time.Time) (body []byte, count int, err error) {
	document := epcisDocument{Context: []string{epcisContext}, Type: "EPCISDocument", SchemaVersion: "2.0", CreationDate: events.Time{Time: now}}
	document.Body.Events = []objectEvent{}
	for _, message := range batch {
		if !slices.Contains(EPCISKinds(), message.Kind) {
			continue
		}
		event, err := message.Event()
		if err != nil {
			return nil, 0, err
		}
		if object := objectEventOf(event, zone); len(object.EPCs)+len(object.Quantities) > 0 {
			document.Body.Events = append(document.Body.Events, object)
		}
	}
	body, err = json.Marshal(document)
	return body, len(document.Body.Events), err
}

func objectEventOf(e events.Event, zone *time.Location) objectEvent {
	site := ownURN + "site:" + url.PathEscape(e.Site)
	at := cmp.Or(e.Happened, e.Time)
	object := objectEvent{
		Type: "ObjectEvent", Action: "OBSERVE", Time: at, ZoneOffset: at.In(zone).Format("-07:00"),
		ID:   uuid.NewSHA1(uuid.NameSpaceURL, []byte(ownURN+"event:"+e.ID)).URN(),
		EPCs: []string{}, ReadPoint: epcisPlace{site},
	}
	object.BizStep, object.Disposition = meaningOf(e)
	// A sale's shelf is where the item stood, and not where it was seen.
	if e.Shelf != "" && e.Kind != events.Sold && e.Kind != events.Returned {
		object.ReadPoint.ID += ":shelf:" + url.PathEscape(e.Shelf)
	}
	if e.Kind != events.Sold && e.Kind != events.Missing && e.Kind != events.Left {
		object.BizLocation.ID = site
	}
	if e.Tag != "" {
		object.EPCs = []string{tagURI(e.Tag)}
	} else if class := classURI(e.Product); class != "" {
		object.Quantities = []epcisQuantity{{class, max(e.Quantity, 1)}}
	}
	return object
}

// meaningOf uses GS1's Core Business Vocabulary, which has no step for a shopper's handling.
func meaningOf(e events.Event) (bizStep, disposition string) {
	stocked, reach := "stocking", "sellable_accessible"
	if e.Role == events.RoleStockroom {
		stocked = "storing"
		reach = "sellable_not_accessible"
	}
	switch {
	case e.Kind == events.Appeared, e.Kind == events.Moved:
		return stocked, reach
	case e.Kind == events.Missing:
		return "cycle_counting", "unknown"
	case e.Kind == events.Sold:
		return "retail_selling", "retail_sold"
	case e.Kind == events.Returned && e.Cancels:
		return ownURN + "bizstep:sale_cancelled", reach
	case e.Kind == events.Returned:
		return "receiving", "returned"
	case e.Kind == events.Left && e.Paid != nil && *e.Paid:
		return "departing", "retail_sold"
	case e.Kind == events.Left:
		return "departing", "unknown"
	}
	return ownURN + "bizstep:" + string(e.Kind), reach
}

func tagURI(tag string) string {
	if decoded, err := epc.Decode(tag); err == nil {
		return decoded.URI
	}
	if raw, err := hex.DecodeString(tag); err == nil {
		return fmt.Sprintf("urn:epc:raw:%d.x%s", 8*len(raw), strings.ToUpper(tag))
	}
	return ownURN + "tag:" + url.PathEscape(tag)
}

// classURI is a GS1 Digital Link where it can be, since an EPC class needs the length of the company's prefix.
func classURI(product *events.Product) string {
	switch {
	case product == nil:
		return ""
	case product.GTIN != "":
		return "https://id.gs1.org/01/" + product.GTIN
	case product.OwnKey() != "":
		return ownURN + "product:" + url.PathEscape(string(product.OwnKey()))
	}
	return ""
}
