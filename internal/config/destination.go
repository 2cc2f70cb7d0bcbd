package config

import (
	"cmp"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"shelfd/events"
	"shelfd/internal/plumbing/tomlkey"
)

// The default and the least max_backlog, in events.
const (
	DefaultMaxBacklog = 5_000_000
	leastMaxBacklog   = 10
)

// The values of a destination's start.
const (
	StartOldest = "oldest"
	StartNow    = "now"
)

// FormatEPCIS makes an HTTP destination post EPCIS 2.0 documents.
const FormatEPCIS = "epcis"

// DestinationList is the list of destinations.
var DestinationList = List[Destination]{
	Table: "destination", Plural: "destinations", keyName: "name", limit: 32,
	In: func(l *Lists) *[]Destination { return &l.Destinations },
}

// Destination is a [[destination]] entry.
type Destination struct {
	Name string `toml:"name" json:"name"`
	URL  URL    `toml:"url" json:"url"`
	// Kinds are the kinds of event to send. None means all.
	Kinds      []events.Kind `toml:"kinds,omitempty" json:"kinds,omitempty"`
	MaxBacklog int64         `toml:"max_backlog,omitempty" json:"max_backlog,omitempty"`
	// Start is where a new destination begins.
	Start string `toml:"start,omitempty" json:"start,omitempty"`
	// Heartbeat is how often the store's state is sent. Zero means never.
	Heartbeat Duration `toml:"heartbeat,omitempty" json:"heartbeat,omitzero"`

	// Format, Token and HMACSecret are for HTTP.
	Format     string `toml:"format,omitempty" json:"format,omitempty"`
	Token      Secret `toml:"token,omitempty" json:"token,omitempty"`
	HMACSecret Secret `toml:"hmac_secret,omitempty" json:"hmac_secret,omitempty"`

	// Failover lists the other nodes of an MQTT cluster, as host:port.
	Failover []string `toml:"failover,omitempty" json:"failover,omitempty"`
	// HomeAssistant adds Home Assistant's discovery messages to an MQTT destination.
	HomeAssistant bool `toml:"home_assistant,omitempty" json:"home_assistant,omitempty"`

	// CAFile, CertFile and KeyFile are PEM files, for https and mqtts.
	CAFile   string `toml:"ca_file,omitempty" json:"ca_file,omitempty"`
	CertFile string `toml:"cert_file,omitempty" json:"cert_file,omitempty"`
	KeyFile  string `toml:"key_file,omitempty" json:"key_file,omitempty"`

	// CommitGroup and Statement are for SQL.
	CommitGroup string `toml:"commit_group,omitempty" json:"commit_group,omitempty"`
	Statement   string `toml:"statement,omitempty" json:"statement,omitempty"`
}

// Key is the destination's name.
func (d Destination) Key() string { return d.Name }

// BacklogLimit is max_backlog, or its default.
func (d Destination) BacklogLimit() int64 { return cmp.Or(d.MaxBacklog, DefaultMaxBacklog) }

// Address is the parsed URL. It is empty if the URL cannot be read, which Config.Check refuses.
func (d Destination) Address() *url.URL {
	if parsed, err := url.Parse(string(d.URL)); err == nil {
		return parsed
	}
	return &url.URL{}
}

func (d Destination) credentials() credentials {
	servers := []URL{d.URL}
	for _, node := range d.Failover {
		servers = append(servers, URL(d.Address().Scheme+"://"+node))
	}
	return credentials{servers: servers, keyFile: d.KeyFile}
}

func (d Destination) check(earlier Config) error {
	return cmp.Or(
		d.URL.Check("url", schemesWhere(func(Scheme) bool { return true })...),
		d.checkQueue(),
		d.checkHeartbeat(),
		d.checkKeysApply(),
		checkKeyPair(d.CertFile, d.KeyFile),
		d.checkValues(),
		d.checkApart(earlier.Destinations),
	)
}

func (d Destination) checkQueue() error {
	for _, kind := range d.Kinds {
		if !slices.Contains(events.Kinds(), kind) {
			return Wrong("kinds", "%q is not a kind of event", kind).WithFix("choose from %v", events.Kinds())
		}
	}
	if d.BacklogLimit() < leastMaxBacklog {
		return Wrong("max_backlog", "%d is too few events", d.MaxBacklog).
			WithFix("use at least %d, or leave it out for %d", leastMaxBacklog, DefaultMaxBacklog)
	}
	if d.Start != "" && d.Start != StartOldest && d.Start != StartNow {
		return Wrong("start", "%q is not a place to start", d.Start).WithFix("use %q or %q", StartOldest, StartNow)
	}
	return nil
}

func (d Destination) checkHeartbeat() error {
	switch {
	case d.Heartbeat.Duration == 0:
		return nil
	case d.Format == FormatEPCIS:
		return Wrong("heartbeat", "EPCIS has no form for it").WithFix("remove it, or give it to another destination")
	}
	return d.Heartbeat.checkWithin("heartbeat", time.Second, day)
}

// checkKeysApply refuses a key that the scheme would ignore.
func (d Destination) checkKeysApply() error {
	for _, field := range tomlkey.Fields(reflect.TypeFor[Destination]()) {
		value := reflect.ValueOf(d).FieldByIndex(field.Index)
		if value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 {
			continue
		}
		key := tomlkey.Name(field)
		schemes := schemesWhere(func(scheme Scheme) bool { return slices.Contains(scheme.Keys, key) })
		if len(schemes) > 0 && !slices.Contains(schemes, d.Address().Scheme) {
			return Wrong(key, "it works only with %s://", strings.Join(schemes, ":// or ")).
				WithFix("remove it, or change the url")
		}
	}
	return nil
}

func (d Destination) checkValues() error {
	for _, node := range d.Failover {
		if parsed, err := url.Parse("//" + node); err != nil || parsed.Host != node || parsed.Hostname() == "" {
			return Wrong("failover", "an entry is not host:port").WithFix(`write each like "node2.example:1883"`)
		}
	}
	switch {
	case !d.Type().SQL && d.Address().Hostname() == "":
		return Wrong("url", "%q names no host", d.URL).WithFix("write it like https://hq.example/events")
	case strings.ContainsFunc(string(d.Token), unicode.IsControl):
		return Wrong("token", "it holds a line break or another control character").WithFix("remove that")
	case d.Format != "" && d.Format != FormatEPCIS:
		return Wrong("format", "%q is not a format", d.Format).WithFix("use %q, or leave it out for shelfd's own", FormatEPCIS)
	case d.CommitGroup != "":
		return checkName("commit_group", d.CommitGroup)
	}
	return nil
}

// checkApart refuses two destinations that would write the same table,
// where each would take the other's rows for repeats.
func (d Destination) checkApart(earlier []Destination) error {
	place := func(d Destination) [4]string {
		u := d.Address()
		return [4]string{string(d.Type().Link), u.Host, u.Path, u.RawQuery}
	}
	for _, other := range earlier {
		if d.Type().SQL && place(d) == place(other) {
			return Wrong("url", "the destination %s already writes to this database", other.Name).
				WithFix("remove one, or give each its own database")
		}
	}
	return nil
}
